// SPDX-License-Identifier: GPL-2.0
/* Registration, its errors, and what listeners may do to one another. */
#include "../suite.h"

#define REGISTER(slot, type)	probe_call(PROBE_REGISTER, slot, type)
#define UNREGISTER(slot, type)	probe_call(PROBE_UNREGISTER, slot, type)
#define REPLAY(slot, type)	probe_call(PROBE_REPLAY, slot, type)

static const struct probe_command spare = { .slot = SPARE_SLOT, .type = LOAD_USER_IMAGE };

static void check_every_type_heard(enum slot listener)
{
	unsigned int heard = 0, types = 0;

	for (int type = 0; type < NR_EVENT_TYPES; type++)
		types |= has_event(type) ? ON(type) : 0;
	for (const struct probe_event *event = NULL; (event = event_after(event));)
		if (heard_by(event, listener))
			heard |= ON(event->type);
	check_eq(heard, types);
}

TEST(listeners_run_in_order_of_priority)
{
	static const int priorities[] = { -5, 7, 3 };
	static const unsigned int order[] = {
		SPARE_SLOT + 1, SPARE_SLOT + 2, LOAD_USER_IMAGE, SPARE_SLOT
	};

	for (unsigned int i = 0; i < ARRAY_SIZE(priorities); i++)
		LISTEN(.slot = SPARE_SLOT + i, .type = LOAD_USER_IMAGE,
		       .priority = priorities[i]);
	watch(ALL_EVENTS);
	must(map_anon(0, 1, PROT_RX));
	for (unsigned int i = 0; i < ARRAY_SIZE(order); i++)
		check_eq(expect_load(CAUSE_MMAP, 0, 1)->slot, order[i]);
	expect_end();
}

TEST(listeners_cannot_hide_a_new_event_from_others)
{
	for (int type = DO_FORK; type < NR_EVENT_TYPES && has_event(type); type++)
		LISTEN(.slot = SPARE_SLOT + type, .type = type, .priority = 1,
		       .options = PROBE_STOP_CHAIN);
	watch(0);
	raise_every_event();
	check_every_type_heard(MAIN_LISTENER);
}

TEST(listeners_may_sleep_in_every_event)
{
	probe_attach(SLOW_LISTENER, PROBE_SLEEP);
	watch(0);
	raise_every_event();
	check_every_type_heard(SLOW_LISTENER);
}

TEST(listeners_hear_nothing_after_unregistering)
{
	probe_detach(MAIN_LISTENER);
	watch(ALL_EVENTS);
	raise_every_event();
	expect_end();

	probe_attach(MAIN_LISTENER, 0);
	raise_every_event();
	check_every_type_heard(MAIN_LISTENER);
}

/* A hook may serve two types, and must not test for the wrong one's listeners. */
TEST(listeners_to_one_type_alone_hear_it)
{
	probe_detach(MAIN_LISTENER);
	for (int type = 0; type < NR_EVENT_TYPES; type++) {
		if (!has_event(type))
			continue;
		check_eq(REGISTER(MAIN_LISTENER + type, type), 0);
		watch(ALL_EVENTS);
		raise_every_event();
		do
			expect(type);
		while (peek());
		check_eq(UNREGISTER(MAIN_LISTENER + type, type), 0);
	}
}

TEST(listeners_keep_hearing_when_another_leaves)
{
	probe_listen(spare);
	check_eq(UNREGISTER(LOAD_USER_IMAGE, LOAD_USER_IMAGE), 0);
	watch(ALL_EVENTS);
	must(map_anon(0, 1, PROT_RX));
	check_eq(expect_load(CAUSE_MMAP, 0, 1)->slot, SPARE_SLOT);
	expect_end();
}

static const struct probe_event *expect_plain(const char *name, __u64 value)
{
	const struct probe_event *event;

	while (peek() && strcmp(peek()->name, name))
		expect(PROBE_MARK);
	event = expect_note(name);
	check_eq(event->val, value);
	return event;
}

TEST(listeners_that_know_only_the_arguments_work)
{
	struct code_section sections[8];
	unsigned int count = read_code_sections(BARE_MODULE, sections, ARRAY_SIZE(sections));
	pid_t child;

	write_program("program", (struct program){});
	check_eq(load_module(PLAIN_MODULE, ""), 0);
	watch(NOTES);
	must(map_anon(8, 1, PROT_RX));
	child = trace_exec("./program");
	check_eq(load_module(BARE_MODULE, ""), 0);

	expect_plain("plain image task", getpid());
	expect_plain("plain image", arena(8));
	expect_plain("plain fork", child);
	expect_plain("plain exec", child);
	expect_plain("plain image task", child);
	for (unsigned int i = 0; i < count; i++)
		expect_plain(BARE_MODULE, sections[i].index);
	expect_end();
}

TEST(error_for_a_bad_type)
{
	static const int types[] = { -1, NR_EVENT_TYPES, 1 << 30 };

	probe_setup(spare);
	for (unsigned int i = 0; i < ARRAY_SIZE(types); i++) {
		check_eq(REGISTER(SPARE_SLOT, types[i]), -EINVAL);
		check_eq(UNREGISTER(DO_FORK, types[i]), -EINVAL);
		check(!has_part(PART_REPLAY) || REPLAY(DO_FORK, types[i]) == -EINVAL);
	}
}

TEST(error_for_a_null_block_or_callback)
{
	probe_setup((struct probe_command){ .slot = SPARE_SLOT, .options = PROBE_NO_CALLBACK });
	for (int type = 0; type < NR_EVENT_TYPES; type++) {
		check_eq(REGISTER(PROBE_NO_SLOT, type), -EINVAL);
		check_eq(REGISTER(SPARE_SLOT, type), -EINVAL);
		check(UNREGISTER(PROBE_NO_SLOT, type) < 0);
		check(!has_part(PART_REPLAY) || REPLAY(PROBE_NO_SLOT, type) < 0);
	}
}

