// SPDX-License-Identifier: GPL-2.0
/* Attaching late. */

#include "../suite.h"

#define TREE_DEPTH 3

static void replay_to(unsigned int slot, enum event_type type)
{
	check_eq(probe_call(PROBE_REPLAY, slot, type), 0);
}

/* Replays to a new listener, and checks that no other hears it. */
static void replay(enum event_type type)
{
	LISTEN(.slot = LATE_LISTENER + type, .type = type);
	watch(ALL_EVENTS);
	replay_to(LATE_LISTENER + type, type);
	do {
		const struct probe_event *event = expect(type);

		check_eq(event->slot, LATE_LISTENER + type);
		check_eq(event->cause, CAUSE_REPLAY);
		check_eq(event->caller_tid, own_tid());
	} while (peek());
}

static const struct probe_event *replayed_task(pid_t tid)
{
	return only_event(DO_FORK, LATE_LISTENER + DO_FORK, tid);
}

TEST(replay_gives_each_live_task_once)
{
	pid_t child = spawn(park), zombie = spawn(NULL), thread;

	wait_parked(child);
	wait_exited(zombie);
	start_thread();
	thread = wait_for_note("thread")->tid;
	replay(DO_FORK);

	replayed_task(1);
	check_eq(replayed_task(getpid())->from_tid, getppid());
	check_eq(replayed_task(child)->from_tid, getpid());
	check_eq(replayed_task(child)->clone_flags, 0);
	check_eq(replayed_task(thread)->pid, getpid());
	check_eq(replayed_task(thread)->from_tid, getpid());
	check_eq(replayed_task(thread)->clone_flags, CLONE_THREAD | CLONE_VM);
	check_eq(count_events(DO_FORK, LATE_LISTENER + DO_FORK, zombie), 0);
}

static const struct probe_event *only_image_at(unsigned int page)
{
	const struct probe_event *event = NULL, *found = NULL;

	while ((event = event_after(event))) {
		if (event->type != LOAD_USER_IMAGE || event->start != arena(page))
			continue;
		check(!found);
		found = event;
	}
	check(found);
	return found;
}

TEST(replay_gives_each_image_once_however_many_threads_share_it)
{
	must(map_file(0, 2, PROT_RX, make_file("code", 8), 3));
	must(map_anon(4, 3, PROT_RWX));
	start_thread();
	replay(LOAD_USER_IMAGE);

	check_eq(only_image_at(0)->pid, getpid());
	check_eq(only_image_at(0)->end, arena(2));
	check_file(only_image_at(0), "code", 3);
	check_eq(only_image_at(4)->end, arena(7));
	check_anonymous(only_image_at(4));
}

TEST(replay_finds_the_images_of_a_process_whose_leader_has_exited)
{
	pid_t child = spawn(leave_a_thread_behind);
	pid_t thread = wait_for_note("thread")->tid;

	wait_exited(child);
	replay(LOAD_USER_IMAGE);
	check_eq(only_image_at(0)->tid, thread);
}

TEST(replay_gives_modules_and_the_kernels_own_text)
{
	const struct probe_event *event = NULL;
	unsigned int kernel = 0, subject = 0;
	struct model model;
	__u64 kernel_function;

	check_eq(load_module(SUBJECT_MODULE, ""), 0);
	check_eq(probe_call(PROBE_NOTE_KERNEL_TEXT, 0, 0), 0);
	kernel_function = wait_for_note("kernel text")->val;
	replay(LOAD_KERNEL_IMAGE);

	while ((event = event_after(event)) && event->type == LOAD_KERNEL_IMAGE) {
		check_eq(event->val, 0);
		check(!(event->flags & EVENT_INIT));
		subject += !strcmp(event->name, SUBJECT_MODULE);
		if (event->start <= kernel_function && kernel_function < event->end) {
			check(!event->space && !strcmp(event->section, ".text"));
			kernel++;
		}
	}
	check_eq(kernel, 1);
	check_eq(subject, 1);
	build_model(&model, LATE_LISTENER, NULL);
	check(model_matches_modules(&model));
}

