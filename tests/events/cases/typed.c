// SPDX-License-Identifier: GPL-2.0
/* Typed listeners: one registration, derived maps and names. */
#include <sys/prctl.h>

#include "../suite.h"

/* A block for each type below this number was the whole API once. */
TEST(typed_events_stay_off_the_chains)
{
	need_part(PART_MORE_EVENTS);
	check_eq(probe_call(PROBE_NOTE_NR_TYPES, 0, 0), 0);
	check_eq(wait_for_note("types")->val, NR_EVENT_TYPES);
	for (int type = NR_EVENT_TYPES; type < NR_TYPED_EVENTS; type++) {
		probe_setup((struct probe_command){ .slot = SPARE_SLOT, .type = type });
		check_eq(probe_call(PROBE_REGISTER, SPARE_SLOT, type), -EINVAL);
	}
}

TEST(typed_calls_refuse_what_is_wrong)
{
	check_eq(probe_call(PROBE_LISTEN, TYPED_LISTENER, ON(30)), -EINVAL);
	check_eq(probe_call(PROBE_LISTEN_FOR, TYPED_LISTENER, 0), -ENOENT);
	check_eq(probe_call(PROBE_FOLLOW, TYPED_LISTENER, 0), -ENOENT);
	check_eq(probe_call(PROBE_REPLAY_BEGIN, TYPED_LISTENER, 0), -ENOENT);
	check_eq(probe_call(PROBE_UNLISTEN, TYPED_LISTENER, 0), -ENOENT);
	typed_call(PROBE_LISTEN, 0);
	check_eq(probe_call(PROBE_LISTEN, TYPED_LISTENER, 0), -EEXIST);
	check_eq(probe_call(PROBE_LISTEN_FOR, TYPED_LISTENER, ON(30)), -EINVAL);
}

TEST(typed_listener_hears_its_types_and_no_others)
{
	listen_typed(ON(LOAD_USER_IMAGE));
	must(map_anon(0, 1, PROT_RX));
	must(unmap(0, 1));
	typed_call(PROBE_LISTEN_FOR, ON(UNLOAD_USER_IMAGE));
	must(map_anon(2, 1, PROT_RX));
	must(unmap(2, 1));
	typed_call(PROBE_UNLISTEN, 0);
	must(map_anon(4, 1, PROT_RX));
	must(unmap(4, 1));

	check_eq(expect_load(CAUSE_MMAP, 0, 1)->slot, TYPED_LISTENER);
	check_eq(expect_unload(CAUSE_UNMAP, 2, 1)->slot, TYPED_LISTENER);
	expect_end();
}

TEST(typed_listener_comes_before_a_chain_that_is_stopped)
{
	listen_typed(ON(EXIT_TASK));
	LISTEN(.slot = SPARE_SLOT, .type = EXIT_TASK, .options = PROBE_STOP_CHAIN);
	reap(spawn(NULL));
	check_eq(expect(EXIT_TASK)->slot, TYPED_LISTENER);
	check_eq(expect(EXIT_TASK)->slot, SPARE_SLOT);
}

TEST(typed_listener_that_copies_maps_hears_no_inherited_image)
{
	const struct probe_event *copy;
	__u64 own_space;
	pid_t child;

	need_part(PART_REPLAY);
	listen_typed(ON(COPY_MMAP) | ON(DO_FORK) | USER_IMAGES);
	must(map_anon(0, 1, PROT_RX));
	child = spawn(park);
	wait_parked(child);

	own_space = expect_load(CAUSE_MMAP, 0, 1)->space;
	copy = expect(COPY_MMAP);
	check_eq(copy->val, own_space);
	check(copy->space != own_space);
	check_eq(expect_task(DO_FORK, child)->space, copy->space);
	expect_end();
}

TEST(typed_listener_that_copies_maps_hears_what_a_child_lacks)
{
	__u64 space;

	need_part(PART_REPLAY);
	must(map_anon(0, 4, PROT_RX));
	if (madvise((void *)arena(1), pages(2), MADV_DONTFORK))
		skip("no MADV_DONTFORK");
	listen_typed(ON(COPY_MMAP) | ON(DO_FORK) | USER_IMAGES);
	wait_parked(spawn(park));

	space = expect(COPY_MMAP)->space;
	check_eq(expect_unload(CAUSE_FORK, 1, 2)->space, space);
	expect(DO_FORK);
	expect_end();
}

TEST(typed_listener_that_does_not_copy_maps_hears_each_inherited_image)
{
	pid_t child;

	must(map_anon(0, 4, PROT_RX));
	madvise((void *)arena(1), pages(2), MADV_DONTFORK);
	listen_typed(ON(DO_FORK) | USER_IMAGES);
	child = spawn(park);
	wait_parked(child);

	expect_task(DO_FORK, child);
	expect_images(CAUSE_FORK, child);
	expect_end();
	check_maps(TYPED_LISTENER, child);
}

static pid_t *grandchild;

static void park_and_fork(void)
{
	park();
	*grandchild = spawn(park);
	wait_parked(*grandchild);
	park();
}

TEST(typed_listener_that_missed_the_copy_hears_each_inherited_image)
{
	pid_t parent;

	grandchild = (void *)must(mmap(NULL, pages(1), PROT_RW, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
	parent = spawn(park_and_fork);
	wait_parked(parent);

	/* This fork has long copied the map, and is yet to look for who needs a walk. */
	LISTEN(.slot = SPARE_SLOT, .type = DO_FORK, .held_pid = parent);
	typed_call(PROBE_LISTEN, ON(DO_FORK));
	watch(0);
	must(kill(parent, SIGCONT));
	wait_for_note("held");
	typed_call(PROBE_LISTEN_FOR, ON(DO_FORK) | ON(COPY_MMAP) | USER_IMAGES);
	open_gate();
	wait_parked(parent);
	check_maps(TYPED_LISTENER, *grandchild);
}

TEST(typed_rename_by_prctl_is_cut_as_the_kernel_cuts_it)
{
	listen_typed(ON(RENAME_TASK));
	if (prctl(PR_SET_NAME, "a name that is too long"))
		skip("no PR_SET_NAME");
	check(!strcmp(expect_task(RENAME_TASK, getpid())->name, "a name that is "));
	expect_end();
}

TEST(typed_rename_by_exec_precedes_its_event)
{
	pid_t child;

	write_program("new-name", (struct program){});
	listen_typed(ON(RENAME_TASK) | ON(DO_EXECVE));
	child = trace_exec("./new-name");
	check(!strcmp(expect_task(RENAME_TASK, child)->name, "new-name"));
	expect_task(DO_EXECVE, child);
	expect_end();
}
