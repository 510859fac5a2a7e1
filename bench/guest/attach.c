// SPDX-License-Identifier: GPL-2.0
/* How long one CPU's forks and execs are held up while a reader attaches on another. */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench.h"

#define STACK_SIZE	2048
#define PAUSE_NS	100000

/*
 * The longer we watch, the likelier is one of RCU's batches to fall into a round.
 * So each size attaches again and again, until it has passed over as many threads.
 */
#define THREADS_IN_ALL	60000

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
		unsigned long long start, end;

		/* So ksoftirqd frees what earlier rounds have left between rounds, not in one. */
		set_scheduler(SCHED_FIFO);
		start = __builtin_ia32_rdtsc();
		run();
		end = __builtin_ia32_rdtsc();
		set_scheduler(SCHED_OTHER);
		if (end - start > shared->longest)
			shared->longest = end - start;
		shared->rounds++;
		while (__builtin_ia32_rdtsc() - end < PAUSE_NS)
			let_other_cpus_run();
	}
}

static void *sleep_for_ever(void *unused)
{
	pause();
	return unused;
}

/* Without guards, their stacks merge into one mapping. */
static void add_threads(int count)
{
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, STACK_SIZE);
	pthread_attr_setguardsize(&small, 0);
	set_sysctl("/proc/sys/kernel/threads-max", "65536");
	while (count--) {
		errno = pthread_create(&thread, &small, sleep_for_ever, NULL);
		if (errno)
			err(1, "pthread_create");
	}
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
	for (int passed = 0; passed < THREADS_IN_ALL; passed += atoi(threads)) {
		observer->start();
		observer->stop();
	}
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
