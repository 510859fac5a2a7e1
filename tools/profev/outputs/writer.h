/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_WRITER_H
#define PROFEV_WRITER_H

#include "../sources/format.h"

#define WRITER_BUFFER	(128 << 10)

/* Writes a recording, of the current version. */
struct writer {
	int fd;
	int error;		/* of the first failed write; nothing follows it */
	__u32 checksum;		/* of the header and the blocks so far */
	__u8 *block;		/* the header of the one being filled */
	__u8 *next;
	struct history history;
	__u8 buffer[WRITER_BUFFER];
};

/* @writer must be zeroed. */
void writer_begin(struct writer *writer, int fd);
void writer_add(struct writer *writer, const struct record *record);

/* These return 0, or the errno of any write so far that failed. */
int writer_flush(struct writer *writer);
int writer_end(struct writer *writer);

#endif
