// SPDX-License-Identifier: GPL-2.0
/*
 * usage: bench JOB OBSERVER[,OBSERVER]... WHAT...
 *
 * Prints lines of "OBSERVER WHAT QUANTITY VALUE". A value of "?" is a count of
 * instructions, which the host fills in.
 */
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bench.h"

#define FILLERS		200

static const struct job {
	const char *name;
	void (*measure)(const char *observer, const char *what);
} jobs[] = {
	{ "total", measure_total },
	{ "wall", measure_wall },
	{ "operation", measure_operation },
	{ "attach", measure_attach },
	{ NULL, NULL },
};

/* The host knows these three by their addresses. */
__attribute__((__noipa__)) void count_begin(void)
{
}

__attribute__((__noipa__)) void count_end(void)
{
}

__attribute__((__noipa__)) void count_report(void)
{
}

void print_count(const char *observer, const char *what, const char *quantity)
{
	printf("%s %s %s ?\n", observer, what, quantity);
}

void print_value(const char *observer, const char *what, const char *quantity, long long value)
{
	printf("%s %s %s %lld\n", observer, what, quantity, value);
}

void set_sysctl(const char *path, const char *value)
{
	int fd = MUST(open(path, O_WRONLY));

	MUST(write(fd, value, strlen(value)));
	close(fd);
}

void pin_to(int cpu)
{
	unsigned long set = 1UL << cpu;

	MUST(sched_setaffinity(0, sizeof(set), (cpu_set_t *)&set));
}

void set_scheduler(int policy)
{
	struct sched_param param = { .sched_priority = policy == SCHED_FIFO };

	MUST(syscall(SYS_sched_setscheduler, 0, policy, &param));
}

/*
 * A fork searches the per-CPU allocator past whatever holes the boot has left, which
 * any change to the kernel's size alters. A mount fills a few of the smallest.
 */
void fill_per_cpu_holes(void)
{
	static int mounts;

	if (!mounts)
		MUST(mkdir("/tmp/fillers", 0700));
	for (; mounts < FILLERS; mounts++)
		MUST(mount("none", "/tmp/fillers", "ramfs", 0, NULL));
}

static void run_job(const struct job *job, const char *observer_list, const char *what)
{
	char *names = strdup(observer_list), *rest = names;

	if (!names)
		err(1, "strdup");
	while (rest)
		job->measure(strsep(&rest, ","), what);
	free(names);
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "exit"))
		return 0;
	if (argc < 3)
		errx(2, "usage: bench JOB OBSERVER[,OBSERVER]... WHAT...");

	setvbuf(stdout, NULL, _IOLBF, 0);
	prepare_operations();
	if (!strcmp(argv[1], "work-single")) {
		work_single(argv + 2);
	} else if (!strcmp(argv[1], "work-total")) {
		work_total(argv + 2);
	} else {
		for (int i = 3; i < argc; i++)
			run_job(FIND(jobs, argv[1]), argv[2], argv[i]);
	}
	return 0;
}
