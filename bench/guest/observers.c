// SPDX-License-Identifier: GPL-2.0
/* Who watches: nobody, our listeners, or what the kernel offers without them. */
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <linux/profev.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bench.h"

#define TRACING		"/sys/kernel/tracing/"
#define PERF_PAGES	256UL

/* Where attr.munmap is, which the guest's headers do not have. */
#define PERF_FLAGS_WORD		5
#define PERF_FLAG_MUNMAP	(1ULL << 40)

static char buffer[1 << 20] __attribute__((aligned(8)));
static int source;

static void nothing(void)
{
}

static unsigned int no_records(void)
{
	return 0;
}

static void close_source(void)
{
	MUST(close(source));
}

/* Returns 0 when the source has no more. */
static size_t read_source(void)
{
	ssize_t size = read(source, buffer, sizeof(buffer));

	if (size < 0 && errno != EAGAIN)
		err(1, "read");
	return size < 0 ? 0 : size;
}

static void start_chains(void)
{
	load_module("/chains.ko");
}

static void stop_chains(void)
{
	unload_module("chains");
}

static void start_typed(void)
{
	load_module("/typed.ko");
}

static void stop_typed(void)
{
	unload_module("typed");
}

static unsigned int drain_recorder(void)
{
	const struct profev_header *record;
	unsigned int count = 0;
	size_t size;

	while ((size = read_source())) {
		for (size_t at = 0; at < size; at += record->size, count++) {
			record = (const void *)&buffer[at];
			if (record->type == PROFEV_LOST)
				errx(1, "the recorder lost records");
		}
	}
	return count;
}

/* As "profev record" does for a command. */
static void start_recorder(void)
{
	struct profev_start start = {
		.size = sizeof(start),
		.version = PROFEV_VERSION_2,
		.mask = PROFEV_MASK_EVENTS_2,
		.pid = getpid(),
		.watermark = 256 << 10,
	};

	source = MUST(open("/dev/profev", O_RDONLY | O_NONBLOCK));
	/* 2.6.0-test2 has no O_CLOEXEC. */
	MUST(fcntl(source, F_SETFD, FD_CLOEXEC));
	MUST(ioctl(source, PROFEV_IOC_START, &start));
	drain_recorder();
}

static struct perf_event_mmap_page *ring;

/* The side-band records that "perf record -a" asks for, and no samples. */
static void open_perf(uint64_t more_flags)
{
	union {
		struct perf_event_attr attr;
		uint64_t words[PERF_FLAGS_WORD + 1];
	} event = { .attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(event.attr),
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
		.sample_id_all = 1,
		.mmap = 1,
		.mmap2 = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		.ksymbol = 1,
	} };

	event.words[PERF_FLAGS_WORD] |= more_flags;
	source = MUST(syscall(SYS_perf_event_open, &event.attr, -1, 0, -1, 0));
	ring = (void *)MUST(mmap(NULL, (PERF_PAGES + 1) * PAGE, PROT_READ | PROT_WRITE,
				 MAP_SHARED, source, 0));
	close_source();
}

static void start_perf(void)
{
	open_perf(0);
}

static void start_perf_munmap(void)
{
	open_perf(PERF_FLAG_MUNMAP);
}

static unsigned int drain_perf(void)
{
	uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
	const struct perf_event_header *header;
	unsigned int count = 0;

	for (uint64_t at = ring->data_tail; at < head; at += header->size, count++) {
		header = (const void *)((char *)ring + PAGE + at % (PERF_PAGES * PAGE));
		if (header->type == PERF_RECORD_LOST)
			errx(1, "perf lost records");
	}
	__atomic_store_n(&ring->data_tail, head, __ATOMIC_RELEASE);
	return count;
}

static void stop_perf(void)
{
	MUST(munmap(ring, (PERF_PAGES + 1) * PAGE));
}

static void set_trace_events(const char *names)
{
	int fd = MUST(open(TRACING "set_event", O_WRONLY | O_TRUNC));

	/* Each write takes one name. */
	while (*names)
		names += MUST(write(fd, names, strlen(names)));
	close(fd);
}

static void start_tracepoints(void)
{
	set_trace_events("profile:*\n");
	source = MUST(open(TRACING "trace_pipe", O_RDONLY | O_NONBLOCK | O_CLOEXEC));
}

static unsigned int drain_trace(void)
{
	unsigned int lines = 0;
	size_t size;

	while ((size = read_source())) {
		while (size--)
			lines += buffer[size] == '\n';
	}
	return lines;
}

static void stop_trace(void)
{
	close_source();
	set_trace_events("");
}

const struct observer observers[] = {
	{ "nobody", nothing, no_records, nothing },
	{ "typed", start_typed, no_records, stop_typed },
	{ "chains", start_chains, no_records, stop_chains },
	{ "recorder", start_recorder, drain_recorder, close_source },
	{ "tracepoints", start_tracepoints, drain_trace, stop_trace },
	{ "perf", start_perf, drain_perf, stop_perf },
	{ "perf-munmap", start_perf_munmap, drain_perf, stop_perf },
	{ NULL, NULL, NULL, NULL },
};
