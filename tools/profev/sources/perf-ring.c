// SPDX-License-Identifier: GPL-2.0
/* The plumbing of perf_event_open(2). */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "../lib/util.h"
#include "perf-ring.h"

#define SMALLEST_SIZE	(64 << 10)

int perf_event_open_on(struct perf_event_attr *attr, int cpu, const int *cgroup)
{
	attr->size = sizeof(*attr);
	attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;
	return syscall(SYS_perf_event_open, attr, cgroup ? *cgroup : -1, cpu, -1,
		       PERF_FLAG_FD_CLOEXEC | (cgroup ? PERF_FLAG_PID_CGROUP : 0));
}

int perf_ring_open(struct perf_ring *ring, struct perf_event_attr *attr, int cpu,
		   const int *cgroup, size_t size)
{
	void *buffer;

	ring->fd = perf_event_open_on(attr, cpu, cgroup);
	if (ring->fd < 0)
		return -errno;

	/* Every page is going to be read, and to fault each in meanwhile costs more. */
	do {
		buffer = mmap(NULL, sysconf(_SC_PAGESIZE) + size, PROT_READ | PROT_WRITE,
			      MAP_SHARED | MAP_POPULATE, ring->fd, 0);
		size /= 2;
	} while (buffer == MAP_FAILED && errno == EPERM && size >= SMALLEST_SIZE);

	if (buffer == MAP_FAILED && errno == ENODEV) {
		close(ring->fd);
		return -ENODEV;
	}
	if (buffer == MAP_FAILED)
		die("cannot map the perf buffer of CPU %d: %s%s", cpu, strerror(errno),
		    errno == EPERM ? "; raise 'ulimit -l' or kernel.perf_event_mlock_kb" : "");
	ring->control = buffer;
	ring->lent = 0;
	return 0;
}

void perf_ring_close(struct perf_ring *ring)
{
	if (!ring->control)
		return;
	munmap(ring->control, ring->control->data_offset + ring->control->data_size);
	close(ring->fd);
	ring->control = NULL;
}

const struct perf_event_header *perf_ring_take(struct perf_ring *ring, void *spare)
{
	struct perf_event_mmap_page *control = ring->control;
	const char *data = (const char *)control + control->data_offset;
	__u64 tail = control->data_tail + ring->lent;
	size_t at = tail & (control->data_size - 1), to_end = control->data_size - at;
	/* Records are aligned, so a header never wraps. */
	const struct perf_event_header *header = (const void *)(data + at);

	/* The kernel may write over the last record as soon as it sees the new tail. */
	__atomic_store_n(&control->data_tail, tail, __ATOMIC_RELEASE);
	ring->lent = 0;

	/*
	 * Pairs with the kernel's barrier between writing a record and the head.
	 * A 32-bit kernel's head wraps at 4 GiB, and no ring is that large.
	 */
	if (!(__u32)(__atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE) - tail))
		return NULL;

	ring->lent = header->size;
	if (ring->lent <= to_end)
		return header;
	memcpy(mempcpy(spare, header, to_end), data, ring->lent - to_end);
	return spare;
}
