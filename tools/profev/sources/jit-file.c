// SPDX-License-Identifier: GPL-2.0
/*
 * The formats are those of jit-interface.txt and jitdump-specification.txt, in Linux's
 * tools/perf/Documentation. A perf map has no times, so we note when each line came.
 * Any user can write these files, and nothing in them is trusted.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../lib/util.h"
#include "jit-file.h"
#include "system.h"

#define MAP_SIZE_MAX	(1 << 30)
#define BUFFER_UNIT	1024		/* stdio writes a multiple of this when it is full */
#define HOTSPOT_SIZE	" 0x000"	/* how Java, which writes only when asked, pads a size */

#define DUMP_MAGIC	0x4a695444
#define DUMP_OWN_CLOCK	1
#define DUMP_LOAD	0
#define DUMP_MOVE	1

struct dump_header {
	__u32 magic, version, size, machine, padding, pid;
	__u64 time, flags;
};

struct dump_record {
	__u32 type, size;
	__u64 time;
	__u32 pid, tid;
	__u64 vma;
	union {
		struct { __u64 start, size, index; } load;	/* its name follows */
		struct { __u64 from, start, size; } move;
	};
};

struct reading {
	struct jit_file *file;
	FILE *in;
	struct record record;	/* with the times between which the file has grown */
	record_fn *visit;
	void *context;
	bool any;
};

static void pass_name(struct reading *reading, struct record *record, __u64 size)
{
	record->end = record->start + size;
	if (record->start >= record->end || (record->name && !*record->name))
		return;
	reading->visit(reading->context, record);
	reading->any = true;
}

/* Reads up to @end, keeping what fits. Returns false if the file ends first. */
static bool read_text(FILE *in, off_t *left, int end, char text[NAME_SIZE_MAX])
{
	size_t length = 0;
	int byte = EOF;

	while (*left > 0 && (byte = getc_unlocked(in)) != EOF) {
		--*left;
		if (byte == end)
			break;
		if (length < NAME_SIZE_MAX - 1)
			text[length++] = byte;
	}
	text[length] = '\0';
	return byte == end;
}

static void read_map(struct reading *reading)
{
	struct jit_file *file = reading->file;
	off_t size = file->seen.st_size, left = size - file->offset;
	char line[NAME_SIZE_MAX];

	while (size <= MAP_SIZE_MAX && read_text(reading->in, &left, '\n', line)) {
		struct record record = reading->record;
		char *after_start, *name;
		__u64 length;

		file->offset = size - left;
		record.start = strtoull(line, &after_start, 16);
		length = strtoull(after_start, &name, 16);
		record.name = name + strspn(name, " ");
		if (!strncmp(after_start, HOTSPOT_SIZE, strlen(HOTSPOT_SIZE)))
			record.flags = JIT_NAME_OF_A_MOMENT;
		if (*after_start == ' ' && *name == ' ')
			pass_name(reading, &record, length);
	}
	file->holds_back = file->offset != size || !(size % BUFFER_UNIT);
}

static void take_dumped(struct reading *reading, const struct dump_record *raw)
{
	const struct jit_file *file = reading->file;
	off_t left = raw->size - sizeof(*raw);
	struct record record = reading->record;
	char name[NAME_SIZE_MAX];

	/* The format does not say which clock it is. */
	if (file->has_times && raw->time >= file->birth && raw->time <= record.value) {
		record.offset = raw->time;
		record.value = raw->time;
	}
	if (raw->type == DUMP_LOAD && read_text(reading->in, &left, '\0', name)) {
		record.start = raw->load.start;
		record.name = name;
		pass_name(reading, &record, raw->load.size);
	} else if (raw->type == DUMP_MOVE) {
		record.start = raw->move.start;
		record.file = raw->move.from;
		pass_name(reading, &record, raw->move.size);
	}
}

static void read_dump(struct reading *reading)
{
	const size_t head_size = offsetof(struct dump_record, pid);
	struct jit_file *file = reading->file;
	struct dump_header header;
	struct dump_record raw;

	if (!file->offset) {
		if (!fread(&header, sizeof(header), 1, reading->in) || header.magic != DUMP_MAGIC ||
		    header.size < sizeof(header))
			return;
		file->has_times = !(header.flags & DUMP_OWN_CLOCK);
		file->offset = header.size;
	}
	while (!fseeko(reading->in, file->offset, SEEK_SET) &&
	       fread(&raw, 1, sizeof(raw), reading->in) >= head_size && raw.size >= head_size &&
	       raw.size <= file->seen.st_size - file->offset) {
		if (raw.size >= sizeof(raw))
			take_dumped(reading, &raw);
		file->offset += raw.size;
	}
	file->holds_back = true;
}

/* Returns whether the bytes before the offset are others than the last time. */
static bool renew_tail(struct jit_file *file, int fd)
{
	char tail[sizeof(file->tail)] = {};
	size_t size = file->offset < (off_t)sizeof(tail) ? (size_t)file->offset : sizeof(tail);
	bool same = pread(fd, tail, size, file->offset - size) == (ssize_t)size &&
		    !memcmp(tail, file->tail, sizeof(tail));

	memcpy(file->tail, tail, sizeof(tail));
	return !same;
}

static void read_news(struct reading *reading, int fd)
{
	struct jit_file *file = reading->file;

	/* A file that is written anew tells what is there, and not since when. */
	if (renew_tail(file, fd)) {
		file->offset = 0;
		reading->record.offset = file->grew_at;
	}
	if (file->seen.st_mtime < file->birth_date) {
		file->offset = file->seen.st_size;
	} else if (!fseeko(reading->in, file->offset, SEEK_SET)) {
		file->found = true;
		if (file->is_dump)
			read_dump(reading);
		else
			read_map(reading);
	}
	renew_tail(file, fd);
}

static bool may_believe(const struct jit_file *file, const struct stat *status)
{
	return S_ISREG(status->st_mode) && (!status->st_uid || status->st_uid == file->owner);
}

static bool has_changed(const struct stat *was, const struct stat *is)
{
	return was->st_ino != is->st_ino || was->st_size != is->st_size ||
	       was->st_mtim.tv_sec != is->st_mtim.tv_sec ||
	       was->st_mtim.tv_nsec != is->st_mtim.tv_nsec;
}

bool jit_file_read(struct jit_file *file, const struct record *model, record_fn *visit,
		   void *context)
{
	struct reading reading = { file, NULL, *model, visit, context, false };
	__u64 before = clock_now(CLOCK_MONOTONIC) + file->skew;
	struct stat status;
	int fd;

	if (fstatat(file->folder, file->path, &status, AT_SYMLINK_NOFOLLOW) ||
	    !may_believe(file, &status))
		return false;
	if (!has_changed(&file->seen, &status)) {
		if (file->whole_at && !file->holds_back)
			file->whole_at = before;
		return false;
	}

	fd = openat(file->folder, file->path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return false;
	reading.in = must_have(fdopen(fd, "r"));
	if (!fstat(fd, &file->seen) && may_believe(file, &file->seen)) {
		reading.record.offset = file->whole_at;
		reading.record.value = clock_now(CLOCK_MONOTONIC) + file->skew;
		read_news(&reading, fd);
	}
	fclose(reading.in);
	if (reading.any) {
		file->whole_at = before;
		file->grew_at = before;
	}
	return reading.any;
}
