// SPDX-License-Identifier: GPL-2.0
/*
 * A recording as Trace Event JSON. Viewers sort the events, so each lifetime is
 * written whole when it ends. printf() would cost more than reading does.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../lib/escape.h"
#include "../lib/util.h"
#include "../sources/recording.h"
#include "export.h"

/* The kernel's images need a process. This id is above any real one. */
#define KERNEL_PID	4194304

/* More than so many images that go at once are not told apart, if they were inherited. */
#define INHERITED_MAX	16

#define ADD(at, text)	((char *)mempcpy(at, text, sizeof(text) - 1))

/* A task's or an address space's stretch of the timeline. */
struct life {
	__u64 since;
	__u32 pid, tid;		/* as shown */
	struct images own;	/* what an address space has loaded, if it began as a copy */
};

/* Viewers take one id for one task, so a later holder of @entry.key is shown by another. */
struct later_holder {
	struct entry entry;
	__u32 shown;
};

enum id_state { ID_UNUSED, ID_LIVE, ID_ENDED };

struct timeline {
	struct draft *draft;
	struct model *model;
	__u64 now;
	__u64 spans;
	bool begun;
	struct life kernel;

	__u8 *id_states;	/* two bits for each id below KERNEL_PID */
	struct table later_holders;
	__u32 last_shown;

	/* Labels as JSON. Files come and go, so this holds the few that were used last. */
	struct {
		struct file *file;
		char *json;
		size_t length;
	} labels[1021];
};

static char *add_decimal(char *at, __u64 number)
{
	char digits[20], *first = digits + sizeof(digits);

	for (; number >= 100; number /= 100) {
		*--first = '0' + number % 100 % 10;
		*--first = '0' + number % 100 / 10;
	}
	*--first = '0' + number % 10;
	if (number >= 10)
		*--first = '0' + number / 10;
	return mempcpy(at, first, digits + sizeof(digits) - first);
}

static char *add_hex(char *at, __u64 number)
{
	at = ADD(at, "0x");
	for (int shift = (63 - __builtin_clzll(number | 1)) & ~3; shift >= 0; shift -= 4)
		*at++ = "0123456789abcdef"[number >> shift & 15];
	return at;
}

static char *add_microseconds(char *at, __u64 nanoseconds)
{
	unsigned int rest = nanoseconds % 1000;

	at = add_decimal(at, nanoseconds / 1000);
	*at++ = '.';
	*at++ = '0' + rest / 100;
	*at++ = '0' + rest / 10 % 10;
	*at++ = '0' + rest % 10;
	return at;
}

static char *add_string(char *at, const char *text)
{
	char *json;

	if (is_plain_text(text) && !strpbrk(text, "\"\\"))
		return ADD(stpcpy(ADD(at, "\""), text), "\"");
	json = json_string(text);
	at = stpcpy(at, json);
	free(json);
	return at;
}

static void forget_label(struct timeline *timeline, size_t slot)
{
	if (timeline->labels[slot].file)
		file_release(timeline->labels[slot].file);
	free(timeline->labels[slot].json);
}

/* Viewers give each name a track and a colour, so all anonymous code has one. */
static char *add_label(char *at, struct timeline *timeline, struct file *file)
{
	size_t slot = (size_t)file % ARRAY_SIZE(timeline->labels);

	if (file->kind == FILE_ANONYMOUS)
		return ADD(at, "\"[anon]\"");
	if (timeline->labels[slot].file != file) {
		forget_label(timeline, slot);
		timeline->labels[slot].file = file_hold(file);
		timeline->labels[slot].json = json_string(file->label);
		timeline->labels[slot].length = strlen(timeline->labels[slot].json);
	}
	return mempcpy(at, timeline->labels[slot].json, timeline->labels[slot].length);
}

