/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_TEXT_PLACES_H
#define PROFEV_TEXT_PLACES_H

#include <sys/types.h>

#include "record.h"

/* Whole pages of a file, and where in a process they belong. */
struct place {
	__u64 start, end, offset;
};

struct mapping {
	struct place place;
	__u64 device, inode;
	char *name;
};

/* An ELF file of which a running process has mapped something. */
struct mapped_file {
	int fd;
	const struct record *record;		/* a RECORD_FILE, without a number */
	const struct mapping *mappings;		/* all of this file's */
	size_t mapping_count;
};

typedef void place_fn(void *context, const struct mapped_file *file, const struct place *place);

/*
 * Gives each place at which a file's code may belong, by its program headers
 * and by what is still mapped of it. These are guesses, and some come twice.
 */
void find_text_places(pid_t pid, place_fn *take, void *context);

/* Whether @pid has all of @place mapped, and none of it writable. False if not known. */
bool is_read_only(pid_t pid, const struct place *place);

#endif
