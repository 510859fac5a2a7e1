/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_KEEPER_H
#define PROFEV_KEEPER_H

#include "../model/model.h"
#include "../sources/device.h"

/* Copies each program and library that gets a sample, while it can still be had. */
struct keeper {
	/* Filled in by the caller; the rest starts zeroed. */
	struct model *model;	/* the user fields of its files and spaces are ours */
	struct device *device;
	__u64 limit;		/* in bytes, on all copies together */

	char *folder;
	unsigned long turn;	/* counts the folders */
	struct table kept;
	struct copy *copies;	/* those under way, the newest first */
	unsigned int copy_count;
	__u64 used, released_at;
	size_t count, missed;
};

/* From now on, keeps files in the folder of @recording. Returns 0 or an errno. */
int keeper_turn_to(struct keeper *keeper, const char *recording);

/* Takes each record, after the model has. */
void keeper_update(struct keeper *keeper, const struct record *record);

/* Does some of the copying. All samples up to @now have been taken. */
void keeper_work(struct keeper *keeper, __u64 now);
void keeper_finish_copies(struct keeper *keeper);

/* The recording of that @turn has been deleted, and so have all before it. */
void keeper_forget(struct keeper *keeper, unsigned long turn, const char *recording);

/* Says how many files were kept, and how many were not. */
void keeper_sum_up(const struct keeper *keeper);
void keeper_free(struct keeper *keeper);

#endif
