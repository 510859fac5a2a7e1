# SPDX-License-Identifier: GPL-2.0
# awk -v seed=N -v steps=N -v version=N -v expected=FILE -f model.awk
#
# Prints a random script for craft, and writes to FILE what "report --samples"
# must say of it. The model keeps one entry for each page and has no ranges to
# split or trim. Ids and addresses are few, so that they are reused all the time.

function emit(line) { print line, "time=" time }
function pick(n) { return int(rand() * n) }
function address(space, page) { return (space ? USER : KERNEL) + page * 4096 }

function fill(space, first, last, label, offset,	page) {
	for (page = first; page < last; page++) {
		image[space, page] = label
		image_offset[space, page] = offset + (page - first) * 4096
	}
}

function empty(space) { fill(space, 0, PAGES, "", 0) }

function copy(space, parent,	page) {
	for (page = 0; page < PAGES; page++) {
		image[space, page] = parent == space ? "" : image[parent, page]
		image_offset[space, page] = image_offset[parent, page]
	}
	emit("copy-space space=" space " value=" parent)
}

function fork(tid, space,	kind) {
	kind = pick(3)	# a copy of the space, a share of it, or a replay
	if (kind == 0 && version == 1)
		empty(space)
	else if (kind == 0)
		copy(space, 1 + pick(SPACES))
	command[tid] = "child" pick(5)
	space_of[tid] = space
	emit(sprintf("fork pid=%d space=%d value=%d cause=%d name=%s",
		     tid, space, kind == 1 ? 256 : 0, kind == 2 ? 13 : 0, command[tid]))
}

function exec(tid, space,	before) {
	before = pick(2) ? tid : 1 + pick(TASKS)
	command[before] = ""
	space_of[before] = 0
	command[tid] = "program" pick(5)
	space_of[tid] = space
	empty(space)
	emit("exec pid=" tid " from=" before " space=" space " name=/bin/" command[tid])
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
		emit((space ? "unload " : "unload-kernel ") range)
	} else if (!space) {
		fill(space, first, last, "[" name "] .text", 0)
		emit("load-kernel " range " name=" name "%00.text")
	} else if (pick(3)) {
		fill(space, first, last, "/lib/" name, offset)
		emit("load " range " flags=1 offset=" offset " name=/lib/" name)
	} else {
		fill(space, first, last, sprintf("[anon %08x-%08x]",
		     address(space, first), address(space, last)), 0)
		emit("load " range)
	}
}

function rename(tid) {
	command[tid] = "name" pick(5)
	emit("rename pid=" tid " name=" command[tid])
}

# Version 2 says what it hit: of user code, tasks and kernel code, one task and one space.
function lose(tid, space,	i, kinds) {
	kinds = version == 1 ? 7 : 1 + pick(7)
	for (i = 1; i <= SPACES; i++)
		if (kinds % 2 && (version == 1 || i == space))
			empty(i)
	for (i = 1; i <= TASKS; i++)
		if (int(kinds / 2) % 2 && (version == 1 || i == tid))
			command[i] = space_of[i] = ""
	if (kinds >= 4)
		empty(0)
	emit(sprintf("lost value=1 types=%d spaces=%d tasks=%d",
		     kinds % 2 * 64 + int(kinds / 2) % 2 * 8 + (kinds >= 4) * 32, 2 ^ space, 2 ^ tid))
}

function sample(tid,	in_kernel, page, byte, where, space, label) {
	in_kernel = !pick(4)
	page = pick(PAGES)
	byte = pick(3) ? pick(2) * 4095 : pick(4096)
	where = address(!in_kernel, page) + byte
	space = in_kernel ? 0 : space_of[tid]
	label = in_kernel || space ? image[space, page] : ""

	emit(sprintf("sample pid=%d start=%d flags=%d", tid, where, in_kernel ? 16 : 0))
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
		if (roll < (version == 1 ? 1 : 4)) {
			lose(tid, space)
		} else if (roll < 10 && version > 1) {
			rename(tid)
		} else if (roll < 30) {
			fork(tid, space)
		} else if (roll < 40) {
			exec(tid, space)
		} else if (roll < 50) {
			space_of[tid] = 0
			emit("exit pid=" tid)
		} else if (roll < 55) {
			empty(space)
			emit("exit-space space=" space)
		} else if (roll < 400) {
			change_range(pick(5) ? space : 0, pick(4))
		} else {
			sample(tid)
		}
	}
}
