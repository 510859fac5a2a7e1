// SPDX-License-Identifier: GPL-2.0
/* A recording as a perf.data: its threads and samples. */
#include <stdlib.h>
#include <string.h>

#include "../lib/util.h"
#include "../sources/recording.h"
#include "export.h"
#include "perf-unwind.h"

/* A thread that perf knows of. It keeps a process's mappings with the leader. */
struct thread {
	struct entry entry;
	struct perf_ids ids;
	char name[TASK_NAME_SIZE];
	bool named;
	__u64 exit_time;	/* 0 while it lives */
	bool finished;		/* a leader that stays only for the others */
	struct thread *leader;
	struct thread *next, *previous;	/* a ring of the process's threads */
	struct told told;
};

struct perf_data {
	struct model *model;
	struct perf_file file;
	struct perf_maps maps;
	struct table threads;
	struct recording recording;
};

/*
 * A thread is sampled after its exit event, and readers forget it at ours. So
 * that is put only now, with the true time in it.
 */
static void retire(struct perf_data *data, struct thread *thread)
{
	while (thread->leader == thread && thread->next != thread)
		retire(data, thread->next);
	perf_put_exit(&data->file, thread->ids,
		      thread->exit_time ? thread->exit_time : data->file.time);
	thread->next->previous = thread->previous;
	thread->previous->next = thread->next;
	table_remove(&data->threads, &thread->entry);
	told_forget(&thread->told);
	free(thread);
}

static void finish(struct perf_data *data, __u32 tid)
{
	struct thread *thread = table_find(&data->threads, tid), *leader;

	if (!thread)
		return;
	leader = thread->leader;
	thread->finished = true;
	if (thread != leader)
		retire(data, thread);
	if (leader->finished && leader->next == leader)
		retire(data, leader);
}

static void set_name(struct perf_data *data, struct thread *thread, const struct task *task,
		     bool exec)
{
	static const char unknown[TASK_NAME_SIZE] = "[unknown]";
	const char *name = task ? task->name : unknown;

	if (!exec && thread->named && !strcmp(thread->name, name))
		return;
	thread->named = true;
	memcpy(thread->name, name, sizeof(thread->name));
	perf_put_name(&data->file, thread->ids, name, exec);
}

static struct thread *find_thread(const struct perf_data *data, struct perf_ids ids)
{
	struct thread *thread = table_find(&data->threads, ids.tid);

	return thread && thread->ids.pid == ids.pid ? thread : NULL;
}

static struct thread *get_thread(struct perf_data *data, struct perf_ids ids);

/* perf would invent a parent that it does not know, in place of another thread of that id. */
static struct thread *add_thread(struct perf_data *data, struct perf_ids ids,
				 struct perf_ids parent)
{
	struct thread *thread = table_find(&data->threads, ids.tid);

	if (thread)
		retire(data, thread);
	thread = zalloc(sizeof(*thread));
	thread->ids = ids;
	thread->leader = thread;
	thread->next = thread;
	if (ids.pid != ids.tid) {
		thread->leader = get_thread(data, (struct perf_ids){ ids.pid, ids.pid });
		thread->next = thread->leader->next;
		parent = thread->leader->ids;
	} else if (!find_thread(data, parent)) {
		parent = (struct perf_ids){};
	}
	thread->previous = thread->leader;
	thread->previous->next = thread;
	thread->next->previous = thread;
	table_add(&data->threads, &thread->entry, ids.tid);

	/* It has the idle task from the start. */
	if (ids.tid)
		perf_put_fork(&data->file, ids, parent);
	set_name(data, thread, model_task(data->model, ids.tid), false);
	return thread;
}

static struct thread *get_thread(struct perf_data *data, struct perf_ids ids)
{
	struct thread *thread = find_thread(data, ids);

	return thread ? thread : add_thread(data, ids, (struct perf_ids){});
}

static void take_sample(struct perf_data *data, const struct record *sample)
{
	__u32 tid = sample->tid == ID_RELEASED ? sample->pid : sample->tid;
	struct perf_ids ids = { sample->pid, tid };
	const struct task *task = model_sampled_task(data->model, sample);
	struct thread *thread = get_thread(data, ids);

	set_name(data, thread, task, false);
	sample = perf_maps_prepare(&data->maps, &thread->leader->told, ids.pid, task, sample);
	perf_put_sample(&data->file, ids, sample);
}

