// SPDX-License-Identifier: GPL-2.0
/*
 * perf knows nothing of unmapping, of address spaces that processes share, or
 * of what a loss has made doubtful. So events are not translated one by one.
 * We keep track of what perf believes, and correct that just before a sample
 * for which it differs from the model.
 */
#include <stdlib.h>
#include <string.h>

#include "../lib/util.h"
#include "perf-maps.h"
#include "perf-unwind.h"

/* A JIT can fill any number of addresses in time. Past this many we start again. */
#define TOLD_MAX	4096

/* What perf itself calls an address without a mapping. */
#define NOTHING		"[unknown]"

static bool same_image(const struct image *a, const struct image *b)
{
	return a && a->file == b->file && a->start == b->start && a->end == b->end &&
	       a->offset == b->offset;
}

void told_forget(struct told *told)
{
	images_clear(&told->images);
	table_clear(&told->loads, free);
	told->count = 0;
	told->checked = (struct checked){};
	told->leftovers = told->end;
}

void told_cover(struct told *told, __u64 start, __u64 end)
{
	if (!told->end || start < told->start)
		told->start = start;
	if (end > told->end)
		told->end = end;
}

/* Covers all that perf knows of the process. What is still there is told again when needed. */
static void wipe(struct perf_maps *maps, struct told *told, __u32 pid)
{
	struct perf_mapping cover = { told->start, told->end, told->start, NOTHING, NULL };

	perf_put_user_mapping(maps->file, pid, &cover);
	told_forget(told);
	*told = (struct told){};
}

static bool perf_may_know(const struct told *told, __u64 address)
{
	return address >= told->start && address < told->end &&
	       (told->leftovers || images_find(&told->images, address));
}

/* perf looks in the runtime's map for "//anon", "[heap]" and "[stack]". */
static void put_user_image(struct perf_maps *maps, const struct told *told, __u32 pid,
			   const struct image *image)
{
	struct perf_mapping mapping = { image->start, image->end, image->offset, NULL, NULL };
	const struct file *file = image->file;
	char *own_name = NULL;
	struct build_id vdso;

	if (file_is_anonymous(file))
		perf_jit_leave(&maps->jit, pid);
	if (file->kind == FILE_JIT_FUNCTION) {
		mapping.name = maps->jit.symbols->path;
		mapping.build_id = &maps->jit.symbols->build_id;
	} else if (file_is_anonymous(file) && strcmp(file->name, "[heap]")) {
		mapping.name = "//anon";
		mapping.offset = image->start;
	} else if (file->kind == FILE_MAPPED) {
		const struct binary *binary = binary_of(&maps->binaries, image);

		/* perf finds a file's tables by its lowest mapping, so hide a stray one. */
		if (binary->segment_count && *binary->name == '/' && !unwind_can_leave(told, image))
			own_name = format_string("/.%s", binary->name);
		mapping.name = own_name ? own_name : binary->name;
		mapping.build_id = &binary->build_id;
	} else if (file->kind == FILE_SPECIAL) {
		mapping.name = file->label;
	} else {
		/* perf corrupts its heap if a process and the kernel map one name. */
		own_name = format_string("%s (user mode)", file->label);
		mapping.name = own_name;
	}
	if (!strcmp(mapping.name, "[vdso]")) {
		vdso = binaries_vdso_id(&maps->binaries);
		mapping.build_id = &vdso;
	}
	perf_put_user_mapping(maps->file, pid, &mapping);
	free(own_name);
}

static void tell_user_image(struct perf_maps *maps, struct told *told, __u32 pid,
			    const struct image *image)
{
	const struct image *old;

	/* perf keeps the rest of a mapping that is overlapped in part, but samply does not. */
	while ((old = images_overlap(&told->images, image->start, image->end))) {
		images_remove(&told->images, old->start, old->end);
		told->leftovers = true;
		told->checked = (struct checked){ .version = told->checked.version };
	}
	told_cover(told, image->start, image->end);
	images_add(&told->images, image);
	told->count++;
	put_user_image(maps, told, pid, image);
}

