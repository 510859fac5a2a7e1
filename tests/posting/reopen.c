// SPDX-License-Identifier: GPL-2.0
/* Opens and closes an event with attr.munmap, 1,000 times. */
#include <err.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ATTR_MUNMAP (1ULL << 40)

int main(void)
{
	union {
		struct perf_event_attr attr;
		__u64 words[6];		/* the last holds the flags */
	} event = { .attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.exclude_kernel = 1,
	} };

	event.words[5] |= ATTR_MUNMAP;
	for (int i = 0; i < 1000; i++) {
		int fd = syscall(SYS_perf_event_open, &event.attr, 0, -1, -1, 0);

		if (fd < 0)
			err(EXIT_FAILURE, "perf_event_open");
		close(fd);
	}
	return EXIT_SUCCESS;
}
