// SPDX-License-Identifier: GPL-2.0
/*
 * craft [VERSION] < SCRIPT > RECORDING: makes a recording, of the current version unless told 1.
 *
 * Each line is a record: its type, then FIELD=VALUE words. pid= also sets tid.
 * Time counts the lines unless time= says otherwise. In name=, %XX is a byte,
 * and %00 ends a module's name before its section's. An exec, and a load with
 * flag 1, describe a file: name=, inode=, and flags 2 and 4.
 *
 * Version 1 lacks the types from "origin" on, and the fields from "comm" on.
 * Elsewhere an exec renames its task, after its file unless comm= is given.
 * stack= lists callers with commas. registers= lists a snapshot's ABI and then its
 * registers, and bytes= is its stack in hexadecimal. "block" starts a new block.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../../tools/profev/lib/crc32.h"
#include "../../tools/profev/lib/util.h"
#include "../../tools/profev/outputs/writer.h"
#include "../../tools/profev/sources/stream1.h"

#define BLOCK		62
#define HAS_FILE	1

static struct line {
	struct record record;
	struct identity identity;
	struct loss loss;
	struct origin origin;
	const char *comm;
	__u16 version;		/* these two override what version 1 would have */
	__u32 name_size;
	size_t name_length;
} line;
static char name[NAME_SIZE_MAX + 8];
static struct stack stack;
static struct snapshot snapshot;
static struct writer writer;

#define FIELD(name, member) { name, &(member), sizeof(member) }

static const struct {
	const char *name;
	void *place;
	size_t size;
} fields[] = {
	FIELD("pid", line.record.pid),
	FIELD("pid", line.record.tid),
	FIELD("tid", line.record.tid),
	FIELD("space", line.record.space),
	FIELD("start", line.record.start),
	FIELD("end", line.record.end),
	FIELD("offset", line.record.offset),
	FIELD("cause", line.record.cause),
	FIELD("flags", line.record.flags),
	FIELD("inode", line.identity.inode),
	FIELD("minor", line.identity.dev_minor),
	FIELD("major", line.identity.dev_major),
	FIELD("value", line.record.value),
	FIELD("time", line.record.time),
	FIELD("from", line.record.from_pid),
	FIELD("from", line.record.from_tid),
	FIELD("from_tid", line.record.from_tid),
	FIELD("version", line.version),
	FIELD("name_size", line.name_size),
	/* comm, stack, build_id, release, machine, and: */
	FIELD("file", line.record.file),
	FIELD("generation", line.identity.generation),
	FIELD("fingerprint", line.identity.fingerprint),
	FIELD("size", line.identity.size),
	FIELD("mtime", line.identity.mtime_sec),
	FIELD("mtime_nsec", line.identity.mtime_nsec),
	FIELD("kernel_depth", stack.kernel_depth),
	FIELD("types", line.loss.types),
	FIELD("spaces", line.loss.spaces[0]),
	FIELD("tasks", line.loss.tasks[0]),
	FIELD("period", line.origin.period),
	FIELD("register_mask", line.origin.register_mask),
	FIELD("wall_time", line.origin.wall_time),
};

static const struct {
	const char *name;
	__u16 type;
} types[] = {
	{ "sample", RECORD_SAMPLE }, { "fork", RECORD_FORK }, { "exec", RECORD_EXEC },
	{ "exit", RECORD_EXIT_TASK }, { "exit-space", RECORD_EXIT_SPACE },
	{ "load", RECORD_LOAD_USER }, { "unload", RECORD_UNLOAD_USER },
	{ "load-kernel", RECORD_LOAD_KERNEL }, { "unload-kernel", RECORD_UNLOAD_KERNEL },
	{ "lost", RECORD_LOST }, { "samples-lost", RECORD_SAMPLES_LOST }, { "future", 60 },
	{ "replay-begin", RECORD_REPLAY_BEGIN }, { "replay-end", RECORD_REPLAY_END },
	{ "origin", RECORD_ORIGIN }, { "file", RECORD_FILE }, { "rename", RECORD_RENAME },
	{ "copy-space", RECORD_COPY_SPACE }, { "load-text", RECORD_LOAD_TEXT },
	{ "unload-text", RECORD_UNLOAD_TEXT }, { "jit-name", RECORD_JIT_NAME },
	{ "block", BLOCK },
};

