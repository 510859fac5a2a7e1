/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_JIT_WATCH_H
#define PROFEV_JIT_WATCH_H

#include "../lib/table.h"
#include "record.h"

/* Follows the files in which runtimes name their code. */
struct jit_watch {
	/* Filled in by the caller; the rest starts zeroed. */
	record_fn *take_name;	/* gets each RECORD_JIT_NAME, without its own time */
	void *context;
	__u64 skew;		/* of the recording's clock from CLOCK_MONOTONIC */

	struct table runtimes;	/* by their address spaces */
	struct table files;	/* those whose mapping is a sign of one, by number */
	struct runtime *busy;	/* a list of those that have just named something */
	unsigned int folders_held;
};

/* Whether @record, a RECORD_FILE or a RECORD_LOAD_USER, could be a JIT's doing. */
bool is_sign_of_jit(const struct record *record);

/* Takes each event, before it is passed on. */
void jit_watch_update(struct jit_watch *watch, const struct record *event);

/* Reads the files that are due or, if this is the @last time, all. */
void jit_watch_look(struct jit_watch *watch, bool last);

/* Reads only those of the busy runtimes. The more often, the surer are the times. */
void jit_watch_glance(struct jit_watch *watch);
void jit_watch_free(struct jit_watch *watch);

#endif
