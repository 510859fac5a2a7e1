// SPDX-License-Identifier: GPL-2.0
/* DO_FORK, and the images that a child inherits. */
#include <linux/io_uring.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "../suite.h"

#define STORM_PARENTS	3
#define STORM_CHILDREN	12

static char stack[64 * 1024];

static void note_running(void)
{
	note("running");
}

static const struct probe_event *expect_child(pid_t tid, pid_t pid)
{
	const struct probe_event *event = expect_task(DO_FORK, tid);

	check_eq(event->pid, pid);
	check_eq(event->cause, CAUSE_NONE);
	check_eq(event->from_tid, own_tid());
	check_eq(event->caller_tid, own_tid());
	return event;
}

static __u64 own_space(void)
{
	watch(ON(LOAD_USER_IMAGE));
	must(map_anon(0, 1, PROT_RX));
	return expect_load(CAUSE_MMAP, 0, 1)->space;
}

TEST(fork_announces_the_child_once)
{
	__u64 space = own_space();
	const struct probe_event *event;
	pid_t child;

	watch(ON(DO_FORK));
	child = spawn(NULL);
	reap(child);
	event = expect_child(child, child);
	check(!(event->clone_flags & (CLONE_VM | CLONE_THREAD)));
	check(event->space && event->space != space);
	expect_end();
}

TEST(fork_is_announced_before_the_child_runs)
{
	pid_t child;

	LISTEN(.slot = SPARE_SLOT, .type = DO_FORK, .priority = 1, .options = PROBE_SLEEP);
	watch(ON(DO_FORK) | ON(LOAD_USER_IMAGE) | NOTES);
	child = spawn(note_running);
	reap(child);
	check_eq(expect_child(child, child)->slot, SPARE_SLOT);
	expect_child(child, child);
	expect_images(CAUSE_FORK, child);
	expect_note("running");
	expect_end();
}

static int exit_at_once(void *tid)
{
	*(pid_t *)tid = own_tid();
	return 0;
}

TEST(fork_by_vfork_shares_the_space_and_inherits_nothing)
{
	__u64 space = own_space();
	const struct probe_event *event;
	pid_t child;

	watch(ALL_EVENTS);
#ifdef __aarch64__
	/* There is no such system call, and in older releases of musl vfork() only forks. */
	child = clone(exit_at_once, stack + sizeof(stack), CLONE_VM | CLONE_VFORK | SIGCHLD,
		      &(pid_t){ 0 });
#else
	child = vfork();
	if (!child)
		_exit(0);
#endif
	reap(must(child));
	event = expect_child(child, child);
	check_eq(event->clone_flags & (CLONE_VM | CLONE_VFORK | CLONE_THREAD),
		 CLONE_VM | CLONE_VFORK);
	check_eq(event->space, space);
	expect_task(EXIT_TASK, child);
	expect_end();
}

TEST(fork_reports_the_clone_flags_and_the_creator)
{
	int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_PARENT;
	pid_t child, seen;

	watch(ON(DO_FORK));
	child = must(clone(exit_at_once, stack + sizeof(stack), flags | CLONE_VFORK, &seen));
	check_eq(seen, child);
	check_eq(expect_child(child, child)->clone_flags, flags | CLONE_VFORK);
	expect_end();
}

static void *store_tid(void *tid)
{
	exit_at_once(tid);
	return NULL;
}

TEST(fork_of_a_thread_shares_the_space_and_inherits_nothing)
{
	__u64 space = own_space();
	const struct probe_event *event;
	pthread_t thread;
	pid_t tid;

	watch(ON(DO_FORK) | ON(EXIT_TASK) | ON(EXIT_MMAP));
	check_eq(pthread_create(&thread, NULL, store_tid, &tid), 0);
	check_eq(pthread_join(thread, NULL), 0);
	event = expect_child(tid, getpid());
	check(event->clone_flags & CLONE_THREAD);
	check_eq(event->space, space);
	expect_task(EXIT_TASK, tid);
	expect_end();
	check_eq(count_events(LOAD_USER_IMAGE, LOAD_USER_IMAGE, tid), 0);
}

TEST(fork_of_a_kernel_thread)
{
	const struct probe_event *running, *event;

	watch_whole_system(0);
	check_eq(probe_call(PROBE_RUN_KTHREAD, 0, 0), 0);
	running = wait_for_note("kthread");
	event = only_event(DO_FORK, DO_FORK, running->tid);
	check(event < running);
	check(event->clone_flags & CLONE_VM);
	check_eq(event->from_tid, event->caller_tid);
	check_eq(count_events(LOAD_USER_IMAGE, LOAD_USER_IMAGE, running->tid), 0);
}

