/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_PERF_SAMPLE_H
#define PROFEV_PERF_SAMPLE_H

#include <linux/perf_event.h>

#include "record.h"

/* A virtual machine's addresses mean nothing here, so its samples all get this one. */
#define GUEST_ADDRESS	4

/* A record from perf's ring, and what is made of it. */
struct perf_sample {
	union {
		struct perf_event_header header;
		__u64 words[(1 << 16) / sizeof(__u64)];
	} raw;
	struct stack stack;
	struct snapshot snapshot;
};

/* Makes @record of the PERF_RECORD_SAMPLE in @sample, to which it then points. */
void perf_sample_decode(struct perf_sample *sample, const struct perf_event_attr *attr,
			bool hide_kernel, struct record *record);

#endif
