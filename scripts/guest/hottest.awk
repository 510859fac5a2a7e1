# SPDX-License-Identifier: GPL-2.0
# perf script -F comm,ip,sym,dso | awk -v folded=FILE -f hottest.awk
#
# Prints the hottest functions, and writes to FILE a line for each call stack, as
# flame-graph tools read them. Unlike perf's own tables, both take the code
# without symbols of one image together, so a stripped program keeps its weight.

# A symbol comes from the program, and is about to reach a terminal and an XML file.
function plain(text) {
	gsub(/[\001-\037\177]|\302[\200-\237]|\357\277[\276\277]/, "?", text)
	return text
}

# flamegraph.pl puts a name in a script, where a backslash could end the string.
# It takes a last word that is a number for a count.
function frame(name) {
	gsub(/;/, ":", name)
	gsub(/\\/, "%", name)
	if (name ~ / [0-9.]+$/)
		name = name "_"
	return name
}

function end_sample() {
	if (stack != "")
		stacks[frame(process) ";" stack]++
	stack = last = ""
}

/^$/ { end_sample(); next }

!/^\t/ {
	process = plain($0)
	sub(/ +$/, "", process)
	next
}

{
	sub(/^\t *[0-9a-f]+ /, "")
	match($0, / \((\/|\[|\.\.\.\/).*\)$/)
	symbol = plain(RSTART ? substr($0, 1, RSTART - 1) : $0)
	image = RSTART ? plain(substr($0, RSTART + 2, RLENGTH - 3)) : "[unknown]"
	if (image ~ /^\/tmp\/perf-[0-9]+\.map$|\.symbols\/[0-9a-f]+\/jit$/)
		image = "[jit]"
	sub(/\] .*/, "]", image)
	sub(/.*\//, "", image)

	if (stack == "") {
		samples++
		rows[sprintf("%-15s  %-20s  %s", process, image,
			     symbol == "[unknown]" ? "(no symbol)" : symbol)]++
	}

	# Code without frame pointers leaves runs of addresses that mean nothing.
	if (symbol == "[unknown]") {
		symbol = image ~ /^\[/ ? image : "[" image "]"
		if (symbol == last)
			next
	}
	last = symbol
	stack = frame(symbol) (stack == "" ? "" : ";") stack
}

END {
	end_sample()
	for (stack in stacks)
		print stack, stacks[stack] >folded

	printf "\n%9s %7s  %-15s  %-20s  %s\n", "SAMPLES", "SHARE", "PROCESS", "IMAGE", "FUNCTION"
	fflush()
	for (row in rows)
		printf "%9d %6.2f%%  %s\n", rows[row], 100 * rows[row] / samples, row | \
			"sort -k 1,1nr | sed -n 1,15p"
}
