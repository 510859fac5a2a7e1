/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_PERF_KERNEL_H
#define PROFEV_PERF_KERNEL_H

#include "../model/model.h"
#include "binaries.h"

#define KNOWN_ADDRESSES	1021

/* What viewers have been told of the kernel's code. */
struct perf_kernel {
	/* Filled in by the caller; the rest starts zeroed. */
	struct perf_file *file;
	const struct model *model;
	struct binaries *binaries;

	struct place *places;		/* a list of them all */
	struct images taken;		/* their addresses */
	struct images pieces;		/* the parts of those that perf has */
	__u64 spare_used;
	bool has_text, has_nowhere;
	struct image text;		/* the kernel's own, if perf has it as such */
	struct table modules;		/* those that perf has as such, by name */

	__u64 changes;			/* to the kernel's code, so far */
	struct { __u64 address, shown, changes; } known[KNOWN_ADDRESSES];
};

/* Returns the address to give for one in the kernel, having told viewers what is there. */
__u64 perf_kernel_prepare(struct perf_kernel *kernel, __u64 address);

/* Takes every record but the samples, after the model has. */
void perf_kernel_update(struct perf_kernel *kernel, const struct record *record);
void perf_kernel_finish(struct perf_kernel *kernel);
void perf_kernel_free(struct perf_kernel *kernel);

#endif
