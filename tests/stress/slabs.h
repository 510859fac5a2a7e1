/* SPDX-License-Identifier: GPL-2.0 */
/* Looks for leaks in /proc/slabinfo. */
#ifndef SLABS_H
#define SLABS_H

#include <stdbool.h>

/* An idle kernel's counts wander by less than this many objects a cache. */
#define SLAB_NOISE 64

/* Takes the counts to compare with. Returns false if the kernel gives none. */
bool slabs_remember(void);

/* Returns how many caches have grown by more than the noise, and names them. */
unsigned int slabs_count_leaks(long *largest_growth);

#endif /* SLABS_H */
