/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_STREAM2_H
#define PROFEV_STREAM2_H

#include "record.h"

/* Where a record's attachments are put. */
struct stream2 {
	struct identity identity;
	struct loss loss;
	struct origin origin;
	__u32 hidden;		/* of the last PROFEV_INFO, as are the next two */
	__u32 types, clock_step;
	__u64 idle_start, idle_end;
	bool has_cgroups;	/* on earlier kernels, perf may put every sample in the root */
};

/* @raw is followed by the rest of its size. Returns what is wrong with it, or NULL. */
const char *stream2_decode(struct stream2 *stream, const struct profev_header *raw,
			   struct record *record);

static inline void stream2_decode_header(const struct profev_header *raw, struct record *record)
{
	record_clear(record);
	record->time = raw->time;
	record->type = raw->type;
	record->cause = raw->cause;
	record->pid = raw->pid;
	record->tid = raw->tid;
}

static inline void stream2_decode_load(const struct profev_load_user *load, struct record *record)
{
	record->space = load->space;
	record->start = load->start;
	record->end = load->end;
	record->offset = load->offset;
	record->file = load->file;
}

static inline void stream2_decode_unload(const struct profev_unload_user *unload,
					 struct record *record)
{
	record->space = unload->space;
	record->start = unload->start;
	record->end = unload->end;
}

/* A short cut for the records that come in storms. Returns false if @raw takes stream2_decode(). */
static inline bool stream2_decode_user_code(const struct profev_header *raw, struct record *record)
{
	const struct profev_load_user *load = (const void *)raw;
	const struct profev_unload_user *unload = (const void *)raw;

	if (raw->type == PROFEV_UNLOAD_USER && raw->size == sizeof(*unload) &&
	    raw->fixed_size == sizeof(*unload) && unload->start < unload->end) {
		stream2_decode_header(raw, record);
		stream2_decode_unload(unload, record);
		return true;
	}
	if (raw->type == PROFEV_LOAD_USER && raw->size == sizeof(*load) &&
	    raw->fixed_size == sizeof(*load) && load->start < load->end) {
		stream2_decode_header(raw, record);
		stream2_decode_load(load, record);
		return true;
	}
	return false;
}

#endif
