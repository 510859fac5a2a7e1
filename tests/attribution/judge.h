/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ATTRIBUTION_JUDGE_H
#define ATTRIBUTION_JUDGE_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

/* A line of the workload's truth. */
struct loop {
	unsigned long start, end;
	char image[32];
};

/* A sample that fell into one of the loops. */
struct sample {
	__u64 time;
	__u32 pid;
	unsigned long address;
	const struct loop *loop;
};

/* Samples that are neither are unattributed. */
struct score {
	unsigned int right, wrong;
};

/* One run of a workload. */
struct trial {
	struct loop *loops;
	size_t loop_count;
	struct sample *samples;
	size_t sample_count;
	struct score *ours, *peers;
};

/* Judges one answer; @image is NULL where a profiler has none. */
void score_answer(struct score *score, const struct loop *truth, const char *image);

/* The loop that holds @address, once both have been masked with @mask, or NULL. */
const struct loop *find_loop(const struct trial *trial, unsigned long address, unsigned long mask);

/* Both peers take module addresses from /proc/modules. */
const char *module_at(unsigned long address);

/* Makes room for element number @count of an array. */
void *grow_array(void *array, size_t count, size_t size);

/* What a user of this kernel has today. It watches the very run that we do. */
extern const char * const peer_name;
void peer_start(void);
void peer_finish(struct trial *trial);

#endif
