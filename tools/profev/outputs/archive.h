/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_ARCHIVE_H
#define PROFEV_ARCHIVE_H

#include "../model/recap.h"
#include "keeper.h"
#include "output.h"
#include "rotation.h"
#include "writer.h"

/* All that "record" leaves on disk: one recording or a row of them, and the files kept for each. */
struct archive {
	/* Filled in by the caller; the rest starts zeroed. */
	struct output output;		/* for a row, its path is their stem */
	struct rotation rotation;	/* the limits, if it @rotates */
	struct keeper keeper;		/* the limit and the device, if it @keeps_files */
	bool rotates, keeps_files;

	bool begun;			/* the command has started, so an old output may go */
	const char *failed;		/* what @writer.error is about, if not the output */
	struct model model;		/* only if it rotates or keeps files */
	struct recap recap;
	struct writer writer;
};

/* Dies if it cannot. */
void archive_open(struct archive *archive);
void archive_add_with_model(struct archive *archive, const struct record *record);

static inline void archive_add(struct archive *archive, const struct record *record)
{
	if (archive->rotates || archive->keeps_files)
		archive_add_with_model(archive, record);
	else
		writer_add(&archive->writer, record);
}

/* These return 0 or an errno, after which nothing more is written. They may be repeated. */
int archive_begin(struct archive *archive, __u64 now);
int archive_flush(struct archive *archive, __u64 now);

/* When it next has something to do, or 0. */
__u64 archive_wake_time(const struct archive *archive, __u64 now);

/* Ends this file of the row, and starts the next with @origin and all that exists. */
int archive_rotate(struct archive *archive, const struct record *origin);
int archive_finish(struct archive *archive);
void archive_free(struct archive *archive);

#endif
