// SPDX-License-Identifier: GPL-2.0
/*
 * usage: bench count|scale|storm OBSERVER...
 *
 * Prints a line "OBSERVER WHAT TSC-TICKS RECORDS" for each measurement.
 */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

#define ROUNDS		200
#define REPLAY_ROUNDS	5
#define STORM_WORKERS	2
#define STORM_FORKS	200
#define STORM_MAPS	10	/* for each fork */

/*
 * The cheapest round is the one with no timer tick and no allocator slow path,
 * which is what makes two kernels comparable to the instruction.
 */
static void measure(const struct observer *observer, const struct operation *op,
		    const char *label, int rounds)
{
	uint64_t best = UINT64_MAX;
	unsigned int records = 0;

	while (rounds--) {
		uint64_t start, cost;

		observer->drain();
		start = read_tsc();
		op->run();
		cost = read_tsc() - start;
		if (cost < best) {
			best = cost;
			records = observer->drain();
		}
		if (op->undo)
			op->undo();
	}
	printf("%s %s %llu %u\n", observer->name, label, (unsigned long long)best, records);
}

static void count(const struct observer *observer)
{
	for (const struct operation *op = operations; op->name; op++)
		measure(observer, op, op->name, ROUNDS);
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
		measure(observer, &op, label, REPLAY_ROUNDS);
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
		observer->drain();
		add_mappings(mappings);
		snprintf(label, sizeof(label), "mappings=%u", mappings);
		measure(observer, find_operation("code-mmap"), label, ROUNDS);
	}
}

static void storm_worker(void)
{
	const struct operation *forks = find_operation("fork+exit");
	const struct operation *maps = find_operation("code-mmap+munmap");

	for (int i = 0; i < STORM_FORKS; i++) {
		forks->run();
		for (int j = 0; j < STORM_MAPS; j++)
			maps->run();
	}
	_exit(0);
}

/* Short enough for every observer's buffer, so that no reader takes a CPU. */
static void run_storm(void)
{
	int status;

	for (int i = 0; i < STORM_WORKERS; i++) {
		if (!MUST(fork()))
			storm_worker();
	}
	while (wait(&status) > 0) {
		if (status)
			errx(1, "a worker ended with status %#x", status);
	}
}

static void storm(const struct observer *observer)
{
	static const struct operation op = { "storm", run_storm, NULL };

	/* The best of a few leaves out the time that QEMU spends translating. */
	measure(observer, &op, op.name, 3);
}

/* In a process of its own, so that every observer starts from the same state. */
static void observe(void (*job)(const struct observer *), const struct observer *observer)
{
	int status;

	if (!MUST(fork())) {
		prepare_operations();
		observer->start();
		job(observer);
		observer->stop();
		_exit(0);
	}
	MUST(wait(&status));
	if (status)
		errx(1, "measuring %s failed", observer->name);
}

int main(int argc, char **argv)
{
	void (*job)(const struct observer *observer);
	const char *mode = argc > 1 ? argv[1] : "";

	if (!strcmp(mode, "exit"))
		return 0;

	if (!strcmp(mode, "count"))
		job = count;
	else if (!strcmp(mode, "scale"))
		job = scale;
	else if (!strcmp(mode, "storm"))
		job = storm;
	else
		errx(2, "usage: bench count|scale|storm OBSERVER...");

	setvbuf(stdout, NULL, _IOLBF, 0);
	for (int i = 2; i < argc; i++)
		observe(job, find_observer(argv[i]));
	return 0;
}
