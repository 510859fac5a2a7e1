/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_IO_H
#define PROFEV_IO_H

#include <stdbool.h>
#include <stddef.h>

const char *temporary_folder(void);

/* These set errno if they fail. */
int open_temporary(void);	/* a file without a name */
int open_regular(const char *path);	/* to read; never a device */
bool write_all(int fd, const void *data, size_t size);
bool copy_rest(int from, int to);
bool copy_from_start(int from, int to);

#endif
