// SPDX-License-Identifier: GPL-2.0
/* Typed listeners: the replay in steps, and following some tasks only. */
#include <sys/syscall.h>

#include "../suite.h"

#define PROCESS_EVENTS \
	(ON(DO_FORK) | ON(COPY_MMAP) | ON(DO_EXECVE) | ON(EXIT_TASK) | ON(EXIT_MMAP) | USER_IMAGES)
#define MANY_IMAGES 20

static int step(unsigned int budget)
{
	return probe_call(PROBE_REPLAY_STEP, TYPED_LISTENER, budget);
}

static void map_many(void)
{
	for (int i = 0; i < MANY_IMAGES; i++)
		must(map_anon(2 * i, 1, PROT_RX));
}

static void follow_self(void)
{
	listen_typed(0);
	typed_call(PROBE_FOLLOW, 0);
	typed_call(PROBE_LISTEN_FOR, PROCESS_EVENTS);
	watch_whole_system(ALL_TYPED_EVENTS);
}

static unsigned int count_about(pid_t pid)
{
	const struct probe_event *event = NULL;
	unsigned int count = 0;

	while ((event = event_after(event)))
		count += event->slot == TYPED_LISTENER && event->pid == pid;
	return count;
}

TEST(typed_replay_keeps_to_its_budget)
{
	unsigned int before = 0, steps = 0;
	int result;

	map_many();
	follow_self();
	typed_call(PROBE_REPLAY_BEGIN, 0);
	for (; (result = step(3)); steps++) {
		check_eq(result, -EAGAIN);
		check_eq(count_about(getpid()), before + 3);
		before += 3;
	}
	check(steps >= MANY_IMAGES / 3);
	check_maps(TYPED_LISTENER, getpid());
	check_eq(step(3), 0);
}

static void replay_up_to_page(unsigned int page)
{
	const struct probe_event *event;

	typed_call(PROBE_REPLAY_BEGIN, 0);
	do {
		check_eq(step(1), -EAGAIN);
		event = expect(peek()->type);
	} while (event->start != arena(page));
}

TEST(typed_replay_is_exact_though_the_map_changes_between_steps)
{
	map_many();
	follow_self();
	replay_up_to_page(10);
	must(unmap(2, 1));
	must(unmap(20, 1));
	must(map_anon(11, 1, PROT_RX));		/* merges across the place to resume */
	must(remap(30, 1, 1, MREMAP_MAYMOVE | MREMAP_FIXED, 5));
	typed_replay(1);
	check_maps(TYPED_LISTENER, getpid());
}

TEST(typed_replay_gives_a_child_of_a_half_told_parent_all_its_images)
{
	pid_t child;

	map_many();
	follow_self();
	replay_up_to_page(10);
	child = spawn(park);
	wait_parked(child);
	check_maps(TYPED_LISTENER, child);
}

static void park_map_and_park(void)
{
	park();
	must(map_anon(0, 1, PROT_RX));
	park();
}

TEST(typed_replay_leaves_a_locked_address_space_for_later)
{
	pid_t stuck, other;
	int result;

	follow_self();
	stuck = hold_callback(LOAD_USER_IMAGE, park_map_and_park);
	other = spawn(park);
	wait_parked(other);
	watch(0);

	typed_call(PROBE_REPLAY_BEGIN, 0);
	while ((result = step(100)) == -EAGAIN)
		continue;
	check_eq(result, -EBUSY);
	check_eq(step(100), -EBUSY);
	check_eq(count_events(LOAD_USER_IMAGE, TYPED_LISTENER, stuck), 0);
	check_maps(TYPED_LISTENER, other);

	open_gate();
	wait_parked(stuck);
	typed_replay(100);
	check_maps(TYPED_LISTENER, stuck);
}

static void follow_and_park(void)
{
	typed_call(PROBE_FOLLOW, 0);
	park();
	wait_parked(spawn(park));
	park();
}

TEST(typed_replay_leaves_out_a_module_that_is_being_retired)
{
	const struct probe_event *event = NULL;
	unsigned int images = 0;
	pid_t leaving;

	check_eq(load_module(SUBJECT_MODULE, ""), 0);
	listen_typed(ON(LOAD_KERNEL_IMAGE));
	leaving = hold_callback(UNLOAD_KERNEL_IMAGE, park_and_unload);
	typed_call(PROBE_REPLAY_BEGIN, 0);
	typed_replay(100);
	open_gate();
	reap(leaving);

	while ((event = event_after(event))) {
		if (event->slot != TYPED_LISTENER)
			continue;
		check(strcmp(event->name, SUBJECT_MODULE));
		images++;
	}
	check(images);
}

static void follow_and_note(void)
{
	typed_call(PROBE_FOLLOW, 0);
	note("followed");
}

TEST(typed_follow_anew_waits_for_a_running_callback)
{
	pid_t held, follower;

	follow_self();
	held = hold_callback(LOAD_USER_IMAGE, park_map_and_park);
	follower = spawn(follow_and_note);
	give_it_time();
	open_gate();
	reap(follower);
	check(wait_for_note("released") < wait_for_note("followed"));
	kill_and_reap(held);
}

