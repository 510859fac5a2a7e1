/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_DEVICE_H
#define PROFEV_DEVICE_H

#include <stddef.h>

#include "stream1.h"
#include "stream2.h"

/* What is asked of the kernel. All may be 0. */
struct device_wishes {
	__u32 family;			/* tell only of this process and its descendants */
	const int *cgroup;		/* or of the cgroup that this descriptor is for */
	unsigned int watermark;		/* wake us at so many bytes */
	unsigned int buffer_size;
	bool hold_files;		/* if it can */
};

struct device {
	int fd;
	unsigned int version;		/* of the stream */
	unsigned int buffer_size;	/* the kernel's */
	__u32 mask;
	bool holds_files;
	bool unmount_waits;		/* for device_release_files(); whoever polls sets it */
	struct origin origin;		/* as far as the kernel knows it */
	__u64 origin_time;

	struct stream1_files files;
	struct stream2 stream2;
	const void *last;		/* the record last taken */
	size_t next, filled;		/* bytes into @batch */
	__u64 batch[8192];
};

/* Asks for the newest stream that the kernel has, and dies, saying why, if there is none. */
void device_open(struct device *device, const struct device_wishes *wishes);
void device_close(struct device *device);

/* Whether the kernel puts samples in the stream. They start when they are asked for. */
bool device_has_samples(struct device *device);
void device_start_samples(struct device *device);

/* The stream's clock. Every record older than this can be read at once. */
__u64 device_time(struct device *device);

/* Takes the next record, unless none is waiting or it is later than @until. */
bool device_take(struct device *device, __u64 until, struct record *record);

/* Whether a record has been read from the kernel and not yet taken. */
static inline bool device_holds_more(const struct device *device)
{
	return device->next < device->filled;
}

/* Returns a descriptor for a file that the kernel holds for us, or -1. */
int device_open_file(const struct device *device, const struct identity *identity);

/* We have opened all that the samples up to @time call for. */
void device_release_files(struct device *device, __u64 time);

/* Returns false if the buffer is as large as it can be. */
bool device_grow(struct device *device);

/* Version 1 can leave out the types in @without. Returns false if it failed. */
bool device_replay(struct device *device, __u32 without);

#endif
