// SPDX-License-Identifier: GPL-2.0
/* The kernel's records of version 2. */
#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "../lib/util.h"
#include "stream2.h"

static_assert(PROFEV_FILES_KEPT == FILE_NUMBERS, "the kernel's numbers are kept as they are");
static_assert(PROFEV_LOST_BITS == LOSS_BITS, "and so are its sets");
static_assert(PROFEV_FLAG_UNREACHABLE == RECORD_FOREIGN && PROFEV_FLAG_LAYERED == RECORD_LAYERED,
	      "and its flags");

#define FILE_FLAGS	(RECORD_DELETED | RECORD_SHORT_NAME | RECORD_FOREIGN | RECORD_LAYERED)

union fixed {
	struct profev_header header;
	struct profev_info info;
	struct profev_file file;
	struct profev_copy_space copy;
	struct profev_fork fork;
	struct profev_exec exec;
	struct profev_exit exit;
	struct profev_load_user load;
	struct profev_unload_user unload;
	struct profev_kernel kernel;
	struct profev_sample sample;
	struct profev_lost lost;
};

/* 0 for a type that we do not know. Those that we do have the same number in a record. */
static const __u8 fixed_sizes[RECORD_TYPES] = {
	[PROFEV_EXIT_TASK]	= sizeof(struct profev_exit),
	[PROFEV_EXIT_SPACE]	= sizeof(struct profev_exit),
	[PROFEV_FORK]		= sizeof(struct profev_fork),
	[PROFEV_EXEC]		= sizeof(struct profev_exec),
	[PROFEV_LOAD_KERNEL]	= sizeof(struct profev_kernel),
	[PROFEV_LOAD_USER]	= sizeof(struct profev_load_user),
	[PROFEV_UNLOAD_KERNEL]	= sizeof(struct profev_kernel),
	[PROFEV_UNLOAD_USER]	= sizeof(struct profev_unload_user),
	[PROFEV_COPY_SPACE]	= sizeof(struct profev_copy_space),
	[PROFEV_RENAME_TASK]	= sizeof(struct profev_header),
	[PROFEV_LOAD_TEXT]	= sizeof(struct profev_kernel),
	[PROFEV_UNLOAD_TEXT]	= sizeof(struct profev_kernel),
	[PROFEV_SAMPLE]		= sizeof(struct profev_sample),
	[PROFEV_LOST]		= sizeof(struct profev_lost),
	[PROFEV_REPLAY_BEGIN]	= sizeof(struct profev_header),
	[PROFEV_REPLAY_END]	= sizeof(struct profev_header),
	[PROFEV_REPLAY_STALLED]	= sizeof(struct profev_header),
	[PROFEV_INFO]		= offsetof(struct profev_info, idle_start),
	[PROFEV_FILE]		= sizeof(struct profev_file),
};

static void decode_file(struct stream2 *stream, const struct profev_file *file,
			struct record *record)
{
	stream->identity = (struct identity){
		.dev_major = file->dev_major,
		.dev_minor = file->dev_minor,
		.inode = file->inode,
		.generation = file->generation,
		.fingerprint = file->fingerprint,
		.size = file->size,
		.mtime_sec = file->mtime_sec,
		.mtime_nsec = file->mtime_nsec,
	};
	record->identity = &stream->identity;
	record->file = file->file;
	record->flags = file->flags & FILE_FLAGS;
}

static void decode_lost(struct stream2 *stream, const struct profev_lost *lost,
			struct record *record)
{
	stream->loss.types = lost->types;
	memcpy(stream->loss.spaces, lost->spaces, sizeof(lost->spaces));
	memcpy(stream->loss.tasks, lost->tasks, sizeof(lost->tasks));
	record->loss = &stream->loss;
	record->value = lost->count;
}

static void decode_info(struct stream2 *stream, const struct profev_info *info,
			struct record *record)
{
	stream->origin.stream = info->version;
	stream->origin.period = info->sample_period;
	stream->hidden = info->hidden;
	stream->types = info->types;
	stream->clock_step = info->clock_step;
	if (info->header.fixed_size >= sizeof(*info)) {
		stream->has_cgroups = true;
		stream->idle_start = info->idle_start;
		stream->idle_end = info->idle_end;
	}
	record->origin = &stream->origin;
}

