/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_SESSION_H
#define PROFEV_SESSION_H

#include "child.h"
#include "jit-watch.h"
#include "recovery.h"
#include "sampler.h"
#include "text-copies.h"

/* Listening to the running kernel, as trace, stat and record all do. */
struct session {
	/* Filled in by the command; what it does not need stays 0. */
	char **command;			/* run this, and stop when it ends */
	pid_t pid;			/* or stop when this process does */
	__u64 duration;			/* or after so many nanoseconds */
	bool everybody;			/* and not only the family of the command or process */
	const char *cgroup;		/* or, in place of both, the path of a cgroup */
	bool spare_stdout;		/* it is ours, and not for the command to print to */
	bool wants_map;			/* all that exists, at the start and after a loss */
	bool prompt;			/* somebody is watching, so do not let records gather */
	unsigned int buffer_size;
	bool sample, stacks, idle, keep_files;
	unsigned int snapshot_size;	/* for an unwinder; with @stacks */
	unsigned int frequency;
	void *context;
	record_fn *take_record;		/* gets the origin, then all else in time order */
	/* Called after each batch, which ends at @now; returns false to stop. */
	bool (*caught_up)(void *context, __u64 now);
	__u64 wake_at;			/* end the next batch by then, unless it is 0 */

	struct family family;		/* of the command, the process or the cgroup */
	struct origin origin;
	bool ready;			/* the opening replay is over */
	bool is_last_batch;

	/* The rest is the session's own. */
	struct child child;
	int cgroup_fd;
	struct sampler sampler;
	struct recovery recovery;
	struct jit_watch jit;
	struct text_copies copies;
	struct pollfd *poll_fds;
	__u64 time;			/* of the last record passed on */
	__u64 now, deadline;
	bool saw_ourselves, cgroup_gone;
	bool described_idle, described_guest;	/* since the last loss */
	int status;			/* of a session that never began */
	struct device device;
};

/* Dies, having changed nothing, if the kernel cannot be listened to. */
void session_open(struct session *session);

/* Says why, and returns false, if it could not begin. */
bool session_run(struct session *session);

/* Between two batches: what follows goes to another file. Returns the origin of that. */
struct record session_turn_page(struct session *session);

/* Waits for the command, if there is one, and returns the status to exit with. */
int session_close(struct session *session);

#endif
