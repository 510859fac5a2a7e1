# SPDX-License-Identifier: GPL-2.0
# usage: awk -v columns='NAME...' -v exact='NAME...' -v ours=NAME -v workloads='NAME...' -f table.awk
#
# Lay out what measure.sh has left in ./COLUMN/WORKLOAD/, and fail if any column is
# worse than the first. The "exact" ones must also name all of a module's functions;
# they are other programs, so may choose another of a function's aliases. "Ours"
# must be right wherever anything names the code, and never wrong. It samples no data.

function exists(file, line, status)
{
	status = (getline line <file)
	close(file)
	return status >= 0
}

function path(column, file)
{
	return column_name[column] "/" workload "/" file
}

# A recording without samples in the kernel is read only once.
function reading(column, kcore)
{
	return path(column, exists(path(column, kcore)) ? kcore : "with")
}

function is_exact(column)
{
	return index(" " exact " ", " " column_name[column] " ")
}

function is_ours(column)
{
	return column_name[column] == ours
}

function has_no_part(column)
{
	return is_ours(column) && workload ~ /^data-/
}

# "OLD or NEW" is how profev says that it does not know.
function is_name(text)
{
	return text != "" && text !~ /^\[| or /
}

function fault(column, text)
{
	faults = faults "  FAIL: " column_name[column] " " text
}

# Two rows that differ only in kcore become one.
function add_row(table, label, with, without)
{
	sub(/ +$/, "", with)
	sub(/ +$/, "", without)
	label = sprintf("%-14s %-15s ", workload, label)
	if (with == without) {
		tables[table] = tables[table] label "        " with "\n"
	} else {
		tables[table] = tables[table] label "with    " with "\n"
		tables[table] = tables[table] label "without " without "\n"
	}
	rows += 1 + (with != without)
	failed += (with ~ /FAIL/) + (with != without && without ~ /FAIL/)
}

function cell(text)
{
	return sprintf(" %-20s", text)
}

# Where the truth is known: count[column, 2 for functions or 3 for callers, verdict].
function mark(column, kcore, name, file, line, field, truth, part)
{
	file = path(column, "truth")
	while ((getline line <file) > 0)
		if (split(line, field, " ") && field[2] == name)
			for (part = 2; part in field; part++)
				truth[field[1], part] = field[part]
	close(file)

	file = reading(column, kcore)
	while ((getline line <file) > 0) {
		split(line, field, "\t")
		count[column] += (field[1], 2) in truth
		for (part = 2; (field[1], part) in truth; part++)
			count[column, part, field[part] == truth[field[1], part] ? "right" : \
					    is_name(field[part]) ? "wrong" : "none"]++
	}
	close(file)
}

function share(column, part, verdict)
{
	return count[column] ? count[column, part, verdict] / count[column] : 0
}

function verdict_of(column, part)
{
	if (share(column, part, "wrong"))
		return share(column, part, "wrong") == 1 ? "wrong" : "some wrong"
	if (share(column, part, "right"))
		return share(column, part, "right") == 1 ? "right" : "some right"
	return share(column, part, "none") ? "none" : "-"
}

function is_worse(column, part)
{
	return share(column, part, "right") < share(1, part, "right") ||
	       share(column, part, "wrong") > share(1, part, "wrong")
}

function is_right(column)
{
	return share(column, 2, "right") + share(column, 3, "right") == 2
}

# Nothing names mremap-stale's code.
function judge_ours(column)
{
	if (share(column, 2, "wrong") || share(column, 3, "wrong"))
		fault(column, "is wrong")
	else if (is_worse(column, 2) || is_worse(column, 3))
		fault(column, "is worse")
	else if (workload != "mremap-stale" && !is_right(column))
		fault(column, "is not right")
}

function known_row(name, kcore, column, row)
{
	split("", count)
	faults = ""
	for (column = 1; column in column_name; column++) {
		if (has_no_part(column))
			continue
		mark(column, kcore, name)
		row = row cell(verdict_of(column, 2) ", " verdict_of(column, 3))
		if (count[column] < (workload ~ /^data-/ ? 1 : FEWEST))
			fault(column, "has too few samples")
		else if (is_ours(column))
			judge_ours(column)
		else if (is_worse(column, 2) || is_worse(column, 3))
			fault(column, "is worse")
		else if (is_exact(column) && workload ~ /^module-/ && !is_right(column))
			fault(column, "is not right")
	}
	return row faults
}

function known_rows(file, line, field, seen)
{
	# Not by the name under which mark() opens and closes it.
	file = "./" path(1, "truth")
	while ((getline line <file) > 0)
		if (split(line, field, " ") && !seen[field[2]]++)
			add_row("known", field[2], known_row(field[2], "with"),
				known_row(field[2], "without"))
	close(file)
}

function maps_row(column, file, line, maps, row)
{
	faults = ""
	for (column = 1; column in column_name; column++) {
		if (has_no_part(column))
			continue
		file = path(column, "maps")
		while ((getline line <file) > 0)
			maps[column]++
		close(file)
		row = row cell(maps[column] + 0)
		if (!maps[column] || maps[column] != maps[1])
			fault(column, "has other maps")
	}
	add_row("known", "number of maps", row faults, row faults)
}

# Where it is not: how many have a name, and the name of each address in a program's files.
function survey(column, kcore, side, file, line, field)
{
	file = reading(column, kcore)
	while ((getline line <file) > 0) {
		split(line, field, "\t")
		if ((field[1] ~ /^ffff/ && length(field[1]) == 16) != (side == "kernel"))
			continue
		count[column]++
		count[column, 2, "named"] += is_name(field[2])
		count[column, 3, "named"] += is_name(field[3])
		if (side == "user" && field[5] !~ /\/perf-[0-9]+\.map/)
			named[column, field[4] " " field[1]] = field[2]
	}
	close(file)
}

# By more than chance: 2 points and four standard errors of the difference.
function has_fewer_names(column, part, before, after, both, variance)
{
	before = share(1, part, "named")
	after = share(column, part, "named")
	both = (before * count[1] + after * count[column]) / (count[1] + count[column])
	variance = both * (1 - both) * (1 / count[1] + 1 / count[column])
	return before - after > 0.02 + 4 * sqrt(variance)
}

function compare_names(column, key, part, before)
{
	for (key in named) {
		split(key, part, SUBSEP)
		if (part[1] != column || !((1, part[2]) in named))
			continue
		before = named[1, part[2]]
		compared[workload, column, part[2]]
		if (is_name(before) && named[key] != before)
			fault(column, "has " named[key] " for " before)
	}
}

function program_row(side, kcore, column, row)
{
	split("", count)
	split("", named)
	faults = ""
	for (column = 1; column in column_name; column++) {
		survey(column, kcore, side)
		row = row cell(sprintf("%3.0f%% %3.0f%% of %d", 100 * share(column, 2, "named"),
				       100 * share(column, 3, "named"), count[column]))
		if (count[column] < FEWEST && side == "user")
			fault(column, "has too few samples")
		else if (count[1] && count[column] && (has_fewer_names(column, 2) || has_fewer_names(column, 3)))
			fault(column, "names fewer")
		else if (is_ours(column) && workload == "node-huge" && side == "user" &&
			 share(column, 2, "named") < 0.98)
			fault(column, "does not name the huge pages")
		if (column > 1 && !is_exact(column))
			compare_names(column)
	}
	return row faults
}

# Flush.java: a thread has the name of the only class that it runs. Addresses are
# reused without a word, so no profiler can be right, and ours must not be wrong.
function flush_row(column, file, line, field, row)
{
	split("", count)
	faults = ""
	for (column = 1; column in column_name; column++) {
		file = path(column, "with")
		while ((getline line <file) > 0) {
			split(line, field, "\t")
			if (field[4] ~ /^Work/ && field[2] ~ /Work/)
				count[column, !is_name(field[2]) ? "doubt" : \
					      index(field[2], field[4]) ? "right" : "wrong"]++
		}
		close(file)
		row = row cell(sprintf("%d, %d, %d", count[column, "right"], count[column, "doubt"],
				       count[column, "wrong"]))
		if (count[column, "right"] + count[column, "doubt"] + count[column, "wrong"] < FEWEST)
			fault(column, "has too few samples")
		else if (is_ours(column) && count[column, "wrong"])
			fault(column, "is wrong")
	}
	add_row("flushed", "user", row faults, row faults)
}

function print_table(table, title, label, column, heading)
{
	if (!(table in tables))
		return
	for (column = 1; column in column_name; column++)
		heading = heading cell(column_name[column])
	sub(/ +$/, "", heading)
	printf "%s\n%-14s %-15s %-8s%s\n%s\n", title, "workload", label, "kcore", heading, tables[table]
}

BEGIN {
	FEWEST = 10
	split(columns, column_name, " ")
	split(workloads, workload_name, " ")
	for (i = 1; i in workload_name; i++) {
		workload = workload_name[i]
		before = rows
		if (exists(path(1, "truth"))) {
			known_rows()
		} else if (workload ~ /^flush-/) {
			flush_row()
		} else {
			add_row("programs", "user", program_row("user", "with"), program_row("user", "without"))
			add_row("programs", "kernel", program_row("kernel", "with"), program_row("kernel", "without"))
		}
		if (exists(path(1, "maps")))
			maps_row()
		if (rows == before)
			add_row("known", "", "FAIL: it ran nothing", "FAIL: it ran nothing")
	}
	print_table("known", "The function, and its caller", "truth")
	print_table("programs", "Samples with a named function, and with a named caller", "code")
	print_table("flushed", "Samples with the right name, one that says it is in doubt, and a wrong one", "code")
	for (key in compared)
		addresses++
	if ("programs" in tables)
		print addresses + 0 " addresses in the programs' files were sampled on both kernels, and their names compared"
	print failed + 0 " of " rows " rows fail"
	exit failed > 0
}
