// SPDX-License-Identifier: GPL-2.0
/* Who watches: nobody, our listeners, or what the kernel offers without them. */
#include <errno.h>
#include <fcntl.h>
#include <linux/cn_proc.h>
#include <linux/connector.h>
#include <linux/netlink.h>
#include <linux/perf_event.h>
#include <linux/profev.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bench.h"

#define TRACING		"/sys/kernel/tracing/"
#define PERF_PAGES	1024UL
#define MAX_CPUS	2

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

static void start_listener(void)
{
	source = MUST(open("/empty.ko", O_RDONLY));
	MUST(syscall(SYS_init_module, buffer, read_source(), ""));
	close_source();
}

static void stop_listener(void)
{
	MUST(syscall(SYS_delete_module, "empty", O_NONBLOCK));
}

static void start_recorder(void)
{
	source = MUST(open("/dev/profev", O_RDONLY | O_NONBLOCK));
	/* 2.6.0-test2 has no O_CLOEXEC. */
	MUST(fcntl(source, F_SETFD, FD_CLOEXEC));
	MUST(ioctl(source, PROFEV_IOC_SET_BUFFER, 16 << 20));
}

/* The records that perf writes for a fork and an exit, and no others. */
static void start_task_recorder(void)
{
	start_recorder();
	MUST(ioctl(source, PROFEV_IOC_SET_MASK,
		   PROFEV_MASK(PROFEV_FORK) | PROFEV_MASK(PROFEV_EXIT_TASK)));
}

static unsigned int drain_recorder(void)
{
	const struct profev_record *record;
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

void replay(void)
{
	MUST(ioctl(source, PROFEV_IOC_REPLAY, 0));
}

static struct perf_event_mmap_page *rings[MAX_CPUS];

/* The side-band records that "perf record -a" asks for, and no samples. */
static void start_perf(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
		.sample_id_all = 1,
		.mmap = 1,
		.mmap2 = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
	};

	for (int cpu = 0; cpu < MAX_CPUS && cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++) {
		source = MUST(syscall(SYS_perf_event_open, &attr, -1, cpu, -1, 0));
		rings[cpu] = (void *)MUST(mmap(NULL, (PERF_PAGES + 1) * PAGE,
					       PROT_READ | PROT_WRITE, MAP_SHARED, source, 0));
		close_source();
	}
}

static unsigned int drain_perf(void)
{
	unsigned int count = 0;

	for (int cpu = 0; cpu < MAX_CPUS && rings[cpu]; cpu++) {
		struct perf_event_mmap_page *ring = rings[cpu];
		uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
		const struct perf_event_header *header;

		for (uint64_t at = ring->data_tail; at < head; at += header->size, count++) {
			header = (const void *)((char *)ring + PAGE + at % (PERF_PAGES * PAGE));
			if (header->type == PERF_RECORD_LOST)
				errx(1, "perf lost records");
		}
		__atomic_store_n(&ring->data_tail, head, __ATOMIC_RELEASE);
	}
	return count;
}

static void stop_perf(void)
{
	for (int cpu = 0; cpu < MAX_CPUS && rings[cpu]; cpu++)
		MUST(munmap(rings[cpu], (PERF_PAGES + 1) * PAGE));
}

static void enable_trace_events(const char *digit)
{
	static const char *const switches[] = {
		TRACING "events/sched/sched_process_fork/enable",
		TRACING "events/sched/sched_process_exec/enable",
	};

	for (size_t i = 0; i < sizeof(switches) / sizeof(*switches); i++) {
		int fd = MUST(open(switches[i], O_WRONLY));

		MUST(write(fd, digit, 1));
		close(fd);
	}
}

static void start_trace(void)
{
	enable_trace_events("1");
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
	enable_trace_events("0");
}

static void tell_connector(enum proc_cn_mcast_op op)
{
	struct cn_msg message = { .id = { CN_IDX_PROC, CN_VAL_PROC }, .len = sizeof(op) };
	struct nlmsghdr header = {
		.nlmsg_len = NLMSG_LENGTH(sizeof(message) + sizeof(op)),
		.nlmsg_type = NLMSG_DONE,
	};

	memcpy(buffer, &header, sizeof(header));
	memcpy(buffer + sizeof(header), &message, sizeof(message));
	memcpy(buffer + sizeof(header) + sizeof(message), &op, sizeof(op));
	MUST(send(source, buffer, header.nlmsg_len, 0));
}

static void start_connector(void)
{
	struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_groups = CN_IDX_PROC };
	int room = 4 << 20;

	source = MUST(socket(AF_NETLINK, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC,
			     NETLINK_CONNECTOR));
	MUST(setsockopt(source, SOL_SOCKET, SO_RCVBUFFORCE, &room, sizeof(room)));
	MUST(bind(source, (struct sockaddr *)&address, sizeof(address)));
	tell_connector(PROC_CN_MCAST_LISTEN);
}

static unsigned int drain_connector(void)
{
	unsigned int count = 0;

	while (read_source())
		count++;
	return count;
}

static void stop_connector(void)
{
	tell_connector(PROC_CN_MCAST_IGNORE);
	close_source();
}

const struct observer *find_observer(const char *name)
{
	static const struct observer observers[] = {
		{ "nobody", nothing, no_records, nothing },
		{ "listener", start_listener, no_records, stop_listener },
		{ "recorder", start_recorder, drain_recorder, close_source },
		{ "task-recorder", start_task_recorder, drain_recorder, close_source },
		{ "perf", start_perf, drain_perf, stop_perf },
		{ "trace", start_trace, drain_trace, stop_trace },
		{ "connector", start_connector, drain_connector, stop_connector },
	};

	for (size_t i = 0; i < sizeof(observers) / sizeof(*observers); i++) {
		if (!strcmp(observers[i].name, name))
			return &observers[i];
	}
	errx(1, "no observer called %s", name);
}
