/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_ROTATION_H
#define PROFEV_ROTATION_H

#include <stdbool.h>
#include <linux/types.h>

/* A row of recordings: what each is called, when it ends, and which are deleted. */
struct rotation {
	/* Filled in by the caller; the rest starts zeroed. */
	const char *stem;
	__u64 size, interval;		/* a file ends at either that is not 0 */
	unsigned long keep;		/* finished files; 0: all */

	unsigned long begun, deleted;	/* so many files */
	struct member *oldest, *newest;
	__u64 end_size, end_time;	/* of the newest; 0: none */
};

/* Names the next file. The result lasts until that file is deleted. */
const char *rotation_next(struct rotation *rotation);

/* The newest file is open as @fd, and has all that it starts with, as of @now. */
void rotation_begin(struct rotation *rotation, int fd, __u64 now);
bool rotation_is_due(const struct rotation *rotation, int fd, __u64 now);

/* Once the newest is whole: deletes one that is too many, and returns its name, to be freed. */
char *rotation_delete_oldest(struct rotation *rotation);
void rotation_free(struct rotation *rotation);

#endif