static char *begin_event(struct timeline *timeline, char phase, __u32 pid, __u32 tid, __u64 time)
{
	char *at = draft_room(timeline->draft);

	if (timeline->begun)
		*at++ = ',';
	timeline->begun = true;
	at = ADD(at, "\n{\"ph\":\"");
	*at++ = phase;
	at = add_decimal(ADD(at, "\",\"pid\":"), pid);
	at = add_decimal(ADD(at, ",\"tid\":"), tid);
	return add_microseconds(ADD(at, ",\"ts\":"), time);
}

static void end_event(struct timeline *timeline, char *at)
{
	draft_advance(timeline->draft, ADD(at, "}"));
}

static void put_name(struct timeline *timeline, const char *what, __u32 pid, __u32 tid,
		     const char *name)
{
	char *at = stpcpy(ADD(begin_event(timeline, 'M', pid, tid, 0), ",\"name\":\""), what);

	end_event(timeline, ADD(add_string(ADD(at, "\",\"args\":{\"name\":"), name), "}"));
}

/* One end of a span. These may overlap, unlike a thread's slices. No file: inherited code. */
static char *begin_edge(struct timeline *timeline, char phase, __u32 pid, __u64 time,
			struct file *file)
{
	char *at = begin_event(timeline, phase, pid, pid, time);

	at = add_hex(ADD(at, ",\"cat\":\"image\",\"id2\":{\"local\":\""), timeline->spans);
	at = ADD(at, "\"},\"name\":");
	return file ? add_label(at, timeline, file) : ADD(at, "\"[inherited code]\"");
}

/* @image may be NULL, as for begin_edge(). */
static void put_span(struct timeline *timeline, const struct life *life, const struct image *image)
{
	struct file *file = image ? image->file : NULL;
	__u64 since = image && image->time > life->since ? image->time : life->since;
	char *at;

	timeline->spans++;
	at = begin_edge(timeline, 'b', life->pid, since, file);
	if (image) {
		at = add_hex(ADD(at, ",\"args\":{\"detail\":\""), image->start);
		at = add_hex(ADD(at, "-"), image->end);
		at = ADD(add_hex(ADD(at, " +"), image->offset), "\"}");
	}
	end_event(timeline, at);
	end_event(timeline, begin_edge(timeline, 'e', life->pid, timeline->now, file));
}

/* Ends the lifetime of what lies in the range. */
static void end_images(struct timeline *timeline, const struct life *life,
		       const struct images *images, __u64 start, __u64 end)
{
	for (const struct image *image = images_next(images, start); image && image->start < end;
	     image = images_next(images, image->end)) {
		struct image piece = *image;

		if (piece.start < start) {
			piece.offset += start - piece.start;
			piece.start = start;
		}
		if (piece.end > end)
			piece.end = end;
		put_span(timeline, life, &piece);
	}
}

static __u32 shown_id(const struct timeline *timeline, __u32 id)
{
	const struct later_holder *holder = table_find(&timeline->later_holders, id);

	return holder ? holder->shown : id;
}

static void renumber(struct timeline *timeline, __u32 id)
{
	struct later_holder *holder = table_find(&timeline->later_holders, id);

	if (!holder) {
		holder = zalloc(sizeof(*holder));
		table_add(&timeline->later_holders, &holder->entry, id);
	}
	holder->shown = ++timeline->last_shown;
}

/* The model forgets tasks, on a loss and soon after their end. A replay lists live ones again. */
static void follow_id(struct timeline *timeline, const struct record *record)
{
	__u8 *byte = &timeline->id_states[record->tid % KERNEL_PID / 4];
	int shift = record->tid % 4 * 2;
	enum id_state state = *byte >> shift & 3;

	if (record->type == RECORD_FORK &&
	    (state == ID_ENDED || (state == ID_LIVE && !record_is_replay(record))))
		renumber(timeline, record->tid);
	state = record->type == RECORD_EXIT_TASK ? ID_ENDED : ID_LIVE;
	*byte = (*byte & ~(3 << shift)) | state << shift;
}

