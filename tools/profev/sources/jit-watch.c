// SPDX-License-Identifier: GPL-2.0
/* Finds each runtime's perf map or jitdump, as that process sees it, and has it read in time. */
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../lib/util.h"
#include "jit-file.h"
#include "jit-watch.h"
#include "system.h"

#define BUSY_FOR		(2 * NSEC_PER_SEC)
#define MOST_PATIENCE		NSEC_PER_SEC
#define FOLDERS_HELD_MAX	256

struct runtime {
	struct entry entry;
	__u32 pid;		/* 0: a copy of a space, whose process is yet to come */
	bool has_proc;
	struct jit_file file;
	__u64 active_at;	/* when it last mapped or named code */
	__u64 next_look;
	bool is_busy;
	struct runtime *next_busy;
};

struct telling_file {
	struct entry entry;
	unsigned int flags;
	char dump[];		/* its path, if it is a jitdump */
};

static bool is_dump(const struct record *file)
{
	size_t length = path_length(file);

	return length && file->name[length - 1] == 'p' &&
	       !fnmatch("jit-*.dump", last_name(file->name), 0);
}

bool is_sign_of_jit(const struct record *record)
{
	const char *name = record->name;

	if (record->type == RECORD_FILE)
		return is_dump(record) || (record->flags & RECORD_DELETED && record->identity &&
					   !record->identity->build_id_size);
	return record->type == RECORD_LOAD_USER && !record->file &&
	       (!name || !strncmp(name, "[anon", 5) || !strcmp(name, "[heap]"));
}

static __u64 now(const struct jit_watch *watch)
{
	return clock_now(CLOCK_MONOTONIC) + watch->skew;
}

static void read_names(struct jit_watch *watch, struct runtime *runtime)
{
	struct record model = {
		.type = RECORD_JIT_NAME,
		.pid = runtime->pid,
		.space = runtime->entry.key,
	};

	if (!runtime->pid ||
	    !jit_file_read(&runtime->file, &model, watch->take_name, watch->context))
		return;
	runtime->active_at = now(watch);
	if (runtime->is_busy || runtime->file.has_times)
		return;
	runtime->is_busy = true;
	runtime->next_busy = watch->busy;
	watch->busy = runtime;
}

static void forget_file(struct jit_watch *watch, struct jit_file *file)
{
	if (file->folder != AT_FDCWD) {
		close(file->folder);
		watch->folders_held--;
	}
	free(file->path);
	*file = (struct jit_file){
		.folder = AT_FDCWD,
		.owner = file->owner,
		.birth = file->birth,
		.birth_date = file->birth_date,
		.skew = file->skew,
	};
}

