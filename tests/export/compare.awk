# SPDX-License-Identifier: GPL-2.0
# awk -f compare.awk SAMPLES SCRIPT
#
# Fails unless "perf script -F comm,pid,tid,ip,dso" agrees with "profev report --samples"
# on a recording of random.awk: on each sample's task, name and image, and on each
# caller's image and place.

function fail(text) {
	printf "sample %d: %s\n", samples, text
	failed = 1
	exit 1
}

function common_name(image) {
	if (image ~ /^\[anon |^\/tmp\/perf-/)
		return "anonymous"
	gsub(/^\[generated\] | \((missing|user mode)\)$/, "", image)
	return image == "[unattributed]" ? "[unknown]" : image
}

# In a call chain, perf 6.1 prints offsets in the file and perf 6.12 addresses.
function check_frame(number, at,	wanted) {
	if (!form && offsets[at] != addresses[at])
		form = number == addresses[at] ? "address" : "offset"
	wanted = form == "address" ? addresses[at] : offsets[at]
	if (number != wanted)
		fail("perf says " form " " number ", and report " wanted " of sample " at)
}

function check_place(line, at, in_chain,	image) {
	image = line
	sub(/^[^(]*\(/, "", image)
	sub(/\)$/, "", image)
	image = common_name(image)
	if (image != images[at])
		fail("perf says " image ", and report " images[at] " of sample " at)
	if (in_chain && image ~ /^\//)
		check_frame("0x" $1, at)
	seen[image ~ /^\// ? "file" : image ~ /^.module/ ? "module" : image]++
}

NR == FNR {
	split($0, field, "\t")
	tasks[NR] = field[5] " " field[2] "/" field[3]
	images[NR] = common_name(field[6])
	addresses[NR] = field[4] ""
	offsets[NR] = field[7] ""
	expected = NR
	next
}

/^\t/ { check_place($0, samples + frames++, 1); next }

NF {
	samples++
	frames = 0
	if ($1 " " $2 != tasks[samples])
		fail("perf says " $1 " " $2 ", and report " tasks[samples])
	if (NF > 2)
		check_place($0, samples, 0)
}

END {
	if (failed)
		exit 1
	if (samples != expected)
		fail("report has " expected)
	if (!seen["file"] || !seen["module"] || !seen["anonymous"] || !seen["[unknown]"])
		fail("a kind of image never came up")
}