static struct life *begin_life(const struct timeline *timeline, __u32 pid)
{
	struct life *life = zalloc(sizeof(*life));

	life->since = timeline->now;
	life->pid = shown_id(timeline, pid);
	return life;
}

/* What a child has inherited is one span, or each fork would cost as much as its parent's map. */
static void space_ending(void *context, struct space *space)
{
	struct life *life = space->user;

	if (!life)
		return;
	if (space->copied)
		put_span(context, life, NULL);
	end_images(context, life, space->copied ? &life->own : &space->images, 0, ~0ULL);
	images_clear(&life->own);
	free(life);
}

/* One for each name of a thread. Alone, a name like "Screenshot" means something to viewers. */
static void end_slice(struct timeline *timeline, const struct task *task)
{
	struct life *life = task ? task->user : NULL;
	char name[sizeof("thread ") + TASK_NAME_SIZE], *at;

	if (!life || task->exit_number)
		return;
	memcpy(ADD(name, "thread "), task->name, TASK_NAME_SIZE);
	at = begin_event(timeline, 'X', life->pid, life->tid, life->since);
	at = add_microseconds(ADD(at, ",\"dur\":"), timeline->now - life->since);
	end_event(timeline, add_string(ADD(at, ",\"cat\":\"thread\",\"name\":"), name));
	life->since = timeline->now;
}

static void task_ending(void *context, struct task *task)
{
	const struct life *life = task->user;
	char name[TASK_NAME_SIZE + sizeof(" (id 4294967295)")];

	end_slice(context, task);
	snprintf(name, sizeof(name), life->tid == task->tid ? "%s" : "%s (id %u)", task->name,
		 task->tid);
	put_name(context, "thread_name", life->pid, life->tid, name);
	if (task->pid == task->tid)
		put_name(context, "process_name", life->pid, life->tid, name);
	free(task->user);
}

static void put_sample(struct timeline *timeline, const struct record *sample)
{
	const struct task *task = model_sampled_task(timeline->model, sample);
	const struct image *image = model_image(timeline->model, task, sample->start,
						sample->flags & RECORD_IN_KERNEL);
	__u32 pid = sample->pid == ID_RELEASED ? KERNEL_PID : shown_id(timeline, sample->pid);
	__u32 tid = sample->tid == ID_RELEASED ? pid : shown_id(timeline, sample->tid);
	char *at = begin_event(timeline, 'i', pid, tid, sample->time);

	at = ADD(at, ",\"cat\":\"sample\",\"name\":");
	end_event(timeline, image ? add_label(at, timeline, image->file) :
				    ADD(at, "\"[unattributed]\""));
}

static void put_loss(struct timeline *timeline, const struct record *record)
{
	char *at = begin_event(timeline, 'i', KERNEL_PID, KERNEL_PID, record->time);

	at = add_decimal(ADD(at, ",\"s\":\"g\",\"cat\":\"loss\",\"name\":\""), record->value);
	end_event(timeline, stpcpy(at, record->type == RECORD_LOST ? " records lost\"" :
								     " samples lost\""));
}

static void end_kernel_code(struct timeline *timeline, __u64 start, __u64 end)
{
	end_images(timeline, &timeline->kernel, &timeline->model->kernel, start, end);
}

static bool renames(const struct record *record, const struct task *task)
{
	return task && record->name && strncmp(task->name, record->name, TASK_NAME_SIZE - 1);
}

static bool has_many(const struct images *images, __u64 start, __u64 end)
{
	for (int i = 0; i <= INHERITED_MAX; i++) {
		const struct image *image = start < end ? images_overlap(images, start, end) : NULL;

		if (!image)
			return false;
		start = image->end;
	}
	return true;
}

static void end_user_code(struct timeline *timeline, const struct space *space, __u64 start,
			  __u64 end)
{
	struct life *life = space->user;
	bool own_only = space->copied && has_many(&space->images, start, end);

	end_images(timeline, life, own_only ? &life->own : &space->images, start, end);
	images_remove(&life->own, start, end);
}