/* These are not made by kernel_clone(). */
TEST(fork_of_an_io_uring_worker)
{
	struct io_uring_params params = { .flags = IORING_SETUP_SQPOLL };
	const struct probe_event *event;

	watch(ON(DO_FORK));
	if (syscall(SYS_io_uring_setup, 1, &params) < 0)
		skip("no io_uring");
	event = expect(DO_FORK);
	check_eq(event->pid, getpid());
	check_eq(event->from_tid, getpid());
	check(event->tid != getpid());
	must(syscall(SYS_tgkill, getpid(), event->tid, 0));
	expect_end();
}

TEST(fork_that_fails_is_silent)
{
	watch(ALL_EVENTS);
	/* A thread must share its signal handlers. A C library may not pass this call on. */
	check_eq(syscall(SYS_clone, CLONE_VM | CLONE_THREAD, 0, 0, 0, 0), -1);
	check_eq(errno, EINVAL);
	expect_end();
}

static const struct probe_event *expect_inherited(pid_t child, unsigned int page,
						  unsigned int count)
{
	const struct probe_event *event;

	while (peek() && peek()->start < arena(0))
		expect_task(LOAD_USER_IMAGE, child);
	event = expect_load(CAUSE_FORK, page, count);
	check_eq(event->tid, child);
	check_eq(event->caller_tid, getpid());
	return event;
}

TEST(fork_announces_each_inherited_image)
{
	pid_t child;

	need_part(PART_MORE_EVENTS);
	must(map_file(0, 2, PROT_RX, make_file("code", 8), 3));
	must(map_anon(2, 1, PROT_RW));
	must(map_anon(3, 4, PROT_RWX));
	watch(USER_IMAGES);
	child = spawn(park);
	wait_parked(child);
	check_file(expect_inherited(child, 0, 2), "code", 3);
	check_anonymous(expect_inherited(child, 3, 4));
	check_maps(MAIN_LISTENER, child);
}

TEST(fork_leaves_out_dontfork_images)
{
	pid_t child;

	need_part(PART_MORE_EVENTS);
	must(map_anon(0, 3, PROT_RX));
	if (madvise((void *)arena(1), pages(1), MADV_DONTFORK))
		skip("no MADV_DONTFORK");
	watch(USER_IMAGES);
	child = spawn(park);
	wait_parked(child);
	expect_inherited(child, 0, 1);
	expect_inherited(child, 2, 1);
	check_maps(MAIN_LISTENER, child);
}

static void *exit_from_thread(void *unused)
{
	(void)unused;
	_exit(0);
}

static void *idle(void *unused)
{
	pause();
	return unused;
}

static void create_threads_while_exiting(void)
{
	pthread_t thread;

	check_eq(pthread_create(&thread, NULL, exit_from_thread, NULL), 0);
	for (int i = 0; i < 16; i++)
		pthread_create(&thread, NULL, idle, NULL);
	pause();
}

/* A thread that is turned away because its group is exiting was never a task. */
TEST(fork_racing_with_group_exit_announces_only_real_tasks)
{
	need_part(PART_MORE_EVENTS);
	watch(ON(DO_FORK));
	for (int i = 0; i < 16; i++)
		must(waitpid(spawn(create_threads_while_exiting), NULL, 0));

	check(peek());
	while (peek()) {
		const struct probe_event *event = expect(DO_FORK);

		while (!count_events(EXIT_TASK, EXIT_TASK, event->tid))
			nap();
		check(only_event(DO_FORK, DO_FORK, event->tid) <
		      only_event(EXIT_TASK, EXIT_TASK, event->tid));
	}
}

TEST(case_fork_and_never_exec)
{
	const struct range *own_code;
	struct model model;
	pid_t child;

	need_part(PART_MORE_EVENTS);
	watch(0);
	child = spawn(park);
	wait_parked(child);
	build_model(&model, MAIN_LISTENER, NULL);
	check(model_matches_maps(&model, child));
	own_code = ranges_find(model_code_of(&model, child), (unsigned long)park);
	check(own_code && own_code->inode);
}

static void fork_storm(void)
{
	for (int i = 0; i < STORM_CHILDREN; i++)
		reap(spawn(note_running));
}

/* A listener is called, not queued to, so one that stalls loses nothing. */
TEST(case_listener_stalls_during_a_fork_storm)
{
	pid_t parents[STORM_PARENTS];
	unsigned int children = 0;

	LISTEN(.slot = SPARE_SLOT, .type = DO_FORK, .options = PROBE_SLEEP);
	watch(NOTES);
	for (int i = 0; i < STORM_PARENTS; i++)
		parents[i] = spawn(fork_storm);
	for (int i = 0; i < STORM_PARENTS; i++)
		reap(parents[i]);

	for (; peek(); children++) {
		const struct probe_event *running = expect_note("running");

		check(only_event(DO_FORK, SPARE_SLOT, running->tid) < running);
		check(only_event(EXIT_TASK, EXIT_TASK, running->tid) > running);
	}
	check_eq(children, STORM_PARENTS * STORM_CHILDREN);
}
