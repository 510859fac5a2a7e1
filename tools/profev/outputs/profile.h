/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_PROFILE_H
#define PROFEV_PROFILE_H

#include <stdio.h>

#include "../model/model.h"
#include "labels.h"

/* Samples, by task name and image. */
struct profile {
	/* Set by the caller; the rest starts zeroed. */
	const struct model *model;
	FILE *out;
	bool with_pids, with_tids, with_cgroups, json;
	bool truncated;		/* the recording is */

	struct table rows, cgroups, cgroups_by_path;
	struct labels labels;
	__u64 samples, unattributed;
};

void profile_name_cgroup(struct profile *profile, const struct record *record);

/* Prints @sample as one line. */
void profile_list(struct profile *profile, const struct record *sample);

/* Or counts it, for profile_print() to give the totals and the rows, the busiest first. */
void profile_count(struct profile *profile, const struct record *sample);
void profile_print(struct profile *profile);

void profile_free(struct profile *profile);

#endif
