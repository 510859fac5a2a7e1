# SPDX-License-Identifier: GPL-2.0
# What every part of report.sh shares. A figure is asked for by its first four
# words, as one string: "KERNEL OBSERVER WHAT QUANTITY".

function give_up(message)
{
	print "error: " message >"/dev/stderr"
	broken = 1
	exit 1
}

# The nth of a measurement that was repeated.
function nth(key, n)
{
	if (!((key, n) in figures))
		give_up("not measured: " key)
	return figures[key, n]
}

# The mean, if it was repeated.
function figure(key,    n, sum)
{
	for (n = 1; n == 1 || n <= repeats[key]; n++)
		sum += nth(key, n)
	return sum / repeats[key]
}

# The variance of that mean, which takes three runs to judge.
function variance(key,    n, mean, sum)
{
	mean = figure(key)
	for (n = 1; n <= 3 || n <= repeats[key]; n++)
		sum += (nth(key, n) - mean) ^ 2
	return sum / (repeats[key] - 1) / repeats[key]
}

# Here and below, $who is "KERNEL OBSERVER".
function cost(who, name, quantity)
{
	return figure(who " " name " " quantity)
}

# What the finish takes beyond that of a run with no rounds.
function left_over(who, name)
{
	return cost(who, name, "finish") - cost(who, name, "empty-finish")
}

# What a recorder adds to each round of a workload. What profev has left to do at the
# end belongs to the rounds too. perf is let off this, since its last phase also looks
# up build ids, which is no work for each round.
function added(who, alone, name,    rest)
{
	if (who ~ /profev/)
		rest = left_over(who, name) - left_over(alone, name)
	return (cost(who, name, "work") - cost(alone, name, "work") + (rest > 0 ? rest : 0)) / \
	       cost(alone, name, "rounds")
}

# Sampling less would be a cheap way to win. perf's count is no yardstick: it misses
# short tasks, and its hooks make a long one longer. A sample is due every million.
function samples(name,    count)
{
	count = cost(profev, name, "samples")
	return judged(number(count), count >= 0.9 * cost(alone, name, "work") / 1e6)
}

# So would dropping records.
function losses(name,    lost)
{
	lost = cost(profev, name, "lost") * repeats[profev " " name " lost"]
	return judged(number(lost), !lost)
}

function number(value,    text)
{
	text = sprintf("%.0f", value)
	while (match(text, /[0-9][0-9][0-9][0-9](,|$)/))
		text = substr(text, 1, RSTART) "," substr(text, RSTART + 1)
	return text == "-0" ? 0 : text
}

function signed(value)
{
	return (value >= 0.5 ? "+" : "") number(value)
}

# The cell's text, marked if its bound does not hold.
function judged(text, holds)
{
	if (holds)
		return text
	missed++
	return text " **MISSED**"
}

function ratio(ours, theirs, limit, decimals)
{
	if (ours <= 0 || theirs <= 0)
		return judged("no ratio", 0)
	return judged(sprintf("%." (decimals ? decimals : 2) "f", ours / theirs),
		      ours / theirs <= limit)
}

function table(title, heading,    columns, rule, cells)
{
	for (columns = split(heading, cells, "|"); --columns;)
		rule = rule "--:|"
	printf "\n%s\n\n| %s |\n|---|%s\n", title, heading, rule
}

function row(cells)
{
	print "| " cells " |"
}

function note(text)
{
	print "\n" text
}

# Add to the rows of a part, which are $what[1] to $what[rows].
function declare(name, text, limit)
{
	what[++rows] = name
	label[name] = text
	bound[name] = limit
}

BEGIN {
	alone = "unpatched nobody"
	profev = "ours profev"
	perf = "unpatched perf"
	with_perf = arch == "x86_64"
}

NF != 5 || $5 !~ /^[0-9]+$/ { give_up("not a measurement: " $0) }

{
	key = $1 " " $2 " " $3 " " $4
	figures[key, ++repeats[key]] = $5 + 0
}

END {
	if (!broken)
		report()
	exit broken || missed
}
