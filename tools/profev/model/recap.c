// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's own replay would not do for this: it takes time, during which
 * samples come, and it knows no JIT's names.
 */
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "../lib/util.h"
#include "recap.h"

/* The kernel's numbers never get this far, so none is taken for one of ours. */
#define FIRST_NUMBER	(1ULL << 62)

/* A task that has exited may still be sampled, while it gives back its memory. */
#define AFTERLIFE	NSEC_PER_SEC

struct named_space {
	struct entry entry;
	struct images names;
	__u64 unmapped_at;
};

struct early_name {
	struct early_name *next;
	struct record record;
	char text[];
};

static struct named_space *get_named_space(struct recap *recap, __u64 id)
{
	struct named_space *space = table_find(&recap->named_spaces, id);

	if (!space) {
		space = zalloc(sizeof(*space));
		table_add(&recap->named_spaces, &space->entry, id);
	}
	return space;
}

static void free_named_space(void *entry)
{
	images_clear(&((struct named_space *)entry)->names);
	free(entry);
}

static void end_named_space(struct recap *recap, __u64 id)
{
	struct entry *space = table_find(&recap->named_spaces, id);

	if (!space)
		return;
	table_remove(&recap->named_spaces, space);
	free_named_space(space);
}

static void settle(struct recap *recap, const struct record *name)
{
	const struct space *mapped = model_space(recap->model, name->space);
	const struct image *code = mapped ? images_find(&mapped->images, name->start) : NULL;
	struct image image = { .start = name->start, .end = name->end };
	struct named_space *space;
	const struct image *moved;

	if (!mapped)
		return;
	space = get_named_space(recap, name->space);

	/* It was read late, and its memory may have gone since. */
	if (name->value < space->unmapped_at && (!code || code->time > name->value))
		return;
	moved = name->name ? NULL : images_find(&space->names, name->file);
	if (!name->name && !moved) {
		images_remove(&space->names, image.start, image.end);
		return;
	}
	image.file = moved ? file_hold(moved->file) : file_intern(&recap->functions, name);
	images_add(&space->names, &image);
	file_release(image.file);
}

static void settle_until(struct recap *recap, __u64 time)
{
	struct early_name *name;

	while ((name = recap->early) && name->record.value <= time) {
		settle(recap, &name->record);
		recap->early = name->next;
		free(name);
	}
}

static void queue_name(struct recap *recap, const struct record *record)
{
	size_t size = strlen(or_empty(record->name)) + 1;
	struct early_name *name = zalloc(sizeof(*name) + size);

	name->record = *record;
	if (record->name)
		name->record.name = copy_text(name->text, record->name, size);
	*(recap->early ? recap->early_end : &recap->early) = name;
	recap->early_end = &name->next;
}

/* Names end as they do for jit_names_update(). */
static void follow_names(struct recap *recap, const struct record *record)
{
	struct named_space *space;

	switch (record->type) {
	case RECORD_JIT_NAME:
		queue_name(recap, record);
		break;
	case RECORD_EXEC:
	case RECORD_EXIT_SPACE:
		end_named_space(recap, record->space);
		break;
	case RECORD_COPY_SPACE:
		end_named_space(recap, record->space);
		space = table_find(&recap->named_spaces, record->value);
		if (space)
			images_copy(&get_named_space(recap, record->space)->names, &space->names);
		break;
	case RECORD_UNLOAD_USER:
		space = table_find(&recap->named_spaces, record->space);
		if (space && record->cause != PROFEV_CAUSE_MPROTECT) {
			images_remove(&space->names, record->start, record->end);
			space->unmapped_at = record->time;
		}
		break;
	}
}

/* The kernel describes a file once, and that may have been in an earlier recording. */
static void follow_files(struct recap *recap, const struct record *record)
{
	__u8 *told = &recap->told_files[record->file % FILE_NUMBERS / 8];
	const struct record *described;
	__u8 bit = 1 << record->file % 8;

	if (record->type != RECORD_FILE && !(*told & bit)) {
		described = model_file_record(recap->model, record->file);
		if (!described)
			return;
		recap->put(recap->context, &(struct record){
			.time = record->time, .type = RECORD_FILE, .file = record->file,
			.flags = described->flags, .name = described->name,
			.identity = described->identity,
		});
	}
	*told |= bit;
}

void recap_update(struct recap *recap, const struct record *record)
{
	settle_until(recap, record->time);
	if (record->type == RECORD_SAMPLE)
		return;
	if (record->file && record->type != RECORD_JIT_NAME)
		follow_files(recap, record);
	follow_names(recap, record);
}

struct telling {
	struct recap *recap;
	__u64 time;
	struct table numbers;	/* by the address of the file */
	__u64 last_number;
};

struct number {
	struct entry entry;
	__u64 number;
};

