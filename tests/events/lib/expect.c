// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/stat.h>

#include "check.h"
#include "expect.h"
#include "part.h"
#include "system.h"

#define EVENTS_SHOWN 40

static struct probe_event history[32768];
static size_t stored, taken;
static unsigned int watched;
static pid_t group;	/* 0 for all */

static void fetch(void)
{
	const struct probe_event *event;

	while ((event = probe_read())) {
		if (event->flags & FAULT_MASK) {
			print_event("", event);
			fail("that callback found a fault: see FAULT_MASK in protocol.h");
		}
		if (group && event->caller_pgrp != group)
			continue;
		check(stored < ARRAY_SIZE(history));
		history[stored++] = *event;
	}
}

static void show_history(void)
{
	size_t first = taken > EVENTS_SHOWN / 2 ? taken - EVENTS_SHOWN / 2 : 0;

	fetch();
	comment("%zu events and notes; > marks the last that was taken:", stored);
	for (size_t i = first; i < stored && i < first + EVENTS_SHOWN; i++)
		print_event(i + 1 == taken ? "> " : "  ", &history[i]);
}

void watch(unsigned int types)
{
	group = getpgrp();
	fetch();
	stored = 0;
	taken = 0;
	watched = types;
	explain_failure = show_history;
}

void watch_whole_system(unsigned int types)
{
	watch(types);
	group = 0;
}

/* Returns the event that follows @event, the first for NULL, or NULL at the end. */
const struct probe_event *event_after(const struct probe_event *event)
{
	event = event ? event + 1 : history;
	if (event == &history[stored])
		fetch();
	return event < &history[stored] ? event : NULL;
}

const struct probe_event *peek(void)
{
	const struct probe_event *event = taken ? &history[taken - 1] : NULL;

	do
		event = event_after(event);
	while (event && !(watched & ON(event->type)));
	return event;
}

const struct probe_event *expect(unsigned int type)
{
	const struct probe_event *event = peek();

	need_event(type);
	if (event)
		taken = event - history + 1;
	if (!event || event->type != type)
		fail("expected %s, got %s", type_name(type),
		     event ? type_name(event->type) : "nothing");
	return event;
}

const struct probe_event *expect_task(unsigned int type, pid_t tid)
{
	const struct probe_event *event = expect(type);

	check_eq(event->tid, tid);
	check_eq(event->val, 0);
	return event;
}

const struct probe_event *expect_note(const char *name)
{
	const struct probe_event *event = expect(PROBE_MARK);

	if (strcmp(event->name, name))
		fail("expected the note \"%s\"", name);
	return event;
}

const struct probe_event *expect_range(unsigned int type, enum event_cause cause,
				       unsigned long start, unsigned long end)
{
	const struct probe_event *event = expect(type);

	check_eq(event->cause, cause);
	check_eq(event->start, start);
	check_eq(event->end, end);
	if (cause != CAUSE_FORK && cause != CAUSE_REPLAY)
		check_eq(event->tid, event->caller_tid);
	return event;
}

const struct probe_event *expect_load(enum event_cause cause, unsigned int page,
				      unsigned int count)
{
	return expect_range(LOAD_USER_IMAGE, cause, arena(page), arena(page + count));
}

const struct probe_event *expect_unload(enum event_cause cause, unsigned int page,
					unsigned int count)
{
	return expect_range(UNLOAD_USER_IMAGE, cause, arena(page), arena(page + count));
}

/* Takes a run of one or more user images. The events part tells of no inherited ones. */
void expect_images(enum event_cause cause, pid_t tid)
{
	if (cause == CAUSE_FORK && !has_part(PART_MORE_EVENTS))
		return;
	do
		check_eq(expect_task(LOAD_USER_IMAGE, tid)->cause, cause);
	while (peek() && peek()->type == LOAD_USER_IMAGE && peek()->cause == cause);
}

void expect_end(void)
{
	const struct probe_event *event = peek();

	if (event) {
		taken = event - history + 1;
		fail("expected nothing more, got %s", type_name(event->type));
	}
}

void check_file(const struct probe_event *event, const char *path, unsigned int file_page)
{
	struct stat file;

	must(stat(path, &file));
	check(event->flags & EVENT_FILE);
	check_eq(event->inode, file.st_ino);
	check_eq(event->offset, pages(file_page));
}

void check_anonymous(const struct probe_event *event)
{
	check(!(event->flags & EVENT_FILE));
	check_eq(event->offset, 0);
}

static const struct probe_event *find_after(const struct probe_event *event, unsigned int type,
					    unsigned int slot, pid_t tid)
{
	while ((event = event_after(event)))
		if (event->type == type && event->slot == slot && event->tid == tid)
			break;
	return event;
}

unsigned int count_events(unsigned int type, unsigned int slot, pid_t tid)
{
	const struct probe_event *event = NULL;
	unsigned int count = 0;

	need_event(type);
	while ((event = find_after(event, type, slot, tid)))
		count++;
	return count;
}

const struct probe_event *only_event(unsigned int type, unsigned int slot, pid_t tid)
{
	unsigned int count = count_events(type, slot, tid);

	if (count != 1)
		fail("expected one %s for task %d, got %u", type_name(type), tid, count);
	return find_after(NULL, type, slot, tid);
}

const struct probe_event *find_note(const char *name)
{
	const struct probe_event *event = NULL;

	while ((event = event_after(event)))
		if (event->type == PROBE_MARK && !strcmp(event->name, name))
			break;
	return event;
}

const struct probe_event *wait_for_note(const char *name)
{
	long deadline = seconds() + PATIENCE_SECONDS / 2;

	while (!find_note(name)) {
		if (seconds() > deadline)
			fail("the note \"%s\" never came", name);
		nap();
	}
	return find_note(name);
}

/* What @listener knew just before the event @until, or knows now for NULL. */
void build_model(struct model *model, enum slot listener, const struct probe_event *until)
{
	const struct probe_event *event = NULL;

	fetch();
	*model = (struct model){
		.strict = listener == MAIN_LISTENER && has_part(PART_MORE_EVENTS),
		.typed = listener >= TYPED_LISTENER,
	};
	if (!until)
		until = &history[stored];
	while ((event = event_after(event)) && event < until)
		if (heard_by(event, listener))
			check(model_apply(model, event));
}

/* @pid must have been forked, or replayed, since watch(). */
void check_maps(enum slot listener, pid_t pid)
{
	struct model model;

	build_model(&model, listener, NULL);
	check(model_matches_maps(&model, pid));
	model_clear(&model);
}
