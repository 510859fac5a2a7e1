// SPDX-License-Identifier: GPL-2.0
/*
 * What a viewer's DWARF unwinder needs besides a snapshot. It reads a program's
 * tables at their addresses, and no event tells of memory that is not executable.
 */
#include <linux/perf_event.h>
#include <stdint.h>
#include <string.h>

#include "../lib/util.h"
#include "perf-unwind.h"

#define PAGE	4096ULL		/* the smallest */

struct load {
	struct entry entry;	/* by its file */
	__u64 bias;		/* from the file's addresses to the process's */
};

static bool find_bias(const struct image *image, __u64 *bias)
{
	const struct binary *binary = image->file->user;

	for (size_t i = 0; i < binary->segment_count; i++) {
		const struct elf_segment *segment = &binary->segments[i];

		if (segment->is_code && image->offset < segment->offset + segment->size &&
		    image->offset + (image->end - image->start) > segment->offset) {
			*bias = image->start - image->offset + segment->offset - segment->address;
			return true;
		}
	}
	return false;
}

/* Returns false if @segment is not one to tell of. */
static bool map_data(const struct binary *binary, const struct elf_segment *segment, __u64 bias,
		     struct perf_mapping *mapping)
{
	*mapping = (struct perf_mapping){
		.start = (bias + segment->address) & -PAGE,
		.end = (bias + segment->address + segment->size + PAGE - 1) & -PAGE,
		.offset = segment->offset & -PAGE,
		.name = binary->name,
		.build_id = &binary->build_id,
	};
	return !segment->is_code && segment->size && mapping->start < mapping->end;
}

void unwind_prepare_file(struct perf_maps *maps, struct told *told, __u32 pid,
			 const struct task *task, const struct image *image)
{
	const struct images *code = &model_space(maps->model, task->space)->images;
	const struct binary *binary = image->file->user;
	struct perf_mapping data;
	struct load *load;
	__u64 bias;

	if (table_find(&told->loads, (uintptr_t)image->file) || !find_bias(image, &bias))
		return;

	/* If other code is where its data would be, this is only a piece that was put here. */
	for (size_t i = 0; i < binary->segment_count; i++)
		if (map_data(binary, &binary->segments[i], bias, &data) &&
		    images_overlap(code, data.start, data.end))
			return;

	load = zalloc(sizeof(*load));
	load->bias = bias;
	table_add(&told->loads, &load->entry, (uintptr_t)image->file);
	for (size_t i = 0; i < binary->segment_count; i++) {
		if (!map_data(binary, &binary->segments[i], bias, &data))
			continue;
		perf_put_user_data(maps->file, pid, &data);
		told_cover(told, data.start, data.end);
	}
}

bool unwind_can_leave(const struct told *told, const struct image *image)
{
	const struct load *load = table_find(&told->loads, (uintptr_t)image->file);
	__u64 bias;

	return load && find_bias(image, &bias) && bias == load->bias;
}

/* A JIT's code has no tables, but runtimes keep frame pointers when they are asked to. */
static bool passes_through_jit(const struct told *told, const struct stack *stack)
{
	for (unsigned int i = stack->kernel_depth; i < stack->depth; i++) {
		const struct image *image = images_find(&told->images, stack->callers[i]);

		if (image &&
		    (image->file->kind == FILE_JIT_FUNCTION || file_is_anonymous(image->file)))
			return true;
	}
	return false;
}

bool unwind_is_better(struct perf_maps *maps, const struct told *told, const struct task *task,
		      const struct record *sample, const struct snapshot *snapshot)
{
	unsigned int register_count = __builtin_popcountll(maps->file->origin.register_mask);
	bool in_kernel = sample->flags & RECORD_IN_KERNEL;
	const struct stack *stack = sample->stack;
	const struct image *image;

	if (!stack || (in_kernel && stack->depth == stack->kernel_depth))
		return false;
	image = model_image(maps->model, task,
			    in_kernel ? stack->callers[stack->kernel_depth] : sample->start, false);
	if (!image || file_is_anonymous(image->file) || passes_through_jit(told, stack))
		return false;

	/* perf is seldom built with an unwinder for 32-bit programs. */
	if (snapshot->abi == PERF_SAMPLE_REGS_ABI_64 && snapshot->size >= sizeof(__u64) &&
	    register_count && snapshot->register_count == register_count &&
	    (image->file->kind == FILE_SPECIAL ? maps->binaries.same_kernel :
						 unwind_can_leave(told, image)))
		return true;
	if (snapshot->size && !maps->not_unwound++)
		maps->first_not_unwound = must_have(strdup(image->file->label));
	return false;
}

void unwind_warn(const struct perf_maps *maps)
{
	if (maps->not_unwound)
		pr_warning("%llu samples cannot be unwound, the first in %s; their callers are by frame pointers, and may be false",
			   maps->not_unwound, maps->first_not_unwound);
}
