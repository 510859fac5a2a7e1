/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How much of the series the kernel has. $PART says so, and not the kernel, so
 * that an event which has gone missing is a failure and never a skip.
 */
#ifndef PART_H
#define PART_H

#include <stdbool.h>

enum part { PART_EVENTS, PART_FIXES, PART_MORE_EVENTS, PART_REPLAY };

bool has_part(enum part part);
bool has_event(unsigned int type);

/* Unless the kernel has it, these end the test through skip_for_part. */
void need_part(enum part part);
void need_event(unsigned int type);

extern void (*skip_for_part)(const char *reason);

#endif /* PART_H */
