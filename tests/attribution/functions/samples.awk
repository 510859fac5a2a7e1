# SPDX-License-Identifier: GPL-2.0
# usage: perf script -F comm,ip,sym,dso | awk -v addresses=FILE -f samples.awk
#
# A line for each sample, with tabs between its address, function, caller, command
# and image. FILE has the addresses, since in a call chain perf 6.1 prints offsets.

function finish(address)
{
	if (command == "")
		return
	if ((getline address <addresses) <= 0)
		exit 1
	sub(/^ +/, "", address)
	print address, names[1], names[2], command, image
}

BEGIN { OFS = "\t" }

/^[^\t]/ {
	finish()
	command = $1
	names[1] = names[2] = image = "[unknown]"
	depth = 0
}

/^\t/ {
	sub(/^[\t ]+[0-9a-f]+ /, "")
	if (!depth++)
		image = $NF
	sub(/ \([^()]*( \([^()]*\))?\)$/, "")
	names[depth] = $0
}

END { finish() }
