# SPDX-License-Identifier: GPL-2.0
# What profev's options cost, beside the nearest that perf has.

function in_all(who, name)
{
	return cost(who, name, "start") + cost(who, name, "work") + cost(who, name, "finish")
}

function compared(ours, theirs)
{
	return number(ours) " | " number(theirs) " | " ratio(ours, theirs, 1)
}

function report(    i, name, base)
{
	declare("dwarf", "`--call-graph dwarf` for both, on Python")
	declare("keep-files", "`--keep-files`, and perf's empty build-id cache, on Python")
	declare("jit", "2,000 JIT functions: `export`, and `-k mono` with `perf inject --jit`")

	table("Instructions that the whole commands add, and all that they write; at most perf's:",
	      "Option | profev | perf | Ratio | profev, bytes | perf | Ratio | Samples | Lost")
	for (i = 1; name = what[i]; i++) {
		base = in_all(alone, name)
		row(label[name] " | " compared(in_all(profev, name) - base, in_all(perf, name) - base) \
		    " | " compared(cost(profev, name, "bytes"), cost(perf, name, "bytes")) " | " \
		    samples(name) " | " losses(name))
	}

	# Only this one has both do their work as it comes, and so matters to a long run.
	table("Without their start and finish; at most perf's:", "Each round | profev | perf | Ratio")
	row(label["dwarf"] " | " compared(added(profev, alone, "dwarf"), added(perf, alone, "dwarf")))
}
