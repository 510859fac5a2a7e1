# SPDX-License-Identifier: GPL-2.0
# awk -v seed=N -v steps=N -v expected=FILE -f model.awk
#
# Prints a random script for craft, and writes to FILE what "report --samples"
# must say of it. The model keeps one entry for each page and has no ranges to
# split or trim. Ids and addresses are few, so that they are reused all the time.

function pick(n) { return int(rand() * n) }
function address(space, page) { return (space ? USER : KERNEL) + page * 4096 }

function fill(space, first, last, label, offset,	page) {
	for (page = first; page < last; page++) {
		image[space, page] = label
		image_offset[space, page] = offset + (page - first) * 4096
	}
}

function empty(space) { fill(space, 0, PAGES, "", 0) }

function fork(tid, space,	kind) {
	kind = pick(3)	# a copy of the space, a share of it, or a replay
	if (kind == 0)
		empty(space)
	command[tid] = "child" pick(5)
	space_of[tid] = space
	printf "fork pid=%d space=%d value=%d cause=%d name=%s\n",
	       tid, space, kind == 1 ? 256 : 0, kind == 2 ? 13 : 0, command[tid]
}

function exec(tid, space,	before) {
	before = pick(2) ? tid : 1 + pick(TASKS)
	command[before] = ""
	space_of[before] = 0
	command[tid] = "program" pick(5)
	space_of[tid] = space
	empty(space)
	printf "exec pid=%d from=%d space=%d name=/bin/%s\n", tid, before, space, command[tid]
}

# Space 0 is the kernel's.
function change_range(space, loading,	first, last, range, name, offset) {
	first = pick(PAGES)
	last = first + 1 + pick(pick(4) ? 4 : PAGES)
	if (last > PAGES)
		last = PAGES
	range = sprintf("space=%d start=%d end=%d", space,
			address(space, first), address(space, last))
	name = "name" pick(9)
	offset = pick(8) * 4096

	if (!loading) {
		fill(space, first, last, "", 0)
		print (space ? "unload " : "unload-kernel ") range
	} else if (!space) {
		fill(space, first, last, "[" name "] .text", 0)
		print "load-kernel " range " name=" name "%00.text"
	} else if (pick(3)) {
		fill(space, first, last, "/lib/" name, offset)
		print "load " range " flags=1 offset=" offset " name=/lib/" name
	} else {
		fill(space, first, last, sprintf("[anon %08x-%08x]",
		     address(space, first), address(space, last)), 0)
		print "load " range
	}
}

function lose(	i) {
	for (i = 0; i <= SPACES; i++)
		empty(i)
	split("", command)
	split("", space_of)
	print "lost value=1"
}

function sample(tid, time,	in_kernel, page, byte, where, space, label) {
	in_kernel = !pick(4)
	page = pick(PAGES)
	byte = pick(3) ? pick(2) * 4095 : pick(4096)
	where = address(!in_kernel, page) + byte
	space = in_kernel ? 0 : space_of[tid]
	label = in_kernel || space ? image[space, page] : ""

	printf "sample pid=%d start=%d flags=%d\n", tid, where, in_kernel ? 16 : 0
	printf "%d\t%d\t%d\t0x%x\t%s\t%s\t0x%x\n", time, tid, tid, where,
	       command[tid] ? command[tid] : "[unknown]", label ? label : "[unattributed]",
	       label ? image_offset[space, page] + byte : 0 >expected
}

BEGIN {
	TASKS = 8; SPACES = 4; PAGES = 24; USER = 65536; KERNEL = 1073741824
	srand(seed)
	for (time = 1; time <= steps; time++) {
		tid = 1 + pick(TASKS)
		space = 1 + pick(SPACES)
		roll = pick(1000)
		if (roll < 1) {
			lose()
		} else if (roll < 30) {
			fork(tid, space)
		} else if (roll < 40) {
			exec(tid, space)
		} else if (roll < 50) {
			space_of[tid] = 0
			print "exit pid=" tid
		} else if (roll < 55) {
			empty(space)
			print "exit-space space=" space
		} else if (roll < 400) {
			change_range(pick(5) ? space : 0, pick(4))
		} else {
			sample(tid, time)
		}
	}
}
