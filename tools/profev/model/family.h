/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_FAMILY_H
#define PROFEV_FAMILY_H

#include "../lib/table.h"
#include "../sources/record.h"

#define PID_LIMIT	4194304	/* the kernel's PID_MAX_LIMIT */

/* A process and its descendants. Zeroed, it holds nobody. */
struct family {
	__u32 root;		/* a process; until it has been seen, perhaps one of its threads */
	bool root_seen, root_ended;

	/* Set if the kernel tells of nobody else but @outsider, which may be 0. */
	bool told_alone;
	__u32 outsider;

	/* The rest is the family's own. */
	struct table processes, threads, spaces;
	__u64 replays, next_sweep;
	bool replay_is_whole;
	struct thread *spare_thread;	/* one often starts just after another has ended */
};

void family_start(struct family *family, __u32 root);
void family_update(struct family *family, const struct record *record);
void family_free(struct family *family);

/* A member is one for a moment after its exit, as it still runs in the kernel. */
bool family_has(const struct family *family, __u32 pid);
bool family_has_sample(struct family *family, const struct record *sample);

/*
 * Whether the family's map needs @record, for a kernel that tells of everybody.
 * Call it for each event, after family_update().
 */
bool family_needs(struct family *family, const struct record *record);

#endif
