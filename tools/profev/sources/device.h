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
	bool unmount_may_wait;		/* for device_release_files(); whoever polls sets it */
	struct origin origin;		/* as far as the kernel knows it */
	__u64 origin_time;

	struct stream1_files files;
	struct stream2 stream2;
	const void *last;		/* of version 1: the record last taken */
	size_t next, filled;		/* bytes into @batch */
	__u64 batch[65536];		/* the kernel need not cut what fits in here */
};

/* Asks for the newest stream that the kernel has, and dies, saying why, if there is none. */
void device_open(struct device *device, const struct device_wishes *wishes);
void device_close(struct device *device);

/* Whether the kernel puts samples in the stream. They start when they are asked for. */
bool device_has_samples(struct device *device);
void device_start_samples(struct device *device);

/* The stream's clock. Every record older than this can be read at once. */
__u64 device_time(struct device *device);

/* Whether a record has been read from the kernel and not yet taken. */
static inline bool device_holds_more(const struct device *device)
{
	return device->next < device->filled;
}

/* The next record, if the whole of it has been read. */
static inline const struct profev_header *device_peek(const struct device *device)
{
	const struct profev_header *raw = (const void *)((char *)device->batch + device->next);
	size_t left = device->filled - device->next;

	return left >= sizeof(*raw) && left >= raw->size ? raw : NULL;
}

bool device_take_any(struct device *device, __u64 until, struct record *record);

/* Takes the next record, unless none is waiting or it is later than @until. */
static inline bool device_take(struct device *device, __u64 until, struct record *record)
{
	const struct profev_header *raw = device_peek(device);

	if (!raw || device->version == 1 || raw->time > until ||
	    !stream2_decode_user_code(raw, record))
		return device_take_any(device, until, record);
	device->next += raw->size;
	return true;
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