TEST(replay_ignores_the_return_value)
{
	pid_t child = spawn(park);

	LISTEN(.slot = SPARE_SLOT, .type = DO_FORK, .options = PROBE_STOP_CHAIN);
	watch(0);
	replay_to(SPARE_SLOT, DO_FORK);
	only_event(DO_FORK, SPARE_SLOT, getpid());
	only_event(DO_FORK, SPARE_SLOT, child);
}

static enum event_type held_type;

static void park_and_replay(void)
{
	park();
	replay_to(SPARE_SLOT, held_type);
}

/*
 * Holds a replay at its first callback while a child, forked before it began,
 * goes as far through @action as it can. Returns the child.
 */
static pid_t during_replay(enum event_type type, void (*action)(void))
{
	pid_t child = spawn(action), replaying;

	need_part(PART_REPLAY);
	wait_parked(child);
	held_type = type;
	replaying = hold_callback(type, park_and_replay);
	must(kill(child, SIGCONT));
	wait_for_state(child, "DTZ");
	open_gate();
	reap(replaying);
	return child;
}

TEST(replay_never_follows_the_exit_of_a_task)
{
	pid_t child = during_replay(DO_FORK, park);
	const struct probe_event *event;

	reap(child);
	event = only_event(EXIT_TASK, EXIT_TASK, child);
	while ((event = event_after(event)))
		check(event->cause != CAUSE_REPLAY || event->tid != child);
}

static void park_and_replay_until_unregistered(void)
{
	park();
	check_eq(probe_call(PROBE_REPLAY, SPARE_SLOT, DO_FORK), -ENOENT);
}

static void unregister_and_note(void)
{
	check_eq(probe_call(PROBE_UNREGISTER, SPARE_SLOT, DO_FORK), 0);
	note("unregistered");
}

TEST(replay_holds_up_an_unregistration_and_stops_at_it)
{
	const struct probe_event *event;
	pid_t replaying, leaving;

	need_part(PART_REPLAY);
	replaying = hold_callback(DO_FORK, park_and_replay_until_unregistered);
	leaving = spawn(unregister_and_note);
	wait_for_state(leaving, "DZ");
	check(!find_note("unregistered"));
	open_gate();
	reap(leaving);
	reap(replaying);
	for (event = find_note("unregistered"); event; event = event_after(event))
		check(event->slot != SPARE_SLOT);
}

static void map_and_park(void)
{
	must(map_anon(0, 1, PROT_RX));
	park();
}

static void check_not_replayed_after(const struct probe_event *event)
{
	while ((event = event_after(event)))
		check(event->cause != CAUSE_REPLAY || event->start != arena(0));
}

static void park_and_exec(void)
{
	map_and_park();
	must(execl(own_path(), own_path(), PARK_OPTION, NULL));
}

TEST(replay_never_follows_the_exec_that_ended_an_image)
{
	pid_t child = during_replay(LOAD_USER_IMAGE, park_and_exec);

	wait_parked(child);
	check_not_replayed_after(only_event(DO_EXECVE, DO_EXECVE, child));
}

/* Returns a task whose replay is held in the callback about @child. */
static pid_t hold_replay_of(pid_t child)
{
	pid_t replaying;

	need_part(PART_REPLAY);
	held_type = DO_FORK;
	replaying = spawn(park_and_replay);
	wait_parked(child);
	wait_parked(replaying);
	LISTEN(.slot = SPARE_SLOT, .type = DO_FORK, .held_pid = child,
	       .options = PROBE_HOLD_SUBJECT);
	/* The replay can leave the end of it to a kernel worker. */
	watch_whole_system(0);
	must(kill(replaying, SIGCONT));
	wait_for_note("held");
	return replaying;
}

