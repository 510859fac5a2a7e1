# SPDX-License-Identifier: GPL-2.0
# Contention, which counts of instructions hide.

# Sorts $values too.
function median(values, count,    i, j, value)
{
	for (i = 2; i <= count; i++) {
		value = values[i]
		for (j = i; j > 1 && values[j - 1] > value; j--)
			values[j] = values[j - 1]
		values[j] = value
	}
	return (values[int((count + 1) / 2)] + values[int(count / 2) + 1]) / 2
}

function time_of(observer, name, quantity, run)
{
	return nth("ours " observer " " name " " quantity, run)
}

function seconds(observer, name, quantity,    run, times)
{
	for (run = 1; run <= pairs; run++)
		times[run] = time_of(observer, name, quantity, run)
	return sprintf("%.2f", median(times, pairs) / 1000)
}

function paired(name, quantity, is_bounded,    run, ratios, middle)
{
	for (run = 1; run <= pairs; run++)
		ratios[run] = time_of("profev", name, quantity, run) / time_of("perf", name, quantity, run)
	middle = median(ratios, pairs)
	return judged(sprintf("%.2f (%.2f to %.2f) | %s", middle, ratios[1], ratios[pairs],
			      is_bounded ? 1 : "none"), !is_bounded || middle <= 1)
}

function timed(text, name, quantity, is_bounded)
{
	row(text " | " seconds("nobody", name, quantity) " | " seconds("profev", name, quantity) " | " \
	    (with_perf ? seconds("perf", name, quantity) " | " \
			 paired(name, quantity, is_bounded) " | " : "") losses(name))
}

function report()
{
	pairs = repeats["ours nobody forks command-ms"]
	if (!pairs)
		give_up("not measured: the wall clock")

	table("Seconds of wall clock, with a process on each CPU; median of " pairs ":",
	      "Workload | Alone | profev | " (with_perf ? "perf | Ratio (range) | Bound | " : "") "Lost")
	timed("forks and mmaps, the whole command", "storm", "command-ms", 1)
	timed("its rounds alone", "storm", "rounds-ms", 1)
	timed("forks with 1,000 code mappings, the whole command", "forks", "command-ms", 1)
	# Either recorder adds under 1% to these, which no clock can tell apart.
	timed("its rounds alone", "forks", "rounds-ms", 0)
	if (!with_perf)
		note("Skipped: perf and its bound. They take an x86-64 kernel.")
}
