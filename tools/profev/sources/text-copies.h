/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_TEXT_COPIES_H
#define PROFEV_TEXT_COPIES_H

#include "../lib/table.h"
#include "text-places.h"

struct known_file {
	__u64 number, stamp;
	bool lacks_id, deleted;
	__u64 last_space;
	struct place last_place;	/* all that tells where a program mapped it by hand */
};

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

/* Returns false if @load may be of a copy. A memfd and hugetlb pages are deleted files too. */
static inline bool note_plain_load(struct known_file *file, const struct record *load)
{
	if (file->lacks_id && (file->deleted || load->cause == PROFEV_CAUSE_MREMAP))
		return false;
	file->last_space = load->space;
	file->last_place = (struct place){ load->start, load->end, load->offset };
	return true;
}

void text_copies_follow(struct text_copies *copies, const struct record *event);

/* Takes each event, before it is passed on. Most are of no interest, and cost no call. */
static inline void text_copies_update(struct text_copies *copies, const struct record *event)
{
	if (copies->spaces.count || event->type == RECORD_FILE ||
	    (event->type == RECORD_LOAD_USER &&
	     !(event->file && copies->files &&
	       note_plain_load(copies->files + event->file % FILE_NUMBERS, event))))
		text_copies_follow(copies, event);
}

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