static void put(const struct telling *telling, struct record record)
{
	record.time = telling->time;
	if (record.type < RECORD_SAMPLE)
		record.cause = PROFEV_CAUSE_REPLAY;
	telling->recap->put(telling->recap->context, &record);
}

static __u64 number_of(struct telling *telling, const struct file *file)
{
	struct number *known = table_find(&telling->numbers, (uintptr_t)file);
	struct record record = file_describe(file);

	if (!known) {
		known = zalloc(sizeof(*known));
		table_add(&telling->numbers, &known->entry, (uintptr_t)file);
	}
	if (telling->last_number - known->number >= FILE_NUMBERS) {
		known->number = ++telling->last_number;
		record.file = known->number;
		put(telling, record);
	}
	return known->number;
}

/* @like has what the records share. */
static void tell_images(struct telling *telling, const struct images *images, struct record like)
{
	const struct image *image = NULL;

	while ((image = images_next(images, image ? image->end : 0))) {
		const struct file *file = image->file;
		struct record load = like;

		load.start = image->start;
		load.end = image->end;
		if (file->kind == FILE_MAPPED)
			load.file = number_of(telling, file);
		else if (file->kind != FILE_ANONYMOUS)
			load.name = file->name;
		if (file->kind != FILE_JIT_FUNCTION)
			load.offset = image->offset;
		if (file->kind == FILE_KERNEL || file->kind == FILE_MODULE) {
			load.type = RECORD_LOAD_KERNEL;
			load.section = file->section;
			load.flags = file->flags;
			load.identity = &file->identity;
		}
		put(telling, load);
	}
}

static void tell_task(void *context, void *entry)
{
	struct telling *telling = context;
	const struct task *task = entry;
	struct space *space = model_space(telling->recap->model, task->space);
	__u32 from = task->pid == task->tid ? task->parent : task->pid;
	struct record ids = { .pid = task->pid, .tid = task->tid, .space = task->space };
	struct record fork = ids;

	if (task->exit_number && telling->time - task->exit_time > AFTERLIFE)
		return;
	fork.type = task->tid ? RECORD_FORK : RECORD_RENAME;
	fork.name = task->name;
	fork.from_pid = from;
	fork.from_tid = from;
	fork.value = task->pid == task->tid ? 0 : CLONE_THREAD | CLONE_VM;
	put(telling, fork);
	if (task->exit_number) {
		ids.type = RECORD_EXIT_TASK;
		put(telling, ids);
	}
	if (space) {
		space->pid = task->pid;
		space->unused_for = 0;
	}
}

static void tell_space(void *context, void *entry)
{
	struct telling *telling = context;
	struct space *space = entry;
	__u64 id = space->entry.key;
	const struct named_space *named = table_find(&telling->recap->named_spaces, id);
	struct record like = {
		.type = RECORD_LOAD_USER,
		.pid = space->pid,
		.tid = space->pid,
		.space = id,
	};

	/* One that a cgroup's task had only borrowed has no end. A child's soon has its task. */
	if (space->unused_for++ > 1) {
		like.type = RECORD_EXIT_SPACE;
		model_update(telling->recap->model, &like);
		return;
	}
	tell_images(telling, &space->images, like);
	like.type = RECORD_JIT_NAME;
	like.offset = telling->time;
	like.value = telling->time;
	if (named)
		tell_images(telling, &named->names, like);
}

/* A loss can have taken the end of its space. */
static void drop_if_spaceless(void *context, void *entry)
{
	struct recap *recap = context;
	__u64 id = ((struct entry *)entry)->key;

	if (!model_space(recap->model, id))
		end_named_space(recap, id);
}

void recap_tell(struct recap *recap, const struct record *origin)
{
	struct telling telling = { recap, origin->time, .last_number = FIRST_NUMBER };
	struct model *model = recap->model;

	memset(recap->told_files, 0, sizeof(recap->told_files));
	settle_until(recap, origin->time);
	table_for_each(&recap->named_spaces, drop_if_spaceless, recap);

	put(&telling, *origin);
	put(&telling, (struct record){ .type = RECORD_REPLAY_BEGIN });
	tell_images(&telling, &model->kernel, (struct record){ .type = RECORD_LOAD_TEXT });
	for (int i = 0; i < LOSS_BITS; i++)
		table_for_each(&model->tasks[i], tell_task, &telling);
	for (int i = 0; i < LOSS_BITS; i++)
		table_for_each(&model->spaces[i], tell_space, &telling);
	for (const struct early_name *name = recap->early; name; name = name->next)
		put(&telling, name->record);
	put(&telling, (struct record){ .type = RECORD_REPLAY_END });
	table_clear(&telling.numbers, free);
}

void recap_free(struct recap *recap)
{
	settle_until(recap, ~0ULL);
	table_clear(&recap->named_spaces, free_named_space);
	files_free(&recap->functions);
}
