// SPDX-License-Identifier: GPL-2.0
/* The file that "record" writes. */
#include <assert.h>
#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "../lib/crc32.h"
#include "../lib/io.h"
#include "../lib/util.h"
#include "attachments.h"
#include "numbers.h"
#include "writer.h"

#define BLOCK_SIZE	4000		/* about the most that a cut takes with it */
#define BLOCK_MAX	(60 << 10)	/* with the longest record at its end */

/* What the commonest types use; see record.h. */
#define EXIT_FIELDS	(1 << FIELD_PID | 1 << FIELD_TID | 1 << FIELD_SPACE | 1 << FIELD_CAUSE)
#define COPY_FIELDS	(EXIT_FIELDS | 1 << FIELD_VALUE)
#define UNLOAD_FIELDS	(EXIT_FIELDS | 1 << FIELD_START | 1 << FIELD_END)
#define LOAD_FIELDS	(UNLOAD_FIELDS | 1 << FIELD_FILE | 1 << FIELD_OFFSET)
#define SAMPLE_FIELDS	(EXIT_FIELDS | 1 << FIELD_START | 1 << FIELD_FLAGS | 1 << FIELD_VALUE)
#define FILE_FIELDS	(1 << FIELD_CAUSE | 1 << FIELD_FILE | 1 << FIELD_FLAGS)
#define LONG_FIELDS	(1 << FIELD_START | 1 << FIELD_END | 1 << FIELD_SPACE | 1 << FIELD_VALUE)

static_assert(BLOCK_SIZE + 2 * NAME_SIZE_MAX + NUMBER_MAX * STACK_DEPTH_MAX +
	      SNAPSHOT_SIZE_MAX + 2048 < BLOCK_MAX,
	      "a record fits in any block that is not full");

static bool has_attachments(const struct record *record)
{
	return record->name || record->section || record->identity || record->stack ||
	       record->loss || record->origin;
}

struct fields {
	__u8 *at;
	unsigned int used;	/* by this type of record */
	unsigned int mask;
};

/* Returns whether @value is news. Most are not, and cost one comparison. */
static inline __attribute__((__always_inline__))
bool put_field(struct fields *fields, enum field field, __u64 value, __u64 last)
{
	if (!(fields->used & 1 << field) || __builtin_expect(value == last, true))
		return false;
	fields->mask |= 1 << field;
	if (LONG_FIELDS & 1 << field)
		fields->at = put_long_number(fields->at, fold_sign(value - last));
	else
		fields->at = put_number(fields->at, fold_sign(value - last));
	return true;
}

/* Inlined, so that the fields that are not @used cost nothing. */
static inline __attribute__((__always_inline__))
__u8 *put_record(__u8 *at, const struct record *record, struct history *history, unsigned int used)
{
	struct record *last = history->last + record->type;
	struct fields out = { at + 3, used, 0 };
	__u64 elapsed = record->time - history->time;

	history->time = record->time;
	*at = record->type;
	/* In a storm the time takes two bytes, and they need no loop. */
	if (elapsed >= 1 << 7 && elapsed < 1 << 14) {
		put_two_bytes(out.at, elapsed);
		out.at += 2;
	} else {
		out.at = put_number(out.at, elapsed);
	}
	if (put_field(&out, FIELD_START, record->start, last->start))
		last->start = record->start;
	if (put_field(&out, FIELD_END, record->end, last->end))
		last->end = record->end;
	if (put_field(&out, FIELD_PID, record->pid, last->pid))
		last->pid = record->pid;
	if (put_field(&out, FIELD_TID, record->tid, last->tid))
		last->tid = record->tid;
	if (put_field(&out, FIELD_SPACE, record->space, history->space))
		history->space = record->space;
	if (put_field(&out, FIELD_FLAGS, record->flags, last->flags))
		last->flags = record->flags;
	if (put_field(&out, FIELD_FILE, record->file, last->file))
		last->file = record->file;
	if (put_field(&out, FIELD_CAUSE, record->cause, last->cause))
		last->cause = record->cause;
	if (put_field(&out, FIELD_OFFSET, record->offset, last->offset))
		last->offset = record->offset;
	if (put_field(&out, FIELD_FROM_PID, record->from_pid, last->from_pid))
		last->from_pid = record->from_pid;
	if (put_field(&out, FIELD_FROM_TID, record->from_tid, last->from_tid))
		last->from_tid = record->from_tid;
	if (put_field(&out, FIELD_VALUE, record->value, last->value))
		last->value = record->value;
	if (used & 1 << FIELD_ATTACHMENTS && has_attachments(record)) {
		out.mask |= 1 << FIELD_ATTACHMENTS;
		out.at = put_attachments(out.at, record, history);
	}
	put_two_bytes(at + 1, out.mask);
	return out.at;
}

