// SPDX-License-Identifier: GPL-2.0
/*
 * A viewer gives an address of a perf map one name for all time. So each name
 * that is sampled gets a slot in one file, and its samples are moved there.
 */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../lib/util.h"
#include "../sources/jit-watch.h"
#include "perf-jit.h"

/* No process has code there. The first slot is for what has no name. */
#define JIT_START	0x00fe000000000000ULL
#define JIT_SIZE	0x40000000ULL
#define SLOT_SIZE	16

#define OR_OTHER	" or other code"

struct late_slot {
	struct entry entry;
	size_t slot;
	const bool *drops_code;
	char *marked_name;
};

static void collect(void *context, const struct record *record)
{
	if (record->type != RECORD_SAMPLE)
		jit_names_update(context, record);
}

void perf_jit_update(struct perf_jit *jit, const struct record *record)
{
	if (!(jit->model->origin.flags & ORIGIN_JIT_NAMES) && record->type != RECORD_ORIGIN)
		return;
	if (!jit->ahead.collects && is_sign_of_jit(record)) {
		jit->ahead.collects = true;
		recording_look_ahead(jit->recording, collect, &jit->ahead);
		if (jit->ahead.lists.count)
			jit->names.ahead = &jit->ahead;
	}
	jit_names_update(&jit->names, record);
}

static bool has_symbol_file(struct perf_jit *jit)
{
	struct record named = { .type = RECORD_JIT_NAME, .name = "" };

	if (jit->symbols)
		return true;
	jit->symbols = symbol_files_add(jit->symbol_files, "jit", JIT_SIZE);
	if (!jit->symbols)
		return false;
	jit->image.start = JIT_START;
	jit->image.end = JIT_START + JIT_SIZE;
	jit->image.file = file_intern(&jit->names.functions, &named);
	return true;
}

static size_t slot_of(struct perf_jit *jit, struct file *function)
{
	__u64 start = (jit->count + 1) * SLOT_SIZE;

	if (!function || function->user || start == JIT_SIZE)
		return function ? (size_t)function->user : 0;
	if (jit->count == jit->room) {
		jit->room = 2 * jit->room + 64;
		jit->functions = must_have(reallocarray(jit->functions, jit->room,
							sizeof(*jit->functions)));
	}
	jit->functions[jit->count++] = (struct elf_function){
		.start = start,
		.end = start + SLOT_SIZE,
		.name = file_hold(function)->label,
	};
	jit->symbols->functions = jit->functions;
	jit->symbols->function_count = jit->count;
	function->user = (void *)jit->count;
	return jit->count;
}

static void note_late(struct perf_jit *jit, size_t slot, const bool *drops_code)
{
	__u64 key = hash_number(hash_number(0, slot), (uintptr_t)drops_code);
	struct late_slot *late;

	if (table_find(&jit->late_slots, key))
		return;
	late = zalloc(sizeof(*late));
	late->slot = slot;
	late->drops_code = drops_code;
	table_add(&jit->late_slots, &late->entry, key);
}

void perf_jit_translate(struct perf_jit *jit, struct jit_space *space, const struct task *task,
			__u64 *address, bool is_caller)
{
	const struct image *image = model_image(jit->model, task, *address, false);
	struct jit_answer answer;
	size_t slot;

	/* A caller's page can be writable, and so no image, while what it has called runs. */
	if (image ? image->file->kind >= FILE_KERNEL || image->file->identity.build_id_size :
		    !is_caller || !model_space(jit->model, task->space))
		return;

	/* A call can be a function's last instruction. */
	answer = jit_name_of(&jit->names, space, *address - is_caller);
	if ((!answer.function && !(image && file_is_anonymous(image->file))) ||
	    !has_symbol_file(jit))
		return;
	slot = slot_of(jit, answer.function);
	*address = JIT_START + slot * SLOT_SIZE + SLOT_SIZE / 2;
	if (slot && answer.is_late)
		note_late(jit, slot, answer.drops_code);
	if (!answer.function && !is_caller)
		jit_names_note_unlisted(space);
	jit->doubtful += answer.is_doubtful && !is_caller;
	jit->late += answer.is_late && !answer.is_doubtful && !is_caller;
}

void perf_jit_leave(struct perf_jit *jit, __u32 pid)
{
	char *path;

	if (jit->unchecked_pid || pid == jit->last_pid)
		return;
	jit->last_pid = pid;
	path = format_string("/tmp/perf-%u.map", pid);
	if (!access(path, F_OK))
		jit->unchecked_pid = pid;
	free(path);
}

static void mark_if_in_doubt(void *context, void *entry)
{
	struct perf_jit *jit = context;
	struct late_slot *late = entry;
	struct elf_function *function = &jit->functions[late->slot - 1];

	if (!*late->drops_code || strstr(function->name, OR_OTHER))
		return;
	late->marked_name = format_string("%s" OR_OTHER, function->name);
	function->name = late->marked_name;
	jit->marked++;
}

void perf_jit_finish(struct perf_jit *jit)
{
	table_for_each(&jit->late_slots, mark_if_in_doubt, jit);
}

void perf_jit_warn(const struct perf_jit *jit)
{
	if (jit->doubtful)
		pr_warning("%llu samples are at addresses that a JIT named anew at about that time, and are called \"OLD or NEW\"; a jitdump has exact times",
			   jit->doubtful);
	if (jit->late)
		pr_warning("%llu samples have names that their JIT gave only later, or in a list of one moment; those are wrong if it had other code there meanwhile",
			   jit->late);
	if (jit->marked)
		pr_warning("a JIT has run code that its map lacks, so %zu functions are called \"NAME or other code\"; a jitdump has all of it",
			   jit->marked);
	if (jit->unchecked_pid)
		pr_warning("viewers will take names from /tmp/perf-%u.map, which may be of another time or process",
			   jit->unchecked_pid);
}

static void free_late_slot(void *entry)
{
	struct late_slot *late = entry;

	free(late->marked_name);
	free(late);
}

/* The functions that we hold go with the rest. */
void perf_jit_free(struct perf_jit *jit)
{
	jit_names_free(&jit->names);
	jit_names_free(&jit->ahead);
	table_clear(&jit->late_slots, free_late_slot);
	free(jit->functions);
}
