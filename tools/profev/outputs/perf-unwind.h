/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_PERF_UNWIND_H
#define PROFEV_PERF_UNWIND_H

#include "perf-maps.h"

/*
 * Tells of the rest of the program that @image is the code of, where its unwind
 * tables are. @told->loads then has where that file is loaded in the process.
 */
void unwind_prepare_file(struct perf_maps *maps, struct told *told, __u32 pid,
			 const struct task *task, const struct image *image);

/* Whether a viewer has what it takes to find the caller of code in @image, a file's. */
bool unwind_can_leave(const struct told *told, const struct image *image);

/* Whether @snapshot will give better callers than those of @sample, which has been prepared. */
bool unwind_is_better(struct perf_maps *maps, const struct told *told, const struct task *task,
		      const struct record *sample, const struct snapshot *snapshot);

/* Says how many samples were left with their frame pointers, though not in a JIT's code. */
void unwind_warn(const struct perf_maps *maps);

#endif
