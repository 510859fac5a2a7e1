/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_RECAP_H
#define PROFEV_RECAP_H

#include "model.h"

/* Lets a recording begin in the middle of a stream, by telling what the stream has so far. */
struct recap {
	/* Filled in by the caller; the rest starts zeroed. */
	struct model *model;
	record_fn *put;
	void *context;

	__u8 told_files[FILE_NUMBERS / 8];	/* a bit for each that this recording has */
	struct table named_spaces;		/* those in which a JIT has named code */
	struct files functions;
	struct early_name *early, **early_end;	/* names that were read before their time */
};

/* Takes each record before it is written, and after the model has. It may put one first. */
void recap_update(struct recap *recap, const struct record *record);

/* Puts @origin, and a replay of all that exists at its time. */
void recap_tell(struct recap *recap, const struct record *origin);
void recap_free(struct recap *recap);

#endif