TEST(typed_follow_hears_of_the_family_and_of_nobody_else)
{
	pid_t root, stranger = spawn(park_map_and_park), grandchild = 0;
	const struct probe_event *event = NULL;

	/* The child's own request would end only the child. */
	need_part(PART_REPLAY);
	wait_parked(stranger);
	listen_typed(0);
	root = spawn(follow_and_park);
	wait_parked(root);
	typed_call(PROBE_LISTEN_FOR, PROCESS_EVENTS);
	watch_whole_system(0);
	typed_call(PROBE_REPLAY_BEGIN, 0);
	typed_replay(100);

	must(kill(root, SIGCONT));
	wait_parked(root);
	must(kill(stranger, SIGCONT));
	wait_parked(stranger);
	kill_and_reap(stranger);
	reap(spawn(NULL));

	while ((event = event_after(event))) {
		if (event->type == DO_FORK && event->from_tid == root)
			grandchild = event->tid;
		check(event->pid && (event->pid == root || event->pid == grandchild));
	}
	check(grandchild);
	check_maps(TYPED_LISTENER, root);
	check_maps(TYPED_LISTENER, grandchild);
}

static void leave_an_orphan(void)
{
	wait_parked(spawn(park));
}

static void fork_and_park(void)
{
	leave_an_orphan();
	park();
}

TEST(typed_follow_takes_in_the_descendants_that_exist)
{
	pid_t grandchild;

	watch(ON(DO_FORK));
	wait_parked(spawn(fork_and_park));
	expect(DO_FORK);
	grandchild = expect(DO_FORK)->tid;

	follow_self();
	typed_call(PROBE_REPLAY_BEGIN, 0);
	typed_replay(100);
	check_maps(TYPED_LISTENER, grandchild);
	check_eq(count_about(getppid()), 0);
}

TEST(typed_follow_takes_in_a_thread_whose_leader_has_exited)
{
	pid_t child = spawn(leave_a_thread_behind);
	pid_t thread = wait_for_note("thread")->tid;

	wait_exited(child);
	follow_self();
	typed_call(PROBE_REPLAY_BEGIN, 0);
	typed_replay(100);
	check_maps(TYPED_LISTENER, thread);
}

TEST(typed_follow_keeps_an_orphan_whose_birth_it_did_not_hear)
{
	pid_t orphan;

	listen_typed(0);
	typed_call(PROBE_FOLLOW, 0);
	LISTEN(.slot = SPARE_SLOT, .type = DO_FORK);
	watch(ON(DO_FORK));
	reap(spawn(leave_an_orphan));
	expect(DO_FORK);
	orphan = expect(DO_FORK)->tid;

	typed_call(PROBE_LISTEN_FOR, PROCESS_EVENTS);
	typed_call(PROBE_REPLAY_BEGIN, 0);
	typed_replay(100);
	check_maps(TYPED_LISTENER, orphan);
}

static void exec_and_park(void)
{
	must(execl(own_path(), own_path(), PARK_OPTION, NULL));
}

TEST(typed_follow_goes_through_an_exec)
{
	pid_t child;

	follow_self();
	child = spawn(exec_and_park);
	wait_parked(child);
	check_maps(TYPED_LISTENER, child);
}

static void follow_namespace_and_wait(void)
{
	typed_call(PROBE_FOLLOW_NAMESPACE, 0);
	typed_call(PROBE_LISTEN_FOR, PROCESS_EVENTS);
	note("following");
	pause();
}

static void follow_new_namespace(void)
{
	listen_typed(0);
	if (syscall(SYS_unshare, CLONE_NEWPID))
		skip("no pid namespaces");
	/* Our process group has no id in there. */
	watch_whole_system(0);
	spawn(follow_namespace_and_wait);
	wait_for_note("following");
}

static void wait_for_ever(void)
{
	pause();
}

TEST(typed_follow_of_a_namespace_takes_in_a_child_of_an_outsider)
{
	pid_t child;

	follow_new_namespace();
	must(map_anon(0, 1, PROT_RX));
	child = spawn(wait_for_ever);

	check_eq(count_about(getpid()), 0);
	check_maps(TYPED_LISTENER, child);
	typed_call(PROBE_UNLISTEN, 0);
}

static int exit_at_once(void *unused)
{
	_exit(!!unused);
}

TEST(typed_follow_of_a_namespace_tells_each_vfork_child_of_an_outsider_its_images)
{
	static char stack[16384];

	follow_new_namespace();

	for (int i = 0; i < 2; i++) {
		pid_t child = must(clone(exit_at_once, stack + sizeof(stack),
					 CLONE_VM | CLONE_VFORK | SIGCHLD, NULL));

		reap(child);
		check(count_events(LOAD_USER_IMAGE, TYPED_LISTENER, child));
	}
	typed_call(PROBE_UNLISTEN, 0);
}
