// SPDX-License-Identifier: GPL-2.0
/* A reader that follows a cgroup. */
#include <pthread.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/syscall.h>

#include "stream.h"

#define CLONE_INTO_CGROUP_FLAG	0x200000000ULL

static char inside[32], below[64];

static void move(pid_t pid, const char *cgroup)
{
	char path[96], text[16];

	snprintf(path, sizeof(path), "%s/cgroup.procs", cgroup);
	snprintf(text, sizeof(text), "%d", pid);
	write_text(path, text);
}

/* Cgroups outlast a test's mounts, so each test has its own. */
static void make_cgroups(void)
{
	keep_mounts_private();
	must(mkdir("root", 0755));
	if (mount("none", "root", "cgroup2", 0, NULL))
		skip("this kernel has no cgroups");
	snprintf(inside, sizeof(inside), "root/test-%d", getpid());
	snprintf(below, sizeof(below), "%s/below", inside);
	must(mkdir(inside, 0755));
	must(mkdir(below, 0755));
}

static struct stream *follow_inside(void)
{
	return open_stream((struct profev_start){
		.mask = PROFEV_MASK_EVENTS_2,
		.flags = PROFEV_START_CGROUP,
		.cgroup = must(open(inside, O_RDONLY)),
	});
}

static void map_mark(void)
{
	generate_code((void *)MARKS, 0, 1);
}

static void *sleep_for_ever(void *unused)
{
	for (;;)
		pause();
	return unused;
}

static void map_mark_beside_a_thread(void)
{
	pthread_t thread;

	check_eq(pthread_create(&thread, NULL, sleep_for_ever, NULL), 0);
	map_mark();
}

/* Counts each type of record that is about user space. All must be of @pid, or of nobody. */
static unsigned int *count_all_from(struct stream *stream, pid_t pid)
{
	static unsigned int counts[PROFEV_FILE + 1];
	const struct profev_header *header;

	memset(counts, 0, sizeof(counts));
	while ((header = next_header(stream))) {
		if (header->type == PROFEV_LOAD_KERNEL)
			continue;
		check(!header->pid || (pid_t)header->pid == pid);
		counts[header->type]++;
	}
	return counts;
}

TEST(cgroup_members_are_replayed_and_nobody_else)
{
	unsigned int *counts;
	pid_t member;

	make_cgroups();
	start_sleeper(map_mark);
	member = start_sleeper(map_mark_beside_a_thread);
	move(member, below);
	counts = count_all_from(follow_inside(), member);
	check_eq(counts[PROFEV_REPLAY_END], 1);
	check_eq(counts[PROFEV_FORK], 2);
	check(counts[PROFEV_LOAD_USER]);
}

TEST(cgroup_newcomers_come_with_their_code_and_leavers_end)
{
	const struct profev_fork *fork;
	struct stream *stream;
	unsigned int *counts;
	pid_t process;
	__u64 space;

	make_cgroups();
	stream = follow_inside();
	finish_replay(stream);
	process = start_sleeper(map_mark_beside_a_thread);
	check_eq(drain_stream(stream), 0);

	move(process, inside);
	fork = expect(stream, PROFEV_FORK, process);
	check_eq(fork->header.cause, PROFEV_CAUSE_REPLAY);
	space = fork->space;
	check_eq(expect_load(stream, process, (void *)MARKS)->space, space);
	check_eq(count_all_from(stream, process)[PROFEV_FORK], 1);

	move(process, below);
	check_eq(drain_stream(stream), 0);

	move(process, "root");
	counts = count_all_from(stream, process);
	check_eq(counts[PROFEV_EXIT_TASK], 2);
	check_eq(counts[PROFEV_EXIT_SPACE], 1);
	must(kill(process, SIGKILL));
	wait_for(process);
	check_eq(drain_stream(stream), 0);
}

static pid_t clone_into(const char *cgroup)
{
	/* As struct clone_args, which not every C library has. */
	__u64 arguments[11] = {
		[0] = CLONE_INTO_CGROUP_FLAG, [4] = SIGCHLD, [10] = must(open(cgroup, O_RDONLY)),
	};
	pid_t child = must(syscall(SYS_clone3, arguments, sizeof(arguments)));

	if (!child)
		_exit(EXIT_SUCCESS);
	check_eq(wait_for(child), 0);
	return child;
}

