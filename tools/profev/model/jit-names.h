/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_JIT_NAMES_H
#define PROFEV_JIT_NAMES_H

#include "images.h"

/*
 * What runtimes have called their code, at each time. A name is recorded after
 * the samples that it is for, so one of these first takes the whole recording,
 * and another then takes it again, with the former as its @ahead.
 */
struct jit_names {
	bool collects;			/* it is the former */
	struct jit_names *ahead;	/* may be set at any time before the first name is needed */

	/* The rest is its own, and starts zeroed. */
	__u64 records;
	struct table spaces;	/* those that live, by id */
	struct table lists;	/* of names, by the record at which their space began */
	struct files functions;
};

struct jit_answer {
	struct file *function;	/* its name is all that it has; NULL: there is none */
	bool is_doubtful;	/* the name says that it was one of several */
	bool is_late;		/* the runtime gave it long after that time, or for one moment */
	/* If so: whether it has dropped code without a word. Read this after the last sample. */
	const bool *drops_code;
};

/* Takes every record but the samples. */
void jit_names_update(struct jit_names *names, const struct record *record);

/* Returns NULL if nothing in that address space has a name. Times must never decrease. */
struct jit_space *jit_names_at(struct jit_names *names, __u64 space, __u64 time);
struct jit_answer jit_name_of(struct jit_names *names, struct jit_space *space, __u64 address);

/* Code has run in that space's anonymous memory to which the runtime never gave a name. */
void jit_names_note_unlisted(struct jit_space *space);

/* Frees every function too, held or not. */
void jit_names_free(struct jit_names *names);

#endif
