/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_CGROUPS_H
#define PROFEV_CGROUPS_H

#include <stdbool.h>

#include "../lib/table.h"

/*
 * Returns a descriptor for a cgroup that is named by its folder, or as
 * /proc/PID/cgroup names it. Dies, saying why, if there is none.
 */
int cgroup_open(const char *path);
bool cgroup_is_removed(int fd);

/* The paths of the cgroups whose ids perf puts in samples. Zeroed, it knows none. */
struct cgroup_names {
	struct table known;
	size_t room;		/* for so many, before those that have gone are dropped */
	unsigned int walks;	/* those that dropped some */
	unsigned int files;	/* the caller counts them */
};

/* Learns of those that exist, and of one that perf has reported. */
void cgroup_names_walk(struct cgroup_names *names);
void cgroup_names_add(struct cgroup_names *names, __u64 id, const char *path);

/* Returns the path, if it is known and has not been returned since @names->files changed. */
const char *cgroup_name_to_tell(struct cgroup_names *names, __u64 id);
void cgroup_names_free(struct cgroup_names *names);

#endif
