/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_PERF_RING_H
#define PROFEV_PERF_RING_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/perf_event.h>

/* One CPU's perf event, and the buffer that it writes to. */
struct perf_ring {
	int fd;
	struct perf_event_mmap_page *control;	/* NULL unless it is open */
	__u64 lent;				/* the size of the record last taken */
};

/*
 * Opens @attr on @cpu, stamped with the recorder's clock, with a buffer of @size
 * bytes (a power of two), or less if we may not lock so much. Returns 0 or
 * -errno: -ENODEV for a CPU that is offline, and -EINVAL beyond the last.
 */
int perf_ring_open(struct perf_ring *ring, struct perf_event_attr *attr, int cpu,
		   const int *cgroup, size_t size);

/* An event without a ring, for all of a CPU or, unless that is NULL, a @cgroup's time on it. */
int perf_event_open_on(struct perf_event_attr *attr, int cpu, const int *cgroup);
void perf_ring_close(struct perf_ring *ring);

/*
 * Returns the next record, which lasts until the next call, or NULL if there is
 * none. One that wraps is put together in @spare, which has room for any.
 */
const struct perf_event_header *perf_ring_take(struct perf_ring *ring, void *spare);

#endif
