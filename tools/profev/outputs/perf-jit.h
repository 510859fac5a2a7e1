/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_PERF_JIT_H
#define PROFEV_PERF_JIT_H

#include "../model/jit-names.h"
#include "../model/model.h"
#include "../sources/recording.h"
#include "symbol-files.h"

/* The functions of all runtimes, as one file of symbols. */
struct perf_jit {
	/* Filled in by the caller; the rest starts zeroed. */
	struct recording *recording;
	const struct model *model;
	struct symbol_files *symbol_files;

	struct jit_names names, ahead;
	struct symbol_file *symbols;
	struct image image;		/* where each process has that */
	struct elf_function *functions;
	size_t count, room;
	struct table late_slots;	/* those whose names may turn out to be in doubt */

	__u64 doubtful, late;		/* samples */
	size_t marked;			/* functions */
	__u32 unchecked_pid, last_pid;
};

/* Takes every record but the samples, after the model has. */
void perf_jit_update(struct perf_jit *jit, const struct record *record);

/* Changes @address, of @task's, to one in @jit->image if it is a JIT's. */
void perf_jit_translate(struct perf_jit *jit, struct jit_space *space, const struct task *task,
			__u64 *address, bool is_caller);

/* Notes that viewers are left to look for the names of that process themselves. */
void perf_jit_leave(struct perf_jit *jit, __u32 pid);

/* After the last sample, and before the file of symbols is written. */
void perf_jit_finish(struct perf_jit *jit);
void perf_jit_warn(const struct perf_jit *jit);
void perf_jit_free(struct perf_jit *jit);

#endif
