/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_MODEL_H
#define PROFEV_MODEL_H

#include "images.h"

#define TASK_NAME_SIZE	16	/* as the kernel's TASK_COMM_LEN */

/* A task still runs kernel code after its exit event, so this many are kept. */
#define RECENT_EXITS	256

/* A thread. One that takes its leader's id by exec is a new task. */
struct task {
	struct entry entry;
	__u32 pid, tid;
	__u32 parent;		/* the process that made it */
	__u64 space;		/* 0 for a kernel thread, and after its exit */
	__u64 exit_number;	/* 0 while it lives */
	__u64 exit_time;
	char name[TASK_NAME_SIZE];	/* now */
	void *user;		/* for the output */
};

struct space {
	struct entry entry;	/* its key is the space's id */
	struct images images;
	__u32 pid;		/* of one of its users, if recap_tell() has looked */
	unsigned int unused_for;	/* how often in a row that has found none */
	bool copied;		/* it began as its parent's, and no record lists those images */
	void *user;		/* for the output */
};

/* What runs where, as of the last record. Zeroed, it knows nothing. */
struct model {
	struct origin origin;
	struct images kernel;	/* with modules and all other kernel code */
	__u64 records_lost;
	__u64 samples_lost[SAMPLE_LOSSES];

	/*
	 * If set, these are called just before a task, or a space with all its
	 * images, is forgotten: after its end, on a loss, or in model_free().
	 */
	void (*task_ending)(void *context, struct task *task);
	void (*space_ending)(void *context, struct space *space);
	void *context;

	/* The rest is the model's own. */
	struct table tasks[LOSS_BITS], spaces[LOSS_BITS];	/* a table for each bit of a loss */
	struct table file_numbers;
	struct files files;
	__u64 exits;
	__u32 exited[RECENT_EXITS];
};

/* To see what a record will replace, look before this call. */
void model_update(struct model *model, const struct record *record);

/* Frees every file too, so release those that you hold first, or never. */
void model_free(struct model *model);

/* All of these return NULL if they do not know. The result lasts until the next update. */
struct task *model_task(const struct model *model, __u32 tid);
struct space *model_space(const struct model *model, __u64 id);

/* The file that record->file stands for, and the RECORD_FILE that said so. */
struct file *model_file(const struct model *model, __u64 number);
const struct record *model_file_record(const struct model *model, __u64 number);

/* The task that was sampled or, if its tid is ID_RELEASED, its process's leader. */
struct task *model_sampled_task(const struct model *model, const struct record *sample);

/* The image at a sample's own address, or at one of its callers. @task may be NULL. */
const struct image *model_image(const struct model *model, const struct task *task,
				__u64 address, bool in_kernel);

static inline __u64 model_samples_lost(const struct model *model)
{
	return total_samples_lost(model->samples_lost);
}

#endif