TEST(cgroup_membership_of_a_child_is_its_own_and_not_its_parent_s)
{
	const struct profev_header *header;
	struct stream *stream;
	pid_t child;

	make_cgroups();
	stream = follow_inside();
	finish_replay(stream);
	map_mark();
	child = clone_into(below);
	expect(stream, PROFEV_FORK, child);
	expect_load(stream, child, (void *)MARKS);
	check_eq(count_all_from(stream, child)[PROFEV_EXIT_TASK], 1);

	move(0, inside);
	child = clone_into("root");
	while ((header = next_header(stream)))
		check((pid_t)header->pid != child);
}

static int enter_and_map(void *cgroup)
{
	move(0, cgroup);
	raise_mark(5);
	return 0;
}

TEST(cgroup_readers_hear_of_a_lent_address_space_only_while_it_is_lent)
{
	static char stack[64 << 10] __attribute__((__aligned__(16)));
	struct stream *stream;
	pid_t child;

	make_cgroups();
	stream = follow_inside();
	finish_replay(stream);
	child = must(clone(enter_and_map, stack + sizeof(stack), CLONE_VM | CLONE_VFORK | SIGCHLD,
			   inside));
	check_eq(wait_for(child), 0);
	expect_load(stream, child, enter_and_map);
	expect(stream, PROFEV_UNLOAD_USER, child);
	drain_stream(stream);

	raise_mark(6);
	check_eq(drain_stream(stream), 0);
}

static int enter_and_leave(void *cgroup)
{
	move(0, cgroup);
	move(0, "root");
	return 0;
}

TEST(cgroup_members_keep_their_code_when_one_that_shares_it_leaves)
{
	static char stack[64 << 10] __attribute__((__aligned__(16)));
	const struct profev_header *header;
	struct stream *stream;

	make_cgroups();
	move(0, inside);
	stream = follow_inside();
	finish_replay(stream);
	check_eq(wait_for(must(clone(enter_and_leave, stack + sizeof(stack), CLONE_VM | SIGCHLD,
				     below))), 0);
	expect(stream, PROFEV_EXIT_TASK, ANY_PID);
	while ((header = next_header(stream)))
		check(header->type != PROFEV_EXIT_SPACE);
}

static void fork_for_ever(void)
{
	for (;;)
		run_child(map_mark);
}

/* A task or an address space that the reader still has in the end would be a ghost. */
TEST(cgroup_moves_that_race_with_forks_and_exits_leave_no_ghost)
{
	static char known[1 << 16];
	const struct profev_header *header;
	struct stream *stream;
	unsigned int births = 0;
	pid_t forker;

	make_cgroups();
	stream = follow_inside();
	forker = spawn(fork_for_ever);
	for (int i = 0; births < 200 || i % 2; i++) {
		move(forker, i % 2 ? "root" : inside);
		usleep(1000);
		while ((header = next_header(stream))) {
			check(header->type != PROFEV_LOST);
			if (header->type == PROFEV_FORK || header->type == PROFEV_EXIT_TASK)
				known[header->tid % sizeof(known)] = header->type == PROFEV_FORK;
			births += header->type == PROFEV_FORK && (pid_t)header->pid != forker;
		}
	}

	/* Its last child may still be inside. */
	wait_until(!rmdir(below) || errno == ENOENT);
	wait_until(!rmdir(inside));
	while ((header = next_header(stream)))
		if (header->type == PROFEV_EXIT_TASK)
			known[header->tid % sizeof(known)] = 0;
	check(!memchr(known, 1, sizeof(known)));
}

TEST(cgroup_mistakes_are_refused)
{
	struct profev_start start = { .flags = PROFEV_START_CGROUP, .cgroup = must(open(".", 0)) };
	int fd = must(open(DEVICE, O_RDONLY));
	int error = access("/proc/self/cgroup", F_OK) ? EOPNOTSUPP : EBADF;

	check_error(start_version_2(fd, start), error);
	start.pid = getpid();
	check_error(start_version_2(fd, start), EINVAL);
}
