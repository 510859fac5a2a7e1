// SPDX-License-Identifier: GPL-2.0
/* A strict reader of version 2 of the stream. */
#include <poll.h>

#include "stream.h"

/* In numbers, so that a change to the header cannot go unnoticed. */
static const unsigned int fixed_sizes[] = {
	[PROFEV_EXIT_TASK] = 32,	[PROFEV_EXIT_SPACE] = 32,
	[PROFEV_FORK] = 48,		[PROFEV_EXEC] = 48,
	[PROFEV_LOAD_KERNEL] = 48,	[PROFEV_UNLOAD_KERNEL] = 48,
	[PROFEV_LOAD_USER] = 64,	[PROFEV_UNLOAD_USER] = 48,
	[PROFEV_LOAD_TEXT] = 48,	[PROFEV_UNLOAD_TEXT] = 48,
	[PROFEV_COPY_SPACE] = 40,	[PROFEV_RENAME_TASK] = 24,
	[PROFEV_SAMPLE] = 48,		[PROFEV_LOST] = 104,
	[PROFEV_REPLAY_BEGIN] = 24,	[PROFEV_REPLAY_END] = 24,
	[PROFEV_REPLAY_STALLED] = 24,	[PROFEV_INFO] = 80,
	[PROFEV_FILE] = 88,
};

int start_version_2(int fd, struct profev_start start)
{
	start.size = sizeof(start);
	start.version = PROFEV_VERSION_2;
	return ioctl(fd, PROFEV_IOC_START, &start);
}

struct stream *open_stream(struct profev_start start)
{
	struct stream *stream = calloc(1, sizeof(*stream));

	check(stream);
	stream->fd = must(open(DEVICE, O_RDONLY | O_NONBLOCK | O_CLOEXEC));
	must(start_version_2(stream->fd, start));
	check_eq(next_header(stream)->type, PROFEV_INFO);
	memcpy(&stream->info, stream->batch, sizeof(stream->info));
	return stream;
}

struct stream *open_quiet_stream(__u32 mask)
{
	struct stream *stream = open_stream((struct profev_start){ .pid = getpid(), .mask = mask });

	finish_replay(stream);
	drain_stream(stream);
	return stream;
}

const void *attachment(const void *record, int kind, __u32 *size)
{
	const struct profev_header *header = record;
	const void *found = NULL;
	size_t at = header->fixed_size;

	while (at < header->size) {
		const struct profev_attachment *item = (const void *)((const char *)record + at);
		const char *data = (const char *)(item + 1);
		size_t used = item->size - (item->kind != PROFEV_KIND_BUILD_ID);

		check(item->size && item->size <= PROFEV_NAME_MAX);
		at += sizeof(*item) + (item->size + 7) / 8 * 8;
		check(at <= header->size);

		/* A text's end and the padding, which must not leak kernel memory. */
		for (; data + used < (const char *)record + at; used++)
			check_eq(data[used], 0);
		if ((int)item->kind != kind)
			continue;
		found = data;
		if (size)
			*size = item->size;
	}
	return found;
}

void check_text(const void *record, int kind, const char *expected)
{
	const char *text = attachment(record, kind, NULL);

	if (!text || strcmp(text, expected))
		fail("attachment %d is %s, not %s", kind, text ? text : "missing", expected);
}

const struct named_file *file_of(const struct stream *stream, __u64 number)
{
	if (number >= stream->file_slots || !stream->files[number])
		fail("file %llu has not been named", number);
	return stream->files[number];
}

bool is_same_file(const struct named_file *a, const struct named_file *b)
{
	return a->about.inode == b->about.inode && a->about.dev_major == b->about.dev_major &&
	       a->about.dev_minor == b->about.dev_minor &&
	       a->about.generation == b->about.generation &&
	       a->about.fingerprint == b->about.fingerprint;
}

static void keep_file(struct stream *stream, const struct profev_file *record)
{
	struct named_file *file = calloc(1, sizeof(*file));
	const char *path = attachment(record, PROFEV_KIND_NAME, NULL);
	const void *build_id;

	check(file && path && record->file);
	file->about = *record;
	file->path = strdup(path);
	build_id = attachment(record, PROFEV_KIND_BUILD_ID, &file->build_id_size);
	check(file->build_id_size <= sizeof(file->build_id));
	if (build_id)
		memcpy(file->build_id, build_id, file->build_id_size);

	if (record->file >= stream->file_slots) {
		size_t slots = 2 * record->file;

		stream->files = realloc(stream->files, slots * sizeof(*stream->files));
		check(stream->files);
		while (stream->file_slots < slots)
			stream->files[stream->file_slots++] = NULL;
	}
	check(!stream->files[record->file]);
	stream->files[record->file] = file;
	stream->file_count++;
}

static void take_in(struct stream *stream, const void *record)
{
	const struct profev_header *header = record;
	__u64 file = 0;

	check(header->type < ARRAY_SIZE(fixed_sizes));
	check_eq(header->fixed_size, fixed_sizes[header->type]);
	check(header->fixed_size <= header->size && header->size % 8 == 0);
	attachment(record, 0, NULL);

	check(header->time >= stream->time);
	stream->time = header->time;
	if (header->type == PROFEV_LOST)
		stream->lost += ((const struct profev_lost *)record)->count;
	else
		stream->delivered++;

	if (header->type == PROFEV_FILE)
		keep_file(stream, record);
	else if (header->type == PROFEV_LOAD_USER)
		file = ((const struct profev_load_user *)record)->file;
	else if (header->type == PROFEV_EXEC)
		file = ((const struct profev_exec *)record)->file;
	if (file)
		file_of(stream, file);
}

const struct profev_header *next_header(struct stream *stream)
{
	const struct profev_header *header;

	if (stream->next == stream->filled) {
		ssize_t size = read(stream->fd, stream->batch, sizeof(stream->batch));

		if (size < 0 && errno == EAGAIN)
			return NULL;
		stream->filled = must(size);
		stream->next = 0;
	}
	header = (const void *)&stream->batch[stream->next / sizeof(*stream->batch)];
	check(header->size && header->size <= stream->filled - stream->next);
	stream->next += header->size;
	take_in(stream, header);
	return header;
}

const void *expect(struct stream *stream, int type, pid_t pid)
{
	const struct profev_header *header;

	while ((header = next_header(stream)))
		if (header->type == type && (pid == ANY_PID || header->pid == (__u32)pid))
			return header;
	fail("no record of type %d from process %d", type, pid);
}

const struct profev_load_user *expect_load(struct stream *stream, pid_t pid, const void *address)
{
	const struct profev_load_user *load;

	do {
		load = expect(stream, PROFEV_LOAD_USER, pid);
	} while ((unsigned long)address < load->start || (unsigned long)address >= load->end);
	return load;
}

const struct profev_header *next_in_replay(struct stream *stream)
{
	struct pollfd device = { .fd = stream->fd, .events = POLLIN };
	const struct profev_header *header;

	while (!(header = next_header(stream)))
		must(poll(&device, 1, -1));
	return header->type == PROFEV_REPLAY_END ? NULL : header;
}

void finish_replay(struct stream *stream)
{
	while (next_in_replay(stream))
		continue;
}

unsigned int drain_stream(struct stream *stream)
{
	unsigned int count = 0;

	while (next_header(stream))
		count++;
	return count;
}
