/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_PERF_SAMPLE_H
#define PROFEV_PERF_SAMPLE_H

#include <linux/perf_event.h>

#include "record.h"

/* A virtual machine's addresses mean nothing here, so its samples all get this one. */
#define GUEST_ADDRESS	4

/* Those that are asked for. */
struct registers {
	__u64 mask;
	unsigned int count;
	unsigned int stack_pointer;	/* which of them it is */
};

/* What a sample's record points to. */
struct perf_sample {
	struct registers registers;			/* set by the caller */
	__u64 spare[(1 << 16) / sizeof(__u64)];		/* for perf_ring_take() */
	struct stack stack;
	struct snapshot snapshot;
};

/* Makes @record of the PERF_RECORD_SAMPLE @raw. It points to that, and into @sample. */
void perf_sample_decode(const struct perf_event_header *raw, const struct perf_event_attr *attr,
			bool hide_kernel, struct perf_sample *sample, struct record *record);

#endif
