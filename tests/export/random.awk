# SPDX-License-Identifier: GPL-2.0
# awk -v seed=N -v steps=N -v version=1|3 -f random.awk
#
# Prints a script for craft in which few ids and addresses are reused all the
# time, and nothing is assumed: any task can be in any process and any space.
# A sample with callers is followed by one at each of them, so that "report"
# says where those are too.

function pick(n) { return int(rand() * n) }
function base(in_kernel) { return in_kernel ? KERNEL : USER }
function address(in_kernel) { return base(in_kernel) + pick(PAGES) * 4096 + pick(2) * 4095 }

function range(in_kernel,	first, count) {
	first = pick(PAGES)
	count = 1 + pick(pick(4) ? 4 : PAGES - first)
	return sprintf("start=%d end=%d", base(in_kernel) + first * 4096,
		       base(in_kernel) + (first + count) * 4096)
}

function ids(tid) { return "pid=" (tid in pid_of && pick(50) ? pid_of[tid] : tid) " tid=" tid }

function fork(tid, space,	kind) {
	kind = pick(3)	# a copy of a space, a share of it, or a replay
	pid_of[tid] = pick(2) ? tid : FIRST + pick(TASKS)
	if (kind == 0 && version > 1)
		print "copy-space space=" space " value=" 1 + pick(SPACES)
	printf "fork %s space=%d from=%d value=%d cause=%d name=child%d\n", ids(tid), space,
	       FIRST + pick(TASKS), kind == 1 ? 256 : 0, kind == 2 ? 13 : 0, pick(5)
}

function exec(tid, space) {
	pid_of[tid] = tid
	printf "exec pid=%d from=%d space=%d name=/none/program%d\n",
	       tid, pick(2) ? tid : FIRST + pick(TASKS), space, pick(5)
}

function load(space,	n) {
	n = 1 + pick(9)
	if (pick(3))
		printf "load space=%d %s flags=1 offset=%d inode=%d build_id=0%d name=/none/lib%d\n",
		       space, range(0), pick(8) * 4096, n, n, n
	else
		print "load space=" space " " range(0)
}

function change_kernel(	roll) {
	roll = pick(version > 1 ? 6 : 4)
	if (roll < 3)
		print "load-kernel " range(1) " name=module" pick(4) "%00" (pick(2) ? ".text" : ".init")
	else if (roll < 4)
		print "unload-kernel " range(1)
	else
		print (roll < 5 ? "load-text " : "unload-text ") range(1) " name=bpf_prog_" pick(4)
}

function sample(tid,	task, in_kernel, kernel_depth, depth, i, at, stack) {
	task = ids(tid)
	in_kernel = !pick(4)
	kernel_depth = version > 1 && in_kernel ? pick(3) : 0
	depth = version > 1 ? kernel_depth + pick(4) : 0

	# Now and then user mode runs the kernel's code, as on Linux 2.6.
	for (i = 0; i <= depth; i++) {
		at[i] = address((in_kernel && i <= kernel_depth) || !pick(30))
		if (i)
			stack = stack (i > 1 ? "," : " kernel_depth=" kernel_depth " stack=") at[i]
	}
	for (i = 0; i <= depth; i++)
		printf "sample %s start=%d flags=%d%s\n", task, at[i],
		       in_kernel && i <= kernel_depth ? 16 : 0, i ? "" : stack
}

BEGIN {
	FIRST = 4000001; TASKS = 8; SPACES = 4; PAGES = 24; USER = 65536; KERNEL = 1073741824
	srand(seed)
	if (version > 1)
		print "origin flags=1 period=1000000"
	while (steps--) {
		tid = FIRST + pick(TASKS)
		space = 1 + pick(SPACES)
		roll = pick(1000)
		if (roll < 2)
			print "lost value=1" (version > 1 && pick(2) ? " types=64 spaces=" 2 ^ space : "")
		else if (roll < 40)
			fork(tid, space)
		else if (roll < 50)
			exec(tid, space)
		else if (roll < 60)
			print "exit " ids(tid)
		else if (roll < 65)
			print "exit-space space=" space
		else if (roll < 75 && version > 1)
			print "rename " ids(tid) " name=renamed" pick(5)
		else if (roll < 280)
			load(space)
		else if (roll < 340)
			print "unload space=" space " " range(0)
		else if (roll < 400)
			change_kernel()
		else
			sample(tid)
	}
}