static void decode_fixed(struct stream2 *stream, const union fixed *raw, struct record *record)
{
	switch (record->type) {
	case RECORD_LOAD_USER:
		stream2_decode_load(&raw->load, record);
		break;
	case RECORD_UNLOAD_USER:
		stream2_decode_unload(&raw->unload, record);
		break;
	case RECORD_COPY_SPACE:
		record->space = raw->copy.space;
		record->value = raw->copy.from_space;
		break;
	case RECORD_FORK:
		record->space = raw->fork.space;
		record->from_pid = raw->fork.from_pid;
		record->from_tid = raw->fork.from_tid;
		record->value = raw->fork.clone_flags;
		break;
	case RECORD_EXEC:
		record->space = raw->exec.space;
		record->file = raw->exec.file;
		record->from_pid = record->pid;
		record->from_tid = raw->exec.from_tid;
		record->flags = RECORD_NEW_SPACE;
		break;
	case RECORD_EXIT_TASK:
	case RECORD_EXIT_SPACE:
		record->space = raw->exit.space;
		break;
	case RECORD_LOAD_KERNEL:
	case RECORD_UNLOAD_KERNEL:
	case RECORD_LOAD_TEXT:
	case RECORD_UNLOAD_TEXT:
		record->start = raw->kernel.start;
		record->end = raw->kernel.end;
		record->value = raw->kernel.index;
		record->flags = raw->kernel.flags & RECORD_INIT;
		break;
	case RECORD_SAMPLE:
		record->start = raw->sample.address;
		record->flags = raw->sample.flags & RECORD_IN_KERNEL;
		break;
	case RECORD_FILE:
		decode_file(stream, &raw->file, record);
		break;
	case RECORD_LOST:
		decode_lost(stream, &raw->lost, record);
		break;
	case RECORD_ORIGIN:
		decode_info(stream, &raw->info, record);
		break;
	}
}

static const char *attach(struct stream2 *stream, const struct profev_attachment *attachment,
			  struct record *record)
{
	const char *data = (const char *)(attachment + 1);
	bool is_text = attachment->size && attachment->size <= NAME_SIZE_MAX &&
		       !data[attachment->size - 1];
	struct origin *origin = &stream->origin;

	switch (attachment->kind) {
	case PROFEV_KIND_NAME:
		record->name = data;
		if (record->identity)
			record->path_length = attachment->size - 1;
		break;
	case PROFEV_KIND_SECTION:
		record->section = data;
		break;
	case PROFEV_KIND_RELEASE:
		snprintf(origin->release, sizeof(origin->release), "%s", is_text ? data : "");
		break;
	case PROFEV_KIND_MACHINE:
		snprintf(origin->machine, sizeof(origin->machine), "%s", is_text ? data : "");
		break;
	case PROFEV_KIND_BUILD_ID:
		if (record->identity && attachment->size <= BUILD_ID_MAX) {
			memcpy(stream->identity.build_id, data, attachment->size);
			stream->identity.build_id_size = attachment->size;
		}
		return NULL;
	default:
		return NULL;
	}
	return is_text ? NULL : "name without an end";
}

/* Not inlined, so that the many records without any need save no registers. */
static __attribute__((__noinline__))
const char *decode_attachments(struct stream2 *stream, const struct profev_header *raw,
			       struct record *record)
{
	const char *fault = NULL;

	for (size_t at = raw->fixed_size; !fault && at < raw->size;) {
		const struct profev_attachment *attachment = (const void *)((const char *)raw + at);

		at += sizeof(*attachment);
		if (attachment->size > raw->size - at)
			return "impossible attachment size";
		at += (attachment->size + 7) & ~7U;
		fault = attach(stream, attachment, record);
	}
	return fault ? fault : record_fault(record);
}

const char *stream2_decode(struct stream2 *stream, const struct profev_header *raw,
			   struct record *record)
{
	size_t known_size = raw->type < RECORD_TYPES ? fixed_sizes[raw->type] : 0;

	/* Version 2 began with these structures, and they can only grow. */
	if ((raw->size | raw->fixed_size) % 8 || raw->fixed_size > raw->size ||
	    raw->fixed_size < (known_size ? known_size : sizeof(*raw)))
		return "impossible record size";

	stream2_decode_header(raw, record);
	if (known_size) {
		decode_fixed(stream, (const union fixed *)raw, record);
	} else {
		record->type = RECORD_UNKNOWN;
		record->value = raw->type;
	}
	return raw->size > raw->fixed_size ? decode_attachments(stream, raw, record) :
					     record_fault(record);
}