TEST(replay_of_a_task_holds_up_its_exit)
{
	pid_t child = spawn(park), replaying = hold_replay_of(child);

	must(kill(child, SIGCONT));
	wait_for_state(child, "DZ");
	give_it_time();
	open_gate();
	reap(replaying);
	reap(child);
	check(only_event(EXIT_TASK, EXIT_TASK, child) > find_note("released"));
}

TEST(replay_of_a_task_keeps_its_address_space_through_an_exec)
{
	pid_t child = spawn(park_and_exec), replaying = hold_replay_of(child);
	const struct probe_event *event = only_event(DO_FORK, SPARE_SLOT, child);
	__u64 space = event->space;

	must(kill(child, SIGCONT));
	wait_for_state(child, "D");
	note("execed");
	open_gate();
	reap(replaying);

	while (event->type != EXIT_MMAP || event->space != space) {
		while (!event_after(event))
			nap();
		event = event_after(event);
	}
	check(event > find_note("execed"));
}

static void park_and_unmap(void)
{
	map_and_park();
	must(unmap(0, 1));
	park();
}

TEST(replay_never_follows_the_unmapping_of_an_image)
{
	pid_t child = during_replay(LOAD_USER_IMAGE, park_and_unmap);

	wait_parked(child);
	check_not_replayed_after(only_event(UNLOAD_USER_IMAGE, UNLOAD_USER_IMAGE, child));
}

TEST(replay_never_follows_the_unload_of_a_module)
{
	const struct probe_event *event;

	check_eq(load_module(SUBJECT_MODULE, ""), 0);
	reap(during_replay(LOAD_KERNEL_IMAGE, park_and_unload));
	event = only_event(UNLOAD_KERNEL_IMAGE, UNLOAD_KERNEL_IMAGE, 0);
	while ((event = event_after(event)))
		check(event->cause != CAUSE_REPLAY || strcmp(event->name, SUBJECT_MODULE));
}

TEST(replay_of_a_module_holds_up_its_unload)
{
	pid_t leaving, replaying;

	need_part(PART_REPLAY);
	check_eq(load_module(SUBJECT_MODULE, ""), 0);
	held_type = LOAD_KERNEL_IMAGE;
	leaving = spawn(park_and_unload);
	replaying = spawn(park_and_replay);
	wait_parked(leaving);
	wait_parked(replaying);
	LISTEN(.slot = SPARE_SLOT, .type = LOAD_KERNEL_IMAGE, .held_pid = replaying,
	       .options = PROBE_HOLD_NAMED, .name = SUBJECT_MODULE);
	watch(0);
	must(kill(replaying, SIGCONT));
	wait_for_note("held");

	must(kill(leaving, SIGCONT));
	wait_for_state(leaving, "DZ");
	give_it_time();
	open_gate();
	reap(replaying);
	reap(leaving);
	check(only_event(UNLOAD_KERNEL_IMAGE, UNLOAD_KERNEL_IMAGE, 0) > find_note("released"));
}

/* Each generation adds a page of code, and the last replaces its program. */
static void grow_tree(void)
{
	static unsigned int depth;

	must(map_anon(2 * depth, 1, PROT_RX));
	note("generation");
	if (++depth == TREE_DEPTH)
		must(execl(own_path(), own_path(), PARK_OPTION, NULL));
	wait_parked(spawn(grow_tree));
	park();
}

TEST(case_attach_to_a_running_tree_of_processes)
{
	pid_t tree[TREE_DEPTH];

	watch(NOTES);
	wait_parked(spawn(grow_tree));
	for (int i = 0; i < TREE_DEPTH; i++)
		tree[i] = expect_note("generation")->tid;

	probe_attach(LATE_LISTENER, 0);
	watch(ALL_EVENTS);
	probe_replay(LATE_LISTENER);
	while (peek())
		check_eq(expect(peek()->type)->cause, CAUSE_REPLAY);
	for (int i = 0; i < TREE_DEPTH; i++) {
		check_eq(replayed_task(tree[i])->from_tid, i ? tree[i - 1] : getpid());
		check_maps(LATE_LISTENER, tree[i]);
	}
}
