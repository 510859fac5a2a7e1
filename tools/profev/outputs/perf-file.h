/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_PERF_FILE_H
#define PROFEV_PERF_FILE_H

#include "../sources/record.h"
#include "draft.h"

/* A build id, as perf has it. A size of 0 is none. */
struct build_id {
	unsigned int size;
	__u8 bytes[BUILD_ID_MAX];
};

struct perf_ids {
	__u32 pid, tid;
};

struct perf_mapping {
	__u64 start, end, offset;
	const char *name;
	const struct build_id *build_id;	/* may be NULL */
};

/* The bytes of a perf.data. Records are read in the order in which they are put. */
struct perf_file {
	struct draft *draft;
	struct origin origin;	/* set before the first sample */
	__u64 time;		/* given to each record; the caller advances it */

	/* The rest is the file's own. */
	__u64 first_sample, last_sample;
	__u64 round;		/* where the last one ended */
	__u64 data_end;
};

void perf_file_begin(struct perf_file *file);

/* The child starts with no mappings. */
void perf_put_fork(struct perf_file *file, struct perf_ids child, struct perf_ids parent);
void perf_put_exit(struct perf_file *file, struct perf_ids ids, __u64 time);
void perf_put_name(struct perf_file *file, struct perf_ids ids, const char *name, bool exec);
void perf_put_sample(struct perf_file *file, struct perf_ids ids, const struct record *sample);
void perf_put_lost_samples(struct perf_file *file, __u64 count);

/* A process's mapping replaces what it overlaps. One of the kernel's must overlap nothing. */
void perf_put_user_mapping(struct perf_file *file, __u32 pid, const struct perf_mapping *mapping);
void perf_put_user_data(struct perf_file *file, __u32 pid, const struct perf_mapping *mapping);
void perf_put_kernel_mapping(struct perf_file *file, const struct perf_mapping *mapping);

/* Names the start of the kernel mapping that is there, or else makes one of that name. */
void perf_put_kernel_symbol(struct perf_file *file, __u64 start, __u64 end, const char *name);

/* A mapping of the kernel's that hotspot and samply see, and perf does not. */
void perf_put_kernel_file(struct perf_file *file, const struct perf_mapping *mapping);

/* After the last record: first this, then each build id, and then perf_file_end(). */
void perf_file_end_records(struct perf_file *file);
void perf_put_build_id(struct perf_file *file, const char *name, const struct build_id *id,
		       bool in_kernel);
void perf_file_end(struct perf_file *file);

#endif
