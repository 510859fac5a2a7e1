# SPDX-License-Identifier: GPL-2.0
# What recording costs as the machine grows.

function by_cpus(text, name, limit,    i, each, least, most, lost)
{
	for (i = 1; i <= sizes; i++) {
		each = added(profev, "ours nobody", name "@" cpus[i])
		least = i == 1 || each < least ? each : least
		most = each > most ? each : most
		lost += cost(profev, name "@" cpus[i], "lost")
		text = text " | " signed(each)
	}
	row(text " | " (limit ? ratio(most, least, limit) " | " limit : " | none") " | " \
	    judged(number(lost), !lost))
}

function report()
{
	sizes = split("ours kernel cpus most" in repeats ? "1 8" : "1 8 32", cpus)
	table("Instructions that `profev record` adds to a round, by CPUs:",
	      "Round | 1 | 8" (sizes == 3 ? " | 32" : "") " | Most over least | Bound | Lost")
	by_cpus("executable mmap, munmap, on every CPU", "mmaps-everywhere", 1.15)
	by_cpus("fork, exec, exit, on every CPU", "execs-everywhere", 1.15)
	by_cpus("a second in which every CPU is idle", "sleep")
	if (sizes < 3)
		note("Skipped: 32 CPUs, which a kernel without ACPI does not find.")
}
