// SPDX-License-Identifier: GPL-2.0
/* What follows a loss, and what forestalls one. */
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../lib/util.h"
#include "recovery.h"
#include "system.h"

#define LEAST_PATIENCE	(50 * NSEC_PER_MSEC)
#define MOST_PATIENCE	(60 * NSEC_PER_SEC)

struct doubt {
	struct entry entry;	/* by pid */
	__u64 samples;
};

/* musl has no wrapper that works. */
static void set_policy(int policy, int priority)
{
	struct sched_param param = { .sched_priority = priority };

	syscall(SYS_sched_setscheduler, 0, policy, &param);
}

static void restore_policy(void)
{
	set_policy(SCHED_OTHER, 0);
}

/* A low nice value would not do: whoever has used up its own slice waits for all others. */
void recovery_stay_ahead(void)
{
	if (syscall(SYS_sched_getscheduler, 0) == SCHED_OTHER &&
	    !pthread_atfork(NULL, NULL, restore_policy))
		set_policy(SCHED_FIFO, 1);
}

/*
 * Replays get at most half of the time. One that a loss has spoilt, when the
 * buffer can grow no more, doubles the wait for the next, so that none loops.
 */
static void end_replay(struct recovery *recovery, __u64 time)
{
	if (!recovery->replaying)
		return;
	recovery->replaying = false;
	if (!recovery->needs_replay || !recovery->at_limit)
		recovery->patience = LEAST_PATIENCE;
	else if (recovery->patience < MOST_PATIENCE)
		recovery->patience = 2 * recovery->patience + LEAST_PATIENCE;
	recovery->not_before = time + recovery->patience;
	if (recovery->began_at)
		recovery->not_before += time - recovery->began_at;
}

static void take_loss(struct recovery *recovery, const struct record *lost)
{
	recovery->overflowed = true;
	if (recovery->wants_map && loss_hits(lost, ~RECORD_BIT(RECORD_SAMPLE)))
		recovery->needs_replay = true;
	recovery->in_doubt |= loss_hits(lost, RECORD_BIT(RECORD_FORK));
	if (loss_hits(lost, RECORD_BIT(RECORD_REPLAY_END) | RECORD_BIT(RECORD_REPLAY_STALLED)))
		end_replay(recovery, lost->time);
}

void recovery_update(struct recovery *recovery, const struct record *record)
{
	switch (record->type) {
	case RECORD_LOST:
		take_loss(recovery, record);
		break;
	case RECORD_REPLAY_BEGIN:
		recovery->began_at = record->time;
		break;
	case RECORD_REPLAY_STALLED:
	case RECORD_REPLAY_END:
		recovery->stalled_at = record->type == RECORD_REPLAY_END ? 0 : record->time;
		end_replay(recovery, record->time);
		break;
	}
}

void recovery_act(struct recovery *recovery, struct device *device, __u64 now, __u32 without)
{
	if (recovery->overflowed)
		recovery->at_limit = !device_grow(device);
	recovery->overflowed = false;

	if (!recovery->needs_replay || recovery->replaying || now < recovery->not_before ||
	    !device_replay(device, without))
		return;
	recovery->needs_replay = false;
	recovery->has_retried = true;
	recovery->replaying = true;
	recovery->began_at = 0;
	recovery->stalled_at = 0;
}

void recovery_note_stranger(struct recovery *recovery, const struct record *sample)
{
	struct doubt *doubt;

	if (!recovery->in_doubt || sample->pid == ID_RELEASED)
		return;
	doubt = table_find(&recovery->doubts, sample->pid);
	if (!doubt) {
		doubt = zalloc(sizeof(*doubt));
		table_add(&recovery->doubts, &doubt->entry, sample->pid);
	}
	doubt->samples += sample->type == RECORD_SAMPLE ? 1 : sample->value;
}

struct verdict {
	const struct family *family;
	bool informed;
	__u64 samples;
};

/* Only a process that lives and was not listed is surely a stranger. */
static void judge(void *context, void *entry)
{
	struct verdict *verdict = context;
	const struct doubt *doubt = entry;
	__u32 pid = doubt->entry.key;

	if (pid != verdict->family->outsider &&
	    (!verdict->informed || family_has(verdict->family, pid) || process_has_ended(pid)))
		verdict->samples += doubt->samples;
}

__u64 recovery_settle_doubts(struct recovery *recovery, const struct family *family, bool last)
{
	struct verdict verdict = {
		.family = family,
		.informed = !recovery->needs_replay && !recovery->replaying,
	};

	if (!recovery->in_doubt || !(verdict.informed || last))
		return 0;
	table_for_each(&recovery->doubts, judge, &verdict);
	table_clear(&recovery->doubts, free);
	recovery->in_doubt = false;
	return verdict.samples;
}