static void take_exec(struct perf_data *data, const struct record *record)
{
	struct thread *thread;

	if (record->from_tid != record->tid)
		finish(data, record->from_tid);
	thread = get_thread(data, (struct perf_ids){ record->pid, record->tid });
	thread->exit_time = 0;
	thread->finished = false;

	/* samply starts a new process here, and perf keeps the old mappings. */
	set_name(data, thread, model_task(data->model, record->tid), true);
	told_forget(&thread->leader->told);
}

static void take_exit(struct perf_data *data, const struct record *record)
{
	struct thread *thread = table_find(&data->threads, record->tid);
	const struct task *task = model_task(data->model, record->tid);

	if (!thread)
		return;
	thread->exit_time = record->time;
	if (task)
		set_name(data, thread, task, false);
	else
		finish(data, record->tid);
}

static void task_ending(void *context, struct task *task)
{
	if (task->exit_number)
		finish(context, task->tid);
}

static void take_record(void *context, const struct record *record)
{
	struct perf_data *data = context;
	struct perf_ids ids = { record->pid, record->tid };
	struct perf_ids from = { record->from_pid, record->from_tid };

	/*
	 * On a coarse clock, times repeat. samply would drop all but one of those
	 * samples, and hotspot would apply a mapping to the samples before it.
	 */
	data->file.time = record->time > data->file.last_sample ? record->time :
								  data->file.last_sample + 1;
	if (record->type == RECORD_SAMPLE) {
		take_sample(data, record);
		return;
	}

	model_update(data->model, record);
	perf_maps_update(&data->maps, record);
	switch (record->type) {
	case RECORD_ORIGIN:
		/* Samples are laid out as the first one says. */
		if (!data->file.origin.format)
			data->file.origin = data->model->origin;
		break;
	case RECORD_FORK:
		if (!record_is_replay(record) || !find_thread(data, ids))
			add_thread(data, ids, from);
		break;
	case RECORD_EXEC:
		take_exec(data, record);
		break;
	case RECORD_EXIT_TASK:
		take_exit(data, record);
		break;
	case RECORD_SAMPLES_LOST:
		perf_put_lost_samples(&data->file, record->value);
		break;
	}
}

static void retire_exited_other(void *context, void *entry)
{
	struct thread *thread = entry;

	if (thread->exit_time && thread->leader != thread)
		retire(context, thread);
}

static void retire_exited_leader(void *context, void *entry)
{
	struct thread *thread = entry;

	if (thread->exit_time && thread->next == thread)
		retire(context, thread);
}

static void free_thread(void *entry)
{
	struct thread *thread = entry;

	told_forget(&thread->told);
	free(thread);
}

bool export_perf_data(struct export *export)
{
	struct perf_data data = {
		.model = &export->model,
		.file.draft = &export->draft,
		.maps = {
			.file = &data.file,
			.model = &export->model,
			.binaries.origin = &data.file.origin,
			.binaries.search = export->search,
			.binaries.kept = export->kept,
			.binaries.recorded = export->recorded,
			.kernel = { &data.file, &export->model, .binaries = &data.maps.binaries },
			.jit.recording = &data.recording,
			.jit.model = &export->model,
			.jit.symbol_files = &data.maps.binaries.symbol_files,
		},
	};
	bool good;

	export->model.task_ending = task_ending;
	export->model.context = &data;
	symbol_files_begin(&data.maps.binaries.symbol_files, export->draft.target);
	perf_file_begin(&data.file);
	good = recording_read_seekable(&data.recording, export->recording, take_record, &data);
	export->model.task_ending = NULL;

	if (good) {
		table_for_each(&data.threads, retire_exited_other, &data);
		table_for_each(&data.threads, retire_exited_leader, &data);
		perf_maps_finish(&data.maps);
		perf_file_end(&data.file);
		perf_jit_finish(&data.maps.jit);
		symbol_files_publish(&data.maps.binaries.symbol_files, &export->draft);
		binaries_warn(&data.maps.binaries);
		perf_jit_warn(&data.maps.jit);
		unwind_warn(&data.maps);
	}
	table_clear(&data.threads, free_thread);
	perf_maps_free(&data.maps);
	return good;
}
