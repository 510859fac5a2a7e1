/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_STREAM2_H
#define PROFEV_STREAM2_H

#include "record.h"

/* Where a record's attachments are put. */
struct stream2 {
	struct identity identity;
	struct loss loss;
	struct origin origin;
	__u32 hidden;		/* of the last PROFEV_INFO, as are the next two */
	__u32 types, clock_step;
	__u64 idle_start, idle_end;
	bool has_cgroups;	/* on earlier kernels, perf may put every sample in the root */
};

/* @raw is followed by the rest of its size. Returns what is wrong with it, or NULL. */
const char *stream2_decode(struct stream2 *stream, const struct profev_header *raw,
			   struct record *record);

#endif