static void open_block(struct writer *writer, __u8 *at)
{
	writer->block = at;
	writer->next = at + sizeof(struct block_header);
}

static void close_block(struct writer *writer)
{
	size_t size = writer->next - writer->block - sizeof(struct block_header);
	struct block_header header = { htole16(size), htole16(~size) };
	__le32 checksum;

	if (!size)
		return;
	memcpy(writer->block, &header, sizeof(header));
	writer->checksum = crc32c(writer->checksum, writer->block, sizeof(header) + size);
	checksum = htole32(writer->checksum);
	open_block(writer, mempcpy(writer->next, &checksum, sizeof(checksum)));
}

int writer_flush(struct writer *writer)
{
	close_block(writer);
	if (!writer->error &&
	    !write_all(writer->fd, writer->buffer, writer->block - writer->buffer))
		writer->error = errno;
	open_block(writer, writer->buffer);
	return writer->error;
}

void writer_begin(struct writer *writer, int fd)
{
	struct file_header header = { FILE_MAGIC, htole32(FILE_VERSION), 0 };

	writer->fd = fd;
	writer->checksum = crc32c(0, &header, sizeof(header));
	open_block(writer, mempcpy(writer->buffer, &header, sizeof(header)));
}

static __attribute__((__noinline__)) void next_block(struct writer *writer)
{
	close_block(writer);
	if (writer->block - writer->buffer > WRITER_BUFFER - BLOCK_MAX)
		writer_flush(writer);
}

static void advance(struct writer *writer, __u8 *next)
{
	writer->next = next;
	if (next - writer->block >= BLOCK_SIZE)
		next_block(writer);
}

static __attribute__((__noinline__)) void add_any(struct writer *writer,
						  const struct record *record)
{
	advance(writer, put_record(writer->next, record, &writer->history, ~0U));
}

static __attribute__((__noinline__)) void add_file(struct writer *writer, const struct record *file)
{
	__u8 *at = put_record(writer->next, file, &writer->history, FILE_FIELDS);

	writer->next[1] |= 1 << FIELD_ATTACHMENTS;	/* in the mask's first byte */
	advance(writer, put_file_attachment(at, file, &writer->history));
}

void writer_add(struct writer *writer, const struct record *record)
{
	struct history *history = &writer->history;

	if (record->type == RECORD_UNLOAD_USER)
		advance(writer, put_record(writer->next, record, history, UNLOAD_FIELDS));
	else if (record->type == RECORD_LOAD_USER && !record->name)
		advance(writer, put_record(writer->next, record, history, LOAD_FIELDS));
	else if (record->type == RECORD_SAMPLE && !record->stack)
		advance(writer, put_record(writer->next, record, history, SAMPLE_FIELDS));
	else if (record->type == RECORD_EXIT_TASK || record->type == RECORD_EXIT_SPACE)
		advance(writer, put_record(writer->next, record, history, EXIT_FIELDS));
	else if (record->type == RECORD_COPY_SPACE)
		advance(writer, put_record(writer->next, record, history, COPY_FIELDS));
	else if (record->type == RECORD_FILE && record->name && record->identity)
		add_file(writer, record);
	else
		add_any(writer, record);
}

int writer_end(struct writer *writer)
{
	struct record end = { .type = RECORD_END, .time = writer->history.time };

	writer_add(writer, &end);
	free(writer->history.store);
	writer->history.store = NULL;
	return writer_flush(writer);
}
