# SPDX-License-Identifier: GPL-2.0
# What a user pays for "profev record", beside "perf record".

# Twice the standard error of the ratio $r.
function noise(name, r,    key)
{
	key = " " name " work"
	return 2 * sqrt(variance(profev key) + r ^ 2 * variance(perf key) + \
			(1 - r) ^ 2 * variance(alone key)) / (cost(perf, name, "work") - figure(alone key))
}

function beside_perf(name,    ours, theirs, r)
{
	ours = added(profev, alone, name)
	theirs = added(perf, alone, name)
	if (!(name in repeated) || ours <= 0 || theirs <= 0)
		return ratio(ours, theirs, bound[name])
	r = ours / theirs
	return judged(sprintf("%.2f ± %.2f", r, noise(name, r)), r + noise(name, r) <= bound[name])
}

function rounds(    i, name, cells)
{
	table("Instructions added to each round, reader and file included:",
	      "Round | Alone | profev" (with_perf ? " | perf | Ratio | Bound" : ""))
	for (i = 1; name = what[i]; i++) {
		cells = label[name] " | " number(cost(alone, name, "work") / cost(alone, name, "rounds")) \
			" | " signed(added(profev, alone, name))
		if (with_perf)
			cells = cells " | " signed(added(perf, alone, name)) " | " beside_perf(name) \
				" | " bound[name]
		row(cells)
	}
}

function files(    i, name, bytes, cells)
{
	table("The recordings" (with_perf ? "; at most 0.5 of perf's size:" : ":"),
	      "Round | profev, bytes" (with_perf ? " | perf | Ratio" : "") " | Samples | Lost")
	for (i = 1; name = what[i]; i++) {
		bytes = cost(profev, name, "bytes")
		cells = label[name] " | " number(bytes)
		if (with_perf)
			cells = cells " | " number(cost(perf, name, "bytes")) " | " \
				ratio(bytes, cost(perf, name, "bytes"), 0.5)
		row(cells " | " samples(name) " | " losses(name))
	}
}

function perf_on_both(    i, name, before, after, count)
{
	table("A round under an unmodified `perf record`, by kernel; at most 1% more:",
	      "Round | Unpatched | Patched | Ratio")
	for (i = 1; name = what[i]; i++) {
		count = cost(alone, name, "rounds")
		before = cost(perf, name, "work") / count
		after = cost("ours perf", name, "work") / count
		row(label[name] " | " number(before) " | " number(after) " | " \
		    ratio(after, before, 1.01, 4))
	}
}

function report()
{
	declare("code-mmap+munmap", "executable mmap, munmap", 0.6)
	declare("fork+exit", "fork, exit", 0.5)
	declare("fork+exec+exit", "fork, exec, exit", 0.5)
	declare("first-mapping", "a file's first mapping; perf has `--buildid-mmap`", 1)
	declare("fork+exit@1000", "fork, exit, with 1,000 code mappings", 1)
	if (with_perf) {
		declare("python", "`python3 -c pass`", 0.75)
		declare("make", "`make` of three C files", 1.05)
	}
	repeated["fork+exit@1000"] = repeated["python"] = repeated["make"] = 1

	rounds()
	if (with_perf)
		note("A ratio with ± is the mean of several runs, and must hold with twice its standard error.")
	files()
	if (with_perf)
		perf_on_both()
	else
		note("Skipped: perf, Python, `make` and the bounds that need them. They take an x86-64 kernel.")
}