/* A container's folder is held, as some write the file when they end, and then /proc has none. */
static void locate(struct jit_watch *watch, struct runtime *runtime, const char *path)
{
	int length = last_name(path) - path;
	char *ours = format_string("%.*s", length, path);
	char *its = format_string("/proc/%u/root%s", runtime->pid, ours);
	struct jit_file *file = &runtime->file;
	struct stat here, there;

	if (!runtime->has_proc || stat(its, &there) ||
	    (!stat(ours, &here) && here.st_dev == there.st_dev && here.st_ino == there.st_ino)) {
		file->path = must_have(strdup(path));
	} else {
		int folder = watch->folders_held < FOLDERS_HELD_MAX ?
			     open(its, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;

		file->folder = folder < 0 ? AT_FDCWD : folder;
		file->path = format_string("%s%s", folder < 0 ? its : "", path + length);
		watch->folders_held += folder >= 0;
	}
	free(its);
	free(ours);
}

/* Of a process that has gone again, all that is known is the @event. */
static void meet(struct jit_watch *watch, struct runtime *runtime, const struct record *event)
{
	struct process_facts facts = {
		.own_pid = event->pid,
		.user = geteuid(),
		.age = now(watch) - event->time + NSEC_PER_SEC,
	};
	struct jit_file *file = &runtime->file;
	char *path;

	runtime->pid = event->pid;
	runtime->has_proc = process_facts(event->pid, &facts);
	file->owner = facts.user;
	file->skew = watch->skew;
	file->birth = now(watch) > facts.age ? now(watch) - facts.age : 0;
	file->birth_date = (clock_now(CLOCK_REALTIME) - facts.age) / NSEC_PER_SEC;
	path = format_string("/tmp/perf-%u.map", facts.own_pid);
	locate(watch, runtime, path);
	free(path);
}

static struct runtime *add_runtime(struct jit_watch *watch, __u64 space)
{
	struct runtime *runtime = zalloc(sizeof(*runtime));

	runtime->file.folder = AT_FDCWD;
	table_add(&watch->runtimes, &runtime->entry, space);
	return runtime;
}

static void end_runtime(void *context, void *entry)
{
	struct jit_watch *watch = context;
	struct runtime *runtime = entry, **link = &watch->busy;

	if (runtime->is_busy) {
		while (*link != runtime)
			link = &(*link)->next_busy;
		*link = runtime->next_busy;
	}
	forget_file(watch, &runtime->file);
	table_remove(&watch->runtimes, entry);
	free(runtime);
}

static void end_space(struct jit_watch *watch, __u64 space)
{
	struct runtime *runtime = table_find(&watch->runtimes, space);

	if (!runtime)
		return;
	read_names(watch, runtime);
	end_runtime(watch, runtime);
}

static void take_file(struct jit_watch *watch, const struct record *record)
{
	struct telling_file *file = table_find(&watch->files, record->file % FILE_NUMBERS);
	const char *dump;

	if (file) {
		table_remove(&watch->files, &file->entry);
		free(file);
	}
	if (!is_sign_of_jit(record))
		return;
	dump = is_dump(record) ? record->name : "";
	file = zalloc(sizeof(*file) + strlen(dump) + 1);
	file->flags = record->flags;
	copy_text(file->dump, dump, strlen(dump) + 1);
	table_add(&watch->files, &file->entry, record->file % FILE_NUMBERS);
}

/* A jitdump says more than a map, and takes its place. */
static void turn_to_dump(struct jit_watch *watch, struct runtime *runtime,
			 const struct telling_file *file)
{
	forget_file(watch, &runtime->file);
	runtime->file.is_dump = true;
	if (file->flags & RECORD_FOREIGN)
		locate(watch, runtime, file->dump);
	else
		runtime->file.path = must_have(strdup(file->dump));
}

static void take_load(struct jit_watch *watch, const struct record *load)
{
	const struct telling_file *file = load->file ?
		table_find(&watch->files, load->file % FILE_NUMBERS) : NULL;
	struct runtime *runtime;
	bool is_new;

	if (!file && !is_sign_of_jit(load))
		return;
	runtime = table_find(&watch->runtimes, load->space);
	if (!runtime)
		runtime = add_runtime(watch, load->space);
	is_new = !runtime->pid;
	if (is_new)
		meet(watch, runtime, load);
	runtime->active_at = load->time;
	runtime->next_look = 0;

	if (file && *file->dump == '/' && !runtime->file.is_dump) {
		turn_to_dump(watch, runtime, file);
		is_new = true;
	}
	if (is_new)
		read_names(watch, runtime);
}

/* A child can go on compiling in the memory that it has inherited. */
static void take_copy(struct jit_watch *watch, const struct record *copy)
{
	const struct runtime *parent;

	end_space(watch, copy->space);
	parent = table_find(&watch->runtimes, copy->value);
	if (parent && parent->file.found)
		add_runtime(watch, copy->space)->active_at = copy->time;
}

void jit_watch_update(struct jit_watch *watch, const struct record *event)
{
	struct runtime *runtime;

	switch (event->type) {
	case RECORD_LOAD_USER:
		take_load(watch, event);
		break;
	case RECORD_FILE:
		take_file(watch, event);
		break;
	case RECORD_COPY_SPACE:
		take_copy(watch, event);
		break;
	case RECORD_FORK:
		runtime = table_find(&watch->runtimes, event->space);
		if (runtime && !runtime->pid)
			meet(watch, runtime, event);
		break;
	case RECORD_EXEC:
	case RECORD_EXIT_SPACE:
		end_space(watch, event->space);
		break;
	}
}

struct look {
	struct jit_watch *watch;
	__u64 time;
	bool last;
};

/* Most memory of this kind never gets a name, so a missing file is looked for ever more seldom. */
static void look_if_due(void *context, void *entry)
{
	const struct look *look = context;
	struct runtime *runtime = entry;
	__u64 patience = (look->time - runtime->active_at) / 8;

	if (!look->last && !runtime->file.found && look->time < runtime->next_look)
		return;
	runtime->next_look = look->time + (patience < MOST_PATIENCE ? patience : MOST_PATIENCE);
	read_names(look->watch, runtime);
}

void jit_watch_look(struct jit_watch *watch, bool last)
{
	if (watch->runtimes.count)
		table_for_each(&watch->runtimes, look_if_due,
			       &(struct look){ watch, now(watch), last });
}

void jit_watch_glance(struct jit_watch *watch)
{
	for (struct runtime **link = &watch->busy, *runtime; (runtime = *link);) {
		read_names(watch, runtime);
		runtime->is_busy = now(watch) - runtime->active_at < BUSY_FOR;
		if (runtime->is_busy)
			link = &runtime->next_busy;
		else
			*link = runtime->next_busy;
	}
}

void jit_watch_free(struct jit_watch *watch)
{
	table_for_each(&watch->runtimes, end_runtime, watch);
	table_clear(&watch->runtimes, free);
	table_clear(&watch->files, free);
}