static __u16 type_of(const char *word)
{
	for (size_t i = 0; word && i < ARRAY_SIZE(types); i++)
		if (!strcmp(word, types[i].name))
			return types[i].type;
	errx(EXIT_FAILURE, "a line must start with a type");
}

static void set_name(const char *text)
{
	size_t length = 0;

	while (*text && length < NAME_SIZE_MAX - 1) {
		if (*text == '%' && sscanf(text + 1, "%2hhx", (__u8 *)&name[length]) == 1)
			text += 3;
		else
			name[length] = *text++;
		length++;
	}
	memset(name + length, 0, 8);
	line.name_length = length;
	line.record.name = name;
	if (strlen(name) < length)
		line.record.section = name + strlen(name) + 1;
}

static void set_stack(char *text)
{
	for (stack.depth = 0; *text && stack.depth < STACK_DEPTH_MAX; text += *text == ',')
		stack.callers[stack.depth++] = strtoull(text, &text, 0);
	line.record.stack = &stack;
}

static void set_registers(char *text)
{
	static __u64 registers[REGISTERS_MAX];

	snapshot = (struct snapshot){ .registers = registers, .bytes = "" };
	snapshot.abi = strtoull(text, &text, 0);
	while (*text == ',' && snapshot.register_count < REGISTERS_MAX)
		registers[snapshot.register_count++] = strtoull(text + 1, &text, 0);
	line.record.snapshot = &snapshot;
}

static void set_bytes(const char *text)
{
	static __u8 bytes[SNAPSHOT_SIZE_MAX];

	for (snapshot.bytes = bytes; sscanf(text, "%2hhx", &bytes[snapshot.size]) == 1; text += 2)
		snapshot.size++;
}

static void set_build_id(const char *text)
{
	struct identity *identity = &line.identity;

	for (; identity->build_id_size < BUILD_ID_MAX &&
	     sscanf(text, "%2hhx", &identity->build_id[identity->build_id_size]) == 1; text += 2)
		identity->build_id_size++;
	line.record.identity = identity;
}

static void set_number(const char *key, const char *text)
{
	__u64 value = strtoull(text, NULL, 0);
	bool known = false;

	/* The low bytes come first on the machines that run these tests. */
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		if (!strcmp(key, fields[i].name)) {
			memcpy(fields[i].place, &value, fields[i].size);
			known = true;
		}
	}
	if (!known)
		errx(EXIT_FAILURE, "no field %s", key);
}

static void parse_line(char *text, __u64 time)
{
	char *key, *value;

	line = (struct line){ .record = { .time = time, .type = type_of(strtok(text, "\n\t ")) } };
	stack.kernel_depth = 0;
	while ((key = strtok(NULL, "\n\t =")) && (value = strtok(NULL, "\n\t "))) {
		if (!strcmp(key, "name"))
			set_name(value);
		else if (!strcmp(key, "comm"))
			line.comm = value;
		else if (!strcmp(key, "stack"))
			set_stack(value);
		else if (!strcmp(key, "registers"))
			set_registers(value);
		else if (!strcmp(key, "bytes"))
			set_bytes(value);
		else if (!strcmp(key, "build_id"))
			set_build_id(value);
		else if (!strcmp(key, "release"))
			snprintf(line.origin.release, sizeof(line.origin.release), "%s", value);
		else if (!strcmp(key, "machine"))
			snprintf(line.origin.machine, sizeof(line.origin.machine), "%s", value);
		else
			set_number(key, value);
	}
}

