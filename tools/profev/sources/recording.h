/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_RECORDING_H
#define PROFEV_RECORDING_H

#include <stdio.h>

#include "record.h"

enum recording_state { RECORDING_BAD, RECORDING_TRUNCATED, RECORDING_WHOLE };

/*
 * Hands each whole record of @path ("-": standard input), of any version, to
 * @visit; the first is a RECORD_ORIGIN. A truncated file gets a warning, and
 * any other fault an error.
 */
enum recording_state recording_read(const char *path, record_fn *visit, void *context);

/* One that may be looked through while it is being read. */
struct recording {
	FILE *file;
	off_t start;
};

/* As recording_read(). What comes from a pipe is first copied to a temporary file. */
enum recording_state recording_read_seekable(struct recording *recording, const char *path,
					     record_fn *visit, void *context);

/* For that @visit to call. It goes through all that is intact, from the start, and says nothing. */
void recording_look_ahead(struct recording *recording, record_fn *visit, void *context);

#endif
