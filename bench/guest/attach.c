// SPDX-License-Identifier: GPL-2.0
/* How long one CPU's forks and execs are held up while a reader attaches on another. */
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench.h"

#define STACK_SIZE	512
#define PAUSE_NS	100000
#define AS_THREAD	(CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | \
			 CLONE_DETACHED)

static volatile struct {
	bool watching, over;
	unsigned long long rounds, longest;
} *shared;

/* The time stamp counter gives nanoseconds under -icount, on any kernel. */
static void keep_forking(void)
{
	void (*run)(void) = FIND(operations, "fork+exec+exit")->run;

	pin_to(0);
	while (!shared->watching)
		usleep(1000);
	run();
	while (!shared->over) {
		unsigned long long start = __builtin_ia32_rdtsc(), end;

		run();
		end = __builtin_ia32_rdtsc();
		if (end - start > shared->longest)
			shared->longest = end - start;
		shared->rounds++;
		while (__builtin_ia32_rdtsc() - end < PAUSE_NS)
			let_other_cpus_run();
	}
}

static int sleep_for_ever(void *unused)
{
	(void)unused;
	return pause();
}

static void add_threads(int count)
{
	char *stacks = (char *)MUST(mmap(NULL, count * STACK_SIZE, PROT_READ | PROT_WRITE,
					 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));

	set_sysctl("/proc/sys/kernel/threads-max", "65536");
	for (int i = 1; i <= count; i++)
		MUST(clone(sleep_for_ever, stacks + i * STACK_SIZE, AS_THREAD, NULL));
	usleep(10000);
}

static void attach_beside(const struct observer *observer, const char *threads)
{
	long forker;

	shared = (void *)MUST(mmap(NULL, PAGE, PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_ANONYMOUS, -1, 0));
	forker = MUST(fork());
	if (!forker) {
		keep_forking();
		_exit(0);
	}
	pin_to(1);
	add_threads(atoi(threads));

	shared->watching = true;
	while (shared->rounds < 200)
		let_other_cpus_run();
	observer->start();
	observer->stop();
	shared->over = true;
	reap(forker);
	print_value(observer->name, threads, "longest", shared->longest);
}

void measure_attach(const char *observer, const char *threads)
{
	long child = MUST(fork());

	if (!child) {
		attach_beside(FIND(observers, observer), threads);
		_exit(0);
	}
	reap(child);
}
