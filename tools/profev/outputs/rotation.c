// SPDX-License-Identifier: GPL-2.0
/* The files of "record --rotate". */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "../lib/util.h"
#include "rotation.h"

struct member {
	struct member *next;
	char *path;
	struct stat status;
};

static char *take_oldest(struct rotation *rotation)
{
	struct member *member = rotation->oldest;
	char *path = member->path;

	rotation->oldest = member->next;
	free(member);
	return path;
}

/* With the time in its name, it can be found afterwards, and meets none of an earlier run. */
const char *rotation_next(struct rotation *rotation)
{
	struct member *member = zalloc(sizeof(*member));
	time_t now = time(NULL);
	char date[32];

	if (!rotation->keep && rotation->oldest)
		free(take_oldest(rotation));
	strftime(date, sizeof(date), "%Y%m%dT%H%M%SZ", gmtime(&now));
	member->path = format_string("%s.%s-%06lu", rotation->stem, date, ++rotation->begun);
	*(rotation->oldest ? &rotation->newest->next : &rotation->oldest) = member;
	rotation->newest = member;
	return member->path;
}

void rotation_begin(struct rotation *rotation, int fd, __u64 now)
{
	struct stat *status = &rotation->newest->status;
	__u64 least = fstat(fd, status) ? 0 : 2 * status->st_size;

	/* Or a crowded machine's files would hold nothing but their beginnings. */
	rotation->end_size = rotation->size && least > rotation->size ? least : rotation->size;
	rotation->end_time = rotation->interval ? now + rotation->interval : 0;
}

bool rotation_is_due(const struct rotation *rotation, int fd, __u64 now)
{
	return (rotation->end_time && now >= rotation->end_time) ||
	       (rotation->end_size && lseek(fd, 0, SEEK_CUR) >= (off_t)rotation->end_size);
}

char *rotation_delete_oldest(struct rotation *rotation)
{
	const struct member *oldest = rotation->oldest;
	struct stat now;

	if (!rotation->keep || rotation->begun - rotation->deleted <= rotation->keep)
		return NULL;

	/* The user may have moved it away to save it, and put something else there. */
	if (!lstat(oldest->path, &now) && now.st_dev == oldest->status.st_dev &&
	    now.st_ino == oldest->status.st_ino && unlink(oldest->path))
		complain("warning: cannot delete %s: %s", oldest->path, strerror(errno));
	rotation->deleted++;
	return take_oldest(rotation);
}

void rotation_free(struct rotation *rotation)
{
	while (rotation->oldest)
		free(take_oldest(rotation));
}
