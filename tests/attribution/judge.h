/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ATTRIBUTION_JUDGE_H
#define ATTRIBUTION_JUDGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <linux/types.h>

#define RECORDING	"/tmp/recording"
#define OUTPUT		"/tmp/output"

/* A line of the workload's truth. */
struct loop {
	unsigned long start, end;
	char image[48];
	char thread[16];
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
	struct score *ours;	/* of the profiler that ran the workload */
	struct score *peers;	/* of one that looked on */
};

/* marks.c */
void read_truth(struct trial *trial);

/* Judges one answer; @image is NULL where a profiler has none. */
void score_answer(struct score *score, const struct loop *truth, const char *image);

/* Keeps and judges a sample, if it is in a loop. */
void mark_sample(struct trial *trial, struct sample sample, const char *thread, const char *image);

/* The loop that holds @address, once both have been masked with @mask, or NULL. */
const struct loop *find_loop(const struct trial *trial, unsigned long address, unsigned long mask);

/* What /proc/modules has said of an address. */
const char *module_at(unsigned long address);

/* judge.c. Runs a command, which must succeed, and leaves all that it says in OUTPUT. */
void run(const char * const *argv);
FILE *open_input(const char *path);

/* Records one run of a workload, and marks the samples. */
void try_profev(struct trial *trial, const char *workload);

/* OProfile watches a run of profev's, which tells how many samples there were. */
void peer_start(void);
void peer_finish(struct trial *trial);

#endif