TEST(error_for_a_block_that_is_on_any_chain)
{
	probe_listen(spare);
	for (int type = 0; type < NR_EVENT_TYPES; type++)
		check(!has_event(type) || REGISTER(SPARE_SLOT, type) == -EEXIST);
	watch(0);
	must(map_anon(0, 1, PROT_RX));
	only_event(LOAD_USER_IMAGE, SPARE_SLOT, getpid());
}

TEST(error_for_a_block_that_is_not_on_that_chain)
{
	probe_listen(spare);
	check_eq(UNREGISTER(SPARE_SLOT, DO_FORK), -ENOENT);
	check(!has_part(PART_REPLAY) || REPLAY(SPARE_SLOT, DO_FORK) == -ENOENT);
	check_eq(UNREGISTER(SPARE_SLOT, LOAD_USER_IMAGE), 0);
	check_eq(UNREGISTER(SPARE_SLOT, LOAD_USER_IMAGE), -ENOENT);
	check(!has_part(PART_REPLAY) || REPLAY(SPARE_SLOT, LOAD_USER_IMAGE) == -ENOENT);
}

TEST(error_for_a_type_that_has_no_replay)
{
	watch(ALL_EVENTS);
	for (int type = 0; type < NR_EVENT_TYPES; type++)
		if (type != DO_FORK && type != LOAD_KERNEL_IMAGE && type != LOAD_USER_IMAGE)
			check_eq(REPLAY(MAIN_LISTENER + type, type), -EINVAL);
	expect_end();
}

static void expect_refusals(void)
{
	check_eq(expect_note("register")->val, -EDEADLK);
	check_eq(expect_note("unregister")->val, -EDEADLK);
	check_eq(expect_note("replay")->val, has_part(PART_REPLAY) ? -EDEADLK : -EOPNOTSUPP);
}

TEST(error_for_a_call_from_a_callback)
{
	LISTEN(.slot = SPARE_SLOT, .type = LOAD_USER_IMAGE, .options = PROBE_REENTER);
	LISTEN(.slot = SPARE_SLOT + 1, .type = LOAD_KERNEL_IMAGE, .options = PROBE_REENTER);
	watch(NOTES);
	must(map_anon(0, 1, PROT_RX));
	expect_refusals();
	expect_end();
	if (!has_part(PART_REPLAY))
		return;
	check_eq(REPLAY(SPARE_SLOT + 1, LOAD_KERNEL_IMAGE), 0);
	expect_refusals();
}

static void park_and_map_code(void)
{
	park();
	must(map_anon(0, 1, PROT_RX));
}

TEST(info_is_null_outside_a_callback)
{
	pid_t child = hold_callback(LOAD_USER_IMAGE, park_and_map_code);

	must(map_anon(0, 1, PROT_RX));
	check_eq(probe_call(PROBE_HAS_INFO, 0, 0), -ENODATA);
	open_gate();
	reap(child);
}

static void check_no_info(void)
{
	check_eq(probe_call(PROBE_HAS_INFO, 0, 0), -ENODATA);
}

TEST(info_is_not_inherited_by_a_child)
{
	reap(spawn(check_no_info));
}

static enum event_type held_type;

static void unregister_held_listener(void)
{
	check_eq(UNREGISTER(SPARE_SLOT, held_type), 0);
	note("unregistered");
}

static void register_another(void)
{
	LISTEN(.slot = SPARE_SLOT + 1, .type = held_type);
}

/*
 * Holds one task in a callback, so that a second is stuck unregistering and a
 * third may be stuck behind it, and runs @meanwhile.
 */
static void with_registration_pending(enum event_type type, void (*action)(void),
				      void (*meanwhile)(void))
{
	pid_t held = hold_callback(type, action), leaving, joining;

	held_type = type;
	leaving = spawn(unregister_held_listener);
	wait_asleep(leaving);
	joining = spawn(register_another);
	wait_asleep(joining);
	meanwhile();

	check(!find_note("unregistered"));
	open_gate();
	reap(held);
	reap(leaving);
	reap(joining);
	check(wait_for_note("released") < wait_for_note("unregistered"));
}

TEST(unregister_waits_for_a_running_callback)
{
	with_registration_pending(LOAD_USER_IMAGE, park_and_map_code, give_it_time);
}

static void unlisten_and_note(void)
{
	typed_call(PROBE_UNLISTEN, 0);
	note("unregistered");
}

TEST(unregister_of_a_typed_listener_waits_for_a_running_callback)
{
	pid_t held, leaving;

	typed_call(PROBE_LISTEN, ON(DO_EXECVE));
	held = hold_callback(LOAD_USER_IMAGE, park_and_map_code);
	leaving = spawn(unlisten_and_note);
	wait_for_state(leaving, "DZ");
	give_it_time();
	open_gate();
	reap(held);
	reap(leaving);
	check(wait_for_note("released") < wait_for_note("unregistered"));
}

static void check_events_still_flow(void)
{
	raise_every_event();
	check_every_type_heard(MAIN_LISTENER);
}

TEST(raising_never_waits_for_a_registration)
{
	with_registration_pending(LOAD_USER_IMAGE, park_and_map_code, check_events_still_flow);
}

/* With one rwsem for all the chains, this is the deadlock that OProfile can meet. */
TEST(raising_never_waits_for_a_registration_behind_an_exiting_task)
{
	with_registration_pending(EXIT_TASK, park, check_events_still_flow);
}
