/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_FORMAT_H
#define PROFEV_FORMAT_H

/* What the writer and the readers agree on. Documentation/recording.md describes it. */
#include <stddef.h>

#include "record.h"

#define FILE_MAGIC		"PROFEV\0\n"
#define FILE_VERSION		3

struct file_header {
	char magic[8];
	__u32 version;		/* little-endian; version 1 is in its machine's order */
	__u32 reserved;
};

/* From version 2 on, a file is blocks: this, @size bytes of records, and a CRC-32C. */
struct block_header {
	__le16 size;
	__le16 complement;	/* of @size, to tell a damaged size from a short file */
};

/* The bits of a record's mask. A new field goes at the end. */
enum field {
	FIELD_ATTACHMENTS,
	FIELD_START, FIELD_END, FIELD_PID, FIELD_TID, FIELD_SPACE, FIELD_FLAGS, FIELD_FILE,
	FIELD_CAUSE, FIELD_OFFSET, FIELD_FROM_PID, FIELD_FROM_TID, FIELD_VALUE,
	KNOWN_FIELDS
};

enum attachment {
	ATTACHED_NO_MORE,
	ATTACHED_NAME,
	ATTACHED_SECTION,
	ATTACHED_BUILD_ID,
	ATTACHED_IDENTITY,
	ATTACHED_STACK,
	ATTACHED_LOSS,
	ATTACHED_ORIGIN,
	ATTACHED_RELEASE,
	ATTACHED_MACHINE,
	ATTACHED_CLOCK,
	ATTACHED_REGISTERS,
	ATTACHED_STACK_BYTES,
	ATTACHED_FILE,			/* from version 3 on, as is the next */
	ATTACHED_SNAPSHOT,
};

/* The attachments that are lists of numbers: where each goes. A new one goes at the end. */
static const size_t identity_numbers[] = {
	offsetof(struct identity, dev_major), offsetof(struct identity, dev_minor),
	offsetof(struct identity, inode), offsetof(struct identity, generation),
	offsetof(struct identity, fingerprint), offsetof(struct identity, size),
	offsetof(struct identity, mtime_sec), offsetof(struct identity, mtime_nsec),
};

/* Those of them that an ATTACHED_FILE tells as differences. A fingerprint's is no shorter. */
static const size_t file_numbers[] = {
	offsetof(struct identity, dev_major), offsetof(struct identity, dev_minor),
	offsetof(struct identity, inode), offsetof(struct identity, generation),
	offsetof(struct identity, size), offsetof(struct identity, mtime_sec),
	offsetof(struct identity, mtime_nsec),
};

static const size_t loss_numbers[] = {
	offsetof(struct loss, types),
	offsetof(struct loss, spaces[0]), offsetof(struct loss, spaces[1]),
	offsetof(struct loss, spaces[2]), offsetof(struct loss, spaces[3]),
	offsetof(struct loss, tasks[0]), offsetof(struct loss, tasks[1]),
	offsetof(struct loss, tasks[2]), offsetof(struct loss, tasks[3]),
};

static const size_t origin_numbers[] = {
	offsetof(struct origin, stream), offsetof(struct origin, period),
	offsetof(struct origin, cpus), offsetof(struct origin, wall_time),
	offsetof(struct origin, flags), offsetof(struct origin, register_mask),
};

/*
 * A stack's outer frames seldom change. So each snapshot is written into a store,
 * at a place that goes by its address, and is told only as far as it differs.
 * This number keeps apart the stacks of threads, which lie a power of two apart.
 */
#define STORE_PLACES		1000000
#define STORE_SIZE		(STORE_PLACES + SNAPSHOT_SIZE_MAX)

/* What a record is told as the difference from. */
struct history {
	__u64 time, space;			/* of the last record */
	struct record last[RECORD_TYPES];	/* of each type */
	struct identity file;			/* the last ATTACHED_FILE's, as is the path */
	size_t path_length;
	char path[NAME_SIZE_MAX];
	__u8 *store;				/* from the first snapshot on */
};

static inline __u64 *number_at(const void *structure, size_t place)
{
	return (__u64 *)((char *)structure + place);
}

/* Keeps small differences small, whichever their sign. */
static inline __u64 fold_sign(__u64 difference)
{
	return difference << 1 ^ -(difference >> 63);
}

static inline __u64 unfold_sign(__u64 number)
{
	return number >> 1 ^ -(number & 1);
}

#endif
