// SPDX-License-Identifier: GPL-2.0
/* Rebuilds the tasks and their executable memory from records alone. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../lib/util.h"
#include "model.h"

/* A RECORD_FILE, kept for the records that use its number. */
struct numbered_file {
	struct entry entry;
	struct file *file;
	struct record record;
	char name[];
};

struct task *model_task(const struct model *model, __u32 tid)
{
	return table_find(&model->tasks[tid % LOSS_BITS], tid);
}

struct space *model_space(const struct model *model, __u64 id)
{
	return table_find(&model->spaces[id % LOSS_BITS], id);
}

static const struct numbered_file *find_numbered_file(const struct model *model, __u64 number)
{
	const struct numbered_file *slot = table_find(&model->file_numbers, number % FILE_NUMBERS);

	return slot && slot->record.file == number ? slot : NULL;
}

struct file *model_file(const struct model *model, __u64 number)
{
	const struct numbered_file *numbered = find_numbered_file(model, number);

	return numbered ? numbered->file : NULL;
}

const struct record *model_file_record(const struct model *model, __u64 number)
{
	const struct numbered_file *numbered = find_numbered_file(model, number);

	return numbered ? &numbered->record : NULL;
}

static void drop_task(void *context, void *entry)
{
	struct model *model = context;
	struct task *task = entry;

	if (!task)
		return;
	if (model->task_ending)
		model->task_ending(model->context, task);
	table_remove(&model->tasks[task->tid % LOSS_BITS], entry);
	free(entry);
}

static void drop_space(void *context, void *entry)
{
	struct model *model = context;
	struct space *space = entry;

	if (!space)
		return;
	if (model->space_ending)
		model->space_ending(model->context, space);
	table_remove(&model->spaces[space->entry.key % LOSS_BITS], entry);
	images_clear(&space->images);
	free(space);
}

static struct task *get_task(struct model *model, const struct record *record)
{
	struct task *task = model_task(model, record->tid);

	if (!task) {
		task = zalloc(sizeof(*task));
		task->tid = record->tid;
		table_add(&model->tasks[task->tid % LOSS_BITS], &task->entry, record->tid);
	}
	task->pid = record->pid;
	return task;
}

static struct space *get_space(struct model *model, __u64 id)
{
	struct space *space = model_space(model, id);

	if (!space) {
		space = zalloc(sizeof(*space));
		table_add(&model->spaces[id % LOSS_BITS], &space->entry, id);
	}
	return space;
}

static void set_name(struct task *task, const char *name)
{
	snprintf(task->name, sizeof(task->name), "%.*s", TASK_NAME_SIZE - 1, or_empty(name));
}

static struct task *start_task(struct model *model, const struct record *record, const char *name)
{
	struct task *task = get_task(model, record);

	if (record->flags & RECORD_NEW_SPACE)
		drop_space(model, model_space(model, record->space));
	task->space = record->space;
	task->exit_number = 0;
	set_name(task, name);
	return task;
}

static void take_fork(struct model *model, const struct record *record)
{
	struct task *old = model_task(model, record->tid);

	if (old && (old->exit_number || !record_is_replay(record)))
		drop_task(model, old);
	start_task(model, record, record->name)->parent = record->from_pid;
}

static void take_exec(struct model *model, const struct record *record)
{
	struct task *before = model_task(model, record->from_tid);
	struct task *leader = model_task(model, record->tid);
	struct record exec = *record;
	struct task named = {};

	/* The new name has come already, under the new id; a failure may have set none. */
	set_name(&named, record->name ? record->name : leader ? leader->name : NULL);
	if (!exec.space && before)
		exec.space = before->space;
	if (before != leader) {
		drop_task(model, before);
		drop_task(model, leader);
	}
	start_task(model, &exec, named.name);
}

static void take_exit(struct model *model, const struct record *record)
{
	__u64 number = ++model->exits;
	__u32 *slot = &model->exited[number % RECENT_EXITS];
	struct task *task = model_task(model, *slot);

	/* The id in the slot may have gone to another task since. */
	if (task && task->exit_number && task->exit_number + RECENT_EXITS == number)
		drop_task(model, task);

	*slot = record->tid;
	task = model_task(model, record->tid);
	if (task) {
		task->exit_number = number;
		task->exit_time = record->time;
		task->space = 0;
	}
}

static void take_copy(struct model *model, const struct record *record)
{
	const struct space *parent;
	struct space *child;

	drop_space(model, model_space(model, record->space));
	parent = model_space(model, record->value);
	if (!parent)
		return;
	child = get_space(model, record->space);
	images_copy(&child->images, &parent->images);
	child->copied = true;
}

static void free_numbered_file(void *entry)
{
	struct numbered_file *numbered = entry;

	file_release(numbered->file);
	free(numbered);
}