static void end_what_it_replaces(struct timeline *timeline, const struct record *record)
{
	if (record_is(record, RECORDS_OF_USER_CODE)) {
		const struct space *space = model_space(timeline->model, record->space);

		if (space && space->user)
			end_user_code(timeline, space, record->start, record->end);
	} else if (record_is(record, RECORDS_OF_KERNEL_CODE)) {
		end_kernel_code(timeline, record->start, record->end);
	} else if (record_is(record, RECORDS_OF_TASKS)) {
		const struct task *task = model_task(timeline->model, record->tid);

		if (record->type == RECORD_EXIT_TASK || renames(record, task))
			end_slice(timeline, task);
	} else if (record->type == RECORD_LOST || record->type == RECORD_SAMPLES_LOST) {
		put_loss(timeline, record);
		if (record->type == RECORD_LOST && loss_hits(record, RECORDS_OF_KERNEL_CODE))
			end_kernel_code(timeline, 0, ~0ULL);
	}
}

/* An address space is shown in the first process that has it. */
static void begin_what_it_brings(struct timeline *timeline, const struct record *record)
{
	if (record_is(record, RECORDS_OF_TASKS)) {
		struct task *task = model_task(timeline->model, record->tid);

		follow_id(timeline, record);
		if (task && !task->user)
			task->user = begin_life(timeline, task->pid);
		if (task) {
			struct life *life = task->user;

			life->pid = shown_id(timeline, task->pid);
			life->tid = shown_id(timeline, task->tid);
		}
	}
	if (record->type == RECORD_FORK || record->type == RECORD_LOAD_USER) {
		struct space *space = model_space(timeline->model, record->space);

		if (space && !space->user)
			space->user = begin_life(timeline, record->pid);
		if (space && space->copied && record->type == RECORD_LOAD_USER) {
			const struct image *image = images_find(&space->images, record->start);
			struct life *life = space->user;

			if (image)
				images_add(&life->own, image);
		}
	}
}

static void take_record(void *context, const struct record *record)
{
	struct timeline *timeline = context;

	timeline->now = record->time;
	if (record->type == RECORD_SAMPLE) {
		put_sample(timeline, record);
		return;
	}
	end_what_it_replaces(timeline, record);
	model_update(timeline->model, record);
	begin_what_it_brings(timeline, record);
}

bool export_timeline(struct export *export)
{
	static const char head[] = "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[";
	static const char tail[] = "\n]}\n";
	struct model *model = &export->model;
	struct timeline timeline = {
		.draft = &export->draft,
		.model = model,
		.kernel.pid = KERNEL_PID,
		.id_states = zalloc(KERNEL_PID / 4),
		.last_shown = KERNEL_PID,
	};
	bool good;

	model->task_ending = task_ending;
	model->space_ending = space_ending;
	model->context = &timeline;
	draft_write(timeline.draft, head, sizeof(head) - 1);
	put_name(&timeline, "process_name", KERNEL_PID, KERNEL_PID, "kernel");
	put_name(&timeline, "thread_name", KERNEL_PID, KERNEL_PID, "kernel");
	good = recording_read(export->recording, take_record, &timeline);

	/* As for a loss of everything: whatever is still there ends with the recording. */
	end_kernel_code(&timeline, 0, ~0ULL);
	model_update(model, &(struct record){ .type = RECORD_LOST, .time = timeline.now });
	model->task_ending = NULL;
	model->space_ending = NULL;
	draft_write(timeline.draft, tail, sizeof(tail) - 1);
	if (good)
		draft_publish(timeline.draft);

	for (size_t slot = 0; slot < ARRAY_SIZE(timeline.labels); slot++)
		forget_label(&timeline, slot);
	table_clear(&timeline.later_holders, free);
	free(timeline.id_states);
	return good;
}
