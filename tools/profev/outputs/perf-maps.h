/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_PERF_MAPS_H
#define PROFEV_PERF_MAPS_H

#include "perf-jit.h"
#include "perf-kernel.h"

#define CHECKED_IMAGES		12

/* Spares two searches for each caller: perf has these right, for this version of a space. */
struct checked {
	size_t version;
	unsigned int count;
	struct { __u64 start, length; } images[CHECKED_IMAGES];
};

/* What perf believes of one process's code. Zeroed, it has been told nothing. */
struct told {
	struct images images;
	unsigned int count;	/* added since it was last empty */
	bool leftovers;		/* perf may know more than @images */
	__u64 start, end;	/* of all that it knows */
	struct checked checked;
	struct table loads;	/* see perf-unwind.h */
};

struct perf_maps {
	struct perf_file *file;
	const struct model *model;
	struct binaries binaries;
	struct perf_kernel kernel;
	struct perf_jit jit;

	size_t versions;		/* given to address spaces, in their @user */
	__u64 not_unwound;		/* samples */
	char *first_not_unwound;
	struct record shown;
	struct stack shown_stack;
};

/*
 * Tells perf whatever it needs to place @sample, and its callers, as the model
 * does. Returns the sample to put, in which some addresses may be others.
 */
const struct record *perf_maps_prepare(struct perf_maps *maps, struct told *told, __u32 pid,
				       const struct task *task, const struct record *sample);

/* Takes every other record, after the model has. */
void perf_maps_update(struct perf_maps *maps, const struct record *record);

/* Ends the records, and puts the table of build ids. */
void perf_maps_finish(struct perf_maps *maps);
void perf_maps_free(struct perf_maps *maps);

/* Notes that perf knows of something in that range. */
void told_cover(struct told *told, __u64 start, __u64 end);

/* From here on, nothing that perf has been told is relied on. */
void told_forget(struct told *told);

#endif
