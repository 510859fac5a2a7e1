/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_JIT_FILE_H
#define PROFEV_JIT_FILE_H

#include <sys/stat.h>

#include "record.h"

/* A flag of a RECORD_JIT_NAME: it is from a list of the code of one moment, not from a log. */
#define JIT_NAME_OF_A_MOMENT	0x100

/* A perf map or a jitdump, which a runtime is writing. */
struct jit_file {
	/* Filled in by the caller; the rest starts zeroed. */
	int folder;		/* for openat() */
	char *path;
	bool is_dump;
	uid_t owner;		/* any other's file is not believed, but for root's */
	__u64 birth;		/* of the process, on the recording's clock */
	time_t birth_date;	/* a file that is older is another process's */
	__u64 skew;		/* of that clock from CLOCK_MONOTONIC */

	bool found;
	struct stat seen;
	off_t offset;		/* of what has not been read */
	char tail[32];		/* what lay before that, to tell if the file is written anew */
	__u64 whole_at;		/* it then had all that the runtime had named; 0: never */
	__u64 grew_at;
	bool holds_back;	/* it ends as if the rest were in a buffer */
	bool has_times;
};

/*
 * Hands @visit a copy of @model for each name that is new, with the name, its
 * addresses and its times. Returns whether there was any.
 */
bool jit_file_read(struct jit_file *file, const struct record *model, record_fn *visit,
		   void *context);

#endif