/* Without a branch, as none could be predicted. */
static bool is_checked(const struct checked *checked, __u64 address)
{
	bool found = false;

	for (int i = 0; i < CHECKED_IMAGES; i++)
		found |= address - checked->images[i].start < checked->images[i].length;
	return found;
}

static void add_checked(struct checked *checked, const struct image *image)
{
	unsigned int slot = checked->count++ % CHECKED_IMAGES;

	checked->images[slot].start = image->start;
	checked->images[slot].length = image->end - image->start;
}

static bool continues(const struct image *a, const struct image *b)
{
	return a && b && a->file == b->file && a->start - a->offset == b->start - b->offset;
}

/* A change of protection leaves a mapping in pieces, and binary_of() judges by the whole. */
static void meet_file(struct perf_maps *maps, const struct task *task, const struct image *image)
{
	const struct images *images = &model_space(maps->model, task->space)->images;
	struct image whole = *image;

	while (continues(&whole, image = images_find(images, whole.start - 1)) && whole.start) {
		whole.start = image->start;
		whole.offset = image->offset;
	}
	while (continues(&whole, image = images_find(images, whole.end)))
		whole.end = image->end;
	binary_of(&maps->binaries, &whole);
}

/* Returns false if it has wiped, and so undone what it did for the sample's other addresses. */
static bool prepare_user(struct perf_maps *maps, struct told *told, __u32 pid,
			 const struct task *task, __u64 address)
{
	const struct image *image = model_image(maps->model, task, address, false);

	if (address >= maps->jit.image.start && address < maps->jit.image.end)
		image = &maps->jit.image;
	if (!image) {
		if (!perf_may_know(told, address))
			return true;
		wipe(maps, told, pid);
		return false;
	}
	if (image->file->kind == FILE_MAPPED && !image->file->user)
		meet_file(maps, task, image);
	if (image->file->kind == FILE_MAPPED && maps->file->origin.register_mask)
		unwind_prepare_file(maps, told, pid, task, image);
	if (!same_image(images_find(&told->images, address), image))
		tell_user_image(maps, told, pid, image);

	/* The kernel's code changes with no new version of the space. */
	if (image->file->kind < FILE_KERNEL || image == &maps->jit.image)
		add_checked(&told->checked, image);
	return true;
}

static size_t version_of_space(struct perf_maps *maps, const struct task *task)
{
	struct space *space = task && task->space ? model_space(maps->model, task->space) : NULL;

	if (space && !space->user) {
		maps->versions++;
		space->user = (void *)maps->versions;
	}
	return space ? (size_t)space->user : 0;
}

/* Makes @maps->shown of @sample. */
static void translate(struct perf_maps *maps, const struct task *task, const struct record *sample)
{
	struct jit_space *jit = task ? jit_names_at(&maps->jit.names, task->space, sample->time) :
				       NULL;
	const struct stack *stack = sample->stack;
	__u64 *callers = maps->shown_stack.callers;

	maps->shown = *sample;
	maps->shown.snapshot = NULL;
	if (sample->flags & RECORD_IN_KERNEL)
		maps->shown.start = perf_kernel_prepare(&maps->kernel, sample->start);
	else if (jit)
		perf_jit_translate(&maps->jit, jit, task, &maps->shown.start, false);
	if (!stack || !(stack->kernel_depth || jit))
		return;

	memcpy(&maps->shown_stack, stack,
	       offsetof(struct stack, callers) + stack->depth * sizeof(*callers));
	maps->shown.stack = &maps->shown_stack;
	for (unsigned int i = 0; i < stack->kernel_depth; i++)
		callers[i] = perf_kernel_prepare(&maps->kernel, callers[i]);
	for (unsigned int i = stack->kernel_depth; jit && i < stack->depth; i++)
		perf_jit_translate(&maps->jit, jit, task, &callers[i], true);
}

