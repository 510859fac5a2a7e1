/* SPDX-License-Identifier: GPL-2.0 */
/* OProfile, the one user of the three old events on 2.6.0-test2. */
#ifndef OPROFILE_H
#define OPROFILE_H

#include <stdbool.h>
#include <stddef.h>

/* Loads it and starts sampling. Returns false if there is no oprofile.ko. */
bool oprofile_start(void);

/* Waits until its buffer is ready, and returns how many bytes that held. */
size_t oprofile_read(void);

void oprofile_stop(void);
void oprofile_unload(void);

#endif /* OPROFILE_H */