static void put_version_1(const void *data, size_t size, bool ends_record)
{
	static __u32 checksum;

	checksum = crc32(checksum, data, size);
	fwrite(data, 1, size, stdout);
	if (ends_record)
		fwrite(&checksum, sizeof(checksum), 1, stdout);
}

static void write_version_1(void)
{
	const struct record *record = &line.record;
	size_t padded = record->name ? (line.name_length + 8) & ~7 : 0;
	struct profev_record raw = {
		.size = sizeof(raw) + padded,
		.version = line.version ? line.version : 1,
		.type = record->type == RECORD_SAMPLES_LOST ? FILE1_SAMPLES_LOST :
			record->type == RECORD_END ? FILE1_END : record->type,
		.cause = record->cause,
		.flags = record->flags,
		.name_size = line.name_size ? line.name_size : padded ? line.name_length + 1 : 0,
		.time = record->time,
		.pid = record->pid,
		.tid = record->tid,
		.space = record->space,
		.start = record->start,
		.end = record->end,
		.offset = record->offset,
		.inode = line.identity.inode,
		.dev_major = line.identity.dev_major,
		.dev_minor = line.identity.dev_minor,
		.from_pid = record->from_pid,
		.from_tid = record->from_tid,
		.value = record->value,
	};

	if (record->type == BLOCK)
		return;
	put_version_1(&raw, sizeof(raw), false);
	put_version_1(name, padded, true);
}

/* Moves the description of a file out of the line's record, into one before it. */
static void write_file(struct record *record)
{
	static __u64 files;
	struct record file = {
		.time = record->time,
		.type = RECORD_FILE,
		.flags = record->flags & ~HAS_FILE,
		.file = 1 + files++ % 1000,
		.name = record->name,
		.identity = &line.identity,
	};

	writer_add(&writer, &file);
	record->file = file.file;
	record->flags = 0;
	record->name = NULL;
	record->identity = NULL;
}

static void write_rename(const struct record *exec)
{
	struct record rename = {
		.time = exec->time,
		.type = RECORD_RENAME,
		.pid = exec->pid,
		.tid = exec->tid,
		.name = line.comm ? line.comm : basename(or_empty(exec->name)),
	};

	writer_add(&writer, &rename);
}

static void write_current_version(void)
{
	static bool has_origin;
	struct record *record = &line.record;

	if (record->type == RECORD_ORIGIN) {
		strcpy(line.origin.clock, "monotonic");
		line.origin.stream = 2;
		line.origin.flags = record->flags;
		record->origin = &line.origin;
	} else if (!has_origin) {
		writer_add(&writer, &(struct record){ .type = RECORD_ORIGIN });
	}
	has_origin = true;

	if (record->type == RECORD_EXEC) {
		write_rename(record);
		write_file(record);
		record->flags = RECORD_NEW_SPACE;
	} else if (record->type == RECORD_LOAD_USER && record->flags & HAS_FILE) {
		write_file(record);
	} else if (record->type == RECORD_FILE) {
		record->identity = &line.identity;
	} else if (line.loss.types) {
		record->loss = &line.loss;
	}

	if (record->type == BLOCK)
		writer_flush(&writer);
	else
		writer_add(&writer, record);
}

int main(int argc, char **argv)
{
	static char text[8 * NAME_SIZE_MAX];
	bool old = argc > 1 && !strcmp(argv[1], "1");
	__u64 time = 0;

	if (old)
		put_version_1(&(struct file_header){ FILE_MAGIC, 1, 0 },
			      sizeof(struct file_header), false);
	else
		writer_begin(&writer, STDOUT_FILENO);

	while (fgets(text, sizeof(text), stdin)) {
		parse_line(text, ++time);
		if (old)
			write_version_1();
		else
			write_current_version();
	}

	if (!old)
		return writer_end(&writer) ? EXIT_FAILURE : EXIT_SUCCESS;
	line = (struct line){ .record = { .time = line.record.time, .type = RECORD_END } };
	write_version_1();
	return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