static void take_file(struct model *model, const struct record *record)
{
	struct entry *old = table_find(&model->file_numbers, record->file % FILE_NUMBERS);
	const char *name = or_empty(record->name);
	struct numbered_file *numbered;

	if (!record->file)
		return;
	numbered = zalloc(sizeof(*numbered) + strlen(name) + 1);
	numbered->file = file_intern(&model->files, record);
	numbered->record = file_describe(numbered->file);
	numbered->record.file = record->file;
	numbered->record.flags = record->flags;
	numbered->record.name = copy_text(numbered->name, name, strlen(name) + 1);

	if (old) {
		table_remove(&model->file_numbers, old);
		free_numbered_file(old);
	}
	table_add(&model->file_numbers, &numbered->entry, record->file % FILE_NUMBERS);
}

static void take_load(struct model *model, struct images *images, const struct record *record)
{
	struct image image = {
		.start = record->start,
		.end = record->end,
		.offset = record->offset,
		.time = record->time,
		.file = model_file(model, record->file),
	};

	if (image.file) {
		images_add(images, &image);
	} else if (record->file) {
		/* We were never told of that file, but what was there has gone. */
		images_remove(images, image.start, image.end);
	} else {
		image.file = file_intern(&model->files, record);
		images_add(images, &image);
		file_release(image.file);
	}
}

/* The samples still say that the kernel ran, though not where. */
static void cover_hidden_kernel(struct model *model, __u64 time)
{
	struct record kernel = {
		.time = time,
		.type = RECORD_LOAD_KERNEL,
		.end = 1,
		.name = "[kernel]",
		.section = "(addresses hidden)",
	};

	if (model->origin.flags & ORIGIN_KERNEL_HIDDEN)
		take_load(model, &model->kernel, &kernel);
}

static void drop_all(struct model *model, struct table *table, void (*drop)(void *, void *))
{
	if (!table->buckets)
		return;
	table_for_each(table, drop, model);
	table_clear(table, free);
}

static void drop_what_is_hit(struct model *model, const struct record *lost)
{
	for (int i = 0; i < LOSS_BITS; i++) {
		if (loss_hits_space(lost, i))
			drop_all(model, &model->spaces[i], drop_space);
		if (loss_hits_task(lost, i))
			drop_all(model, &model->tasks[i], drop_task);
	}
}

/* No answer is better than a stale one. */
static void take_loss(struct model *model, const struct record *record)
{
	model->records_lost += record->value;
	drop_what_is_hit(model, record);
	if (loss_hits(record, RECORDS_OF_KERNEL_CODE)) {
		images_clear(&model->kernel);
		cover_hidden_kernel(model, record->time);
	}
}

static void take_origin(struct model *model, const struct record *record)
{
	if (!record->origin)
		return;
	model->origin = *record->origin;
	model->files.by_contents = model->origin.flags & ORIGIN_KEPT_FILES;
	cover_hidden_kernel(model, record->time);
}

void model_update(struct model *model, const struct record *record)
{
	struct space *space;

	switch (record->type) {
	case RECORD_ORIGIN:
		take_origin(model, record);
		break;
	case RECORD_FORK:
		take_fork(model, record);
		break;
	case RECORD_EXEC:
		take_exec(model, record);
		break;
	case RECORD_RENAME:
		set_name(get_task(model, record), record->name);
		break;
	case RECORD_EXIT_TASK:
		take_exit(model, record);
		break;
	case RECORD_COPY_SPACE:
		take_copy(model, record);
		break;
	case RECORD_EXIT_SPACE:
		drop_space(model, model_space(model, record->space));
		break;
	case RECORD_FILE:
		take_file(model, record);
		break;
	case RECORD_LOAD_USER:
		take_load(model, &get_space(model, record->space)->images, record);
		break;
	case RECORD_UNLOAD_USER:
		space = model_space(model, record->space);
		if (space)
			images_remove(&space->images, record->start, record->end);
		break;
	case RECORD_LOAD_KERNEL:
	case RECORD_LOAD_TEXT:
		take_load(model, &model->kernel, record);
		break;
	case RECORD_UNLOAD_KERNEL:
	case RECORD_UNLOAD_TEXT:
		images_remove(&model->kernel, record->start, record->end);
		break;
	case RECORD_LOST:
		take_loss(model, record);
		break;
	case RECORD_SAMPLES_LOST:
		model->samples_lost[record->cause < SAMPLE_LOSSES ? record->cause : 0] +=
			record->value;
		break;
	}
}

void model_free(struct model *model)
{
	drop_what_is_hit(model, &(struct record){ .type = RECORD_LOST });
	images_clear(&model->kernel);
	table_clear(&model->file_numbers, free_numbered_file);
	files_free(&model->files);
}

struct task *model_sampled_task(const struct model *model, const struct record *sample)
{
	return model_task(model, sample->tid == ID_RELEASED ? sample->pid : sample->tid);
}

const struct image *model_image(const struct model *model, const struct task *task,
				__u64 address, bool in_kernel)
{
	const struct image *image = NULL;

	if (!in_kernel && task && task->space) {
		const struct space *space = model_space(model, task->space);

		image = space ? images_find(&space->images, address) : NULL;
	}

	/* User mode too runs one kernel image: the vsyscall page of Linux 2.6. */
	return image ? image : images_find(&model->kernel, address);
}
