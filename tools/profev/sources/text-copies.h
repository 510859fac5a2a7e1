/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_TEXT_COPIES_H
#define PROFEV_TEXT_COPIES_H

#include "../lib/table.h"
#include "record.h"

/* Gives a file's name to a copy of its code that a program has put in the original's place. */
struct text_copies {
	/* Filled in by the caller; the rest starts zeroed. */
	record_fn *take_record;		/* gets loads and files, without their times */
	void *context;

	struct known_file *files;	/* by their numbers */
	struct table spaces;		/* those with code that might be a copy */
	struct table members;		/* their processes */
	__u64 now, used_at;
	bool warned;
};

/* Takes each event, before it is passed on. */
void text_copies_update(struct text_copies *copies, const struct record *event);

/* Takes each sample, before it is passed on. */
void text_copies_sample(struct text_copies *copies, const struct record *sample);

/* The samples that follow are from before @now, which has passed. */
static inline void text_copies_next_batch(struct text_copies *copies, __u64 now)
{
	copies->now = now;
}

/* A sample is named only if its process is still there to be read, so it should not wait. */
bool text_copies_in_use(const struct text_copies *copies);
void text_copies_free(struct text_copies *copies);

#endif
