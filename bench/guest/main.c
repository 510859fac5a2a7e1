// SPDX-License-Identifier: GPL-2.0
/*
 * usage: bench count|forks|scale|storm OBSERVER...
 *
 * Prints a line "OBSERVER WHAT RECORDS TSC-TICKS" for each measurement.
 */
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

#define ROUNDS		200
#define SLOW_ROUNDS	3
#define STORM_WORKERS	2
#define STORM_FORKS	200
#define STORM_MAPS	10	/* for each fork */

/*
 * The cheapest round is the one with no timer tick and no allocator slow path,
 * which is what makes two kernels comparable to the instruction.
 */
static unsigned long long cheapest(const struct operation *op, int rounds)
{
	uint64_t best = UINT64_MAX;

	while (rounds--) {
		uint64_t start, cost;

		/* Markers, for a host that counts from QEMU's log. */
		syscall(SYS_getppid);
		start = read_tsc();
		op->run();
		cost = read_tsc() - start;
		syscall(SYS_getpgrp);
		if (cost < best)
			best = cost;
		if (op->undo)
			op->undo();
	}
	return best;
}

static unsigned int records_of(const struct observer *observer, const struct operation *op)
{
	unsigned int records;

	observer->drain();
	op->run();
	records = observer->drain();
	if (op->undo)
		op->undo();
	return records;
}

static int work(const char *name, const char *rounds, const char *mappings)
{
	struct sched_param param = { .sched_priority = 1 };

	/* The fair scheduler's work depends on the time of day. */
	MUST(syscall(SYS_sched_setscheduler, 0, SCHED_FIFO, &param));
	add_mappings(atoi(mappings));
	printf("%llu\n", cheapest(find_operation(name), atoi(rounds)));
	return 0;
}

/*
 * In a fresh program, since the observer's own buffers and files would make
 * fork and mmap dearer, and be counted as the cost of observing.
 */
static void measure(const struct observer *observer, const char *name, const char *label,
		    int rounds, unsigned int mappings)
{
	unsigned int records = records_of(observer, find_operation(name));
	char rounds_text[16], mappings_text[16];
	long child;

	snprintf(rounds_text, sizeof(rounds_text), "%d", rounds);
	snprintf(mappings_text, sizeof(mappings_text), "%u", mappings);
	printf("%s %s %u ", observer->name, label, records);
	fflush(stdout);

	child = MUST(fork());
	if (!child)
		_exit(execl(SELF, SELF, "work", name, rounds_text, mappings_text, NULL));
	reap(child);
	observer->drain();
}

static void measure_here(const struct observer *observer, const struct operation *op,
			 const char *label)
{
	unsigned int records = records_of(observer, op);

	printf("%s %s %u %llu\n", observer->name, label, records, cheapest(op, SLOW_ROUNDS));
	observer->drain();
}

static void count(const struct observer *observer)
{
	for (const struct operation *op = operations; op->name; op++)
		measure(observer, op->name, op->name, ROUNDS, 0);
}

static void forks(const struct observer *observer)
{
	for (const struct operation *op = operations; op->name; op++) {
		if (strstr(op->name, "fork"))
			measure(observer, op->name, op->name, SLOW_ROUNDS, 0);
	}
}

static void scale_tasks(const struct observer *observer)
{
	static const struct operation op = { "replay", replay, NULL };
	static pid_t sleepers[1000];
	unsigned int tasks = 0;
	char label[32];

	for (unsigned int wanted = 100; wanted <= 1000; wanted *= 10) {
		for (; tasks < wanted; tasks++) {
			sleepers[tasks] = MUST(fork());
			if (!sleepers[tasks])
				_exit(pause());
		}
		sleep(1);
		snprintf(label, sizeof(label), "tasks=%u", tasks);
		measure_here(observer, &op, label);
	}
	while (tasks--) {
		MUST(kill(sleepers[tasks], SIGKILL));
		MUST(waitpid(sleepers[tasks], NULL, 0));
	}
}

static void scale(const struct observer *observer)
{
	char label[32];

	if (!strcmp(observer->name, "recorder"))
		scale_tasks(observer);

	for (unsigned int mappings = 100; mappings <= 10000; mappings *= 10) {
		snprintf(label, sizeof(label), "mappings=%u", mappings);
		measure(observer, "code-mmap", label, ROUNDS, mappings);
	}
}

static void storm_worker(void)
{
	const struct operation *spawn = find_operation("fork+exit");
	const struct operation *maps = find_operation("code-mmap+munmap");

	for (int i = 0; i < STORM_FORKS; i++) {
		spawn->run();
		for (int j = 0; j < STORM_MAPS; j++)
			maps->run();
	}
	_exit(0);
}

/* Short enough for every observer's buffer, so that no reader takes a CPU. */
static void run_storm(void)
{
	for (int i = 0; i < STORM_WORKERS; i++) {
		if (!MUST(fork()))
			storm_worker();
	}
	for (int i = 0; i < STORM_WORKERS; i++)
		reap(-1);
}

static void storm(const struct observer *observer)
{
	static const struct operation op = { "storm", run_storm, NULL };

	measure_here(observer, &op, op.name);
}

/* In a process of its own, so that every observer starts from the same state. */
static void observe(void (*job)(const struct observer *), const struct observer *observer)
{
	long child = MUST(fork());

	if (!child) {
		observer->start();
		job(observer);
		observer->stop();
		_exit(0);
	}
	reap(child);
}

int main(int argc, char **argv)
{
	void (*job)(const struct observer *observer);
	const char *mode = argc > 1 ? argv[1] : "";

	if (!strcmp(mode, "exit"))
		return 0;

	prepare_operations();
	if (!strcmp(mode, "work") && argc == 5)
		return work(argv[2], argv[3], argv[4]);

	if (!strcmp(mode, "count"))
		job = count;
	else if (!strcmp(mode, "forks"))
		job = forks;
	else if (!strcmp(mode, "scale"))
		job = scale;
	else if (!strcmp(mode, "storm"))
		job = storm;
	else
		errx(2, "usage: bench count|forks|scale|storm OBSERVER...");

	setvbuf(stdout, NULL, _IOLBF, 0);
	for (int i = 2; i < argc; i++)
		observe(job, find_observer(argv[i]));
	return 0;
}
