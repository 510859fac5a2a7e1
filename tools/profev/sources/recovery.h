/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_RECOVERY_H
#define PROFEV_RECOVERY_H

#include "../model/family.h"
#include "device.h"

/* Keeps the map whole: knows how the replay stands, and asks for one after a loss. */
struct recovery {
	bool wants_map;		/* set by the caller; without it, a loss only grows the buffer */

	bool replaying;		/* one has been asked for, and has not told all that it can */
	bool overflowed;	/* since the buffer last grew */
	bool at_limit;		/* it could not grow */
	bool needs_replay, has_retried;
	__u64 stalled_at;	/* 0 unless the replay is waiting for a lock */
	__u64 began_at, not_before, patience;

	/* Samples of strangers, who may be ours if a fork was lost, until a replay tells. */
	bool in_doubt;
	struct table doubts;
};

/*
 * For Linux 2.6, where a task that wakes waits until its equal has used up a slice of
 * 100 ms, which is time enough to fill the buffer. Gives us the lowest real-time
 * priority if we may have it, but not our children.
 */
void recovery_stay_ahead(void);

/* Takes the records that describe the stream itself. */
void recovery_update(struct recovery *recovery, const struct record *record);

/* Grows the buffer, and asks for a replay without the types in @without, if it is time. */
void recovery_act(struct recovery *recovery, struct device *device, __u64 now, __u32 without);

void recovery_note_stranger(struct recovery *recovery, const struct record *sample);

/* Once a replay has settled it, or at the @last, returns how many of those may be @family's. */
__u64 recovery_settle_doubts(struct recovery *recovery, const struct family *family, bool last);

#endif