static void prepare_stack(struct perf_maps *maps, struct told *told, __u32 pid,
			  const struct task *task, const struct record *sample)
{
	const struct stack *stack = sample->stack;
	unsigned int depth = stack ? stack->depth : 0;
	unsigned int kernel_depth = stack ? stack->kernel_depth : 0;
	size_t version = version_of_space(maps, task);
	bool in_kernel = sample->flags & RECORD_IN_KERNEL, done;

	if (told->count > TOLD_MAX)
		told_forget(told);

	/* An unwinder would be misled by what is left of a file at an earlier address. */
	if (maps->file->origin.register_mask && told->end &&
	    (told->leftovers || told->checked.version != version))
		wipe(maps, told, pid);

	/* After a wipe perf knows only what is live, so the second round is the last. */
	do {
		if (told->checked.version != version)
			told->checked = (struct checked){ .version = version };
		done = in_kernel || is_checked(&told->checked, sample->start) ||
		       prepare_user(maps, told, pid, task, sample->start);
		for (unsigned int i = kernel_depth; done && i < depth; i++)
			done = is_checked(&told->checked, stack->callers[i]) ||
			       prepare_user(maps, told, pid, task, stack->callers[i]);
	} while (!done);
}

static bool may_have_tables(const struct file *file)
{
	return file->identity.build_id_size ||
	       !(file_is_anonymous(file) || file->flags & RECORD_DELETED);
}

/* Only the unwinder knows which words are return addresses, so any could be one. */
static void prepare_words(struct perf_maps *maps, struct told *told, __u32 pid,
			  const struct task *task, const void *words, size_t size)
{
	const struct images *images = &model_space(maps->model, task->space)->images;
	__u64 lowest = images_next(images, 0)->start, word;

	for (size_t at = 0; at + sizeof(word) <= size; at += sizeof(word)) {
		const struct image *image;

		memcpy(&word, (const char *)words + at, sizeof(word));
		image = word < lowest ? NULL : images_find(images, word);
		if (image && may_have_tables(image->file) && !is_checked(&told->checked, word))
			prepare_user(maps, told, pid, task, word);
	}
}

/* Gives the sample that is shown its snapshot, in place of the user's frame pointers. */
static void prepare_snapshot(struct perf_maps *maps, struct told *told, __u32 pid,
			     const struct task *task, const struct snapshot *snapshot)
{
	const struct stack *stack = maps->shown.stack;

	prepare_words(maps, told, pid, task, snapshot->registers,
		      snapshot->register_count * sizeof(*snapshot->registers));
	prepare_words(maps, told, pid, task, snapshot->bytes, snapshot->size);
	maps->shown_stack.kernel_depth = stack->kernel_depth;
	maps->shown_stack.depth = stack->kernel_depth;
	maps->shown.stack = &maps->shown_stack;
	maps->shown.snapshot = snapshot;
}

const struct record *perf_maps_prepare(struct perf_maps *maps, struct told *told, __u32 pid,
				       const struct task *task, const struct record *sample)
{
	translate(maps, task, sample);
	prepare_stack(maps, told, pid, task, &maps->shown);
	if (sample->snapshot && unwind_is_better(maps, told, task, &maps->shown, sample->snapshot))
		prepare_snapshot(maps, told, pid, task, sample->snapshot);
	return &maps->shown;
}

void perf_maps_update(struct perf_maps *maps, const struct record *record)
{
	perf_jit_update(&maps->jit, record);
	if (record_is(record, RECORDS_OF_USER_CODE)) {
		struct space *space = model_space(maps->model, record->space);

		if (space)
			space->user = NULL;
	} else {
		perf_kernel_update(&maps->kernel, record);
	}
}

void perf_maps_finish(struct perf_maps *maps)
{
	perf_kernel_finish(&maps->kernel);
	perf_file_end_records(maps->file);
	for (const struct binary *binary = maps->binaries.list; binary; binary = binary->next)
		if (binary->listed)
			perf_put_build_id(maps->file, binary->name, &binary->build_id,
					  binary->file->kind != FILE_MAPPED);
}

void perf_maps_free(struct perf_maps *maps)
{
	free(maps->first_not_unwound);
	perf_jit_free(&maps->jit);
	perf_kernel_free(&maps->kernel);
	binaries_free(&maps->binaries);
}
