// SPDX-License-Identifier: GPL-2.0
/* What the whole machine does while a real command records a workload. */
#include <fcntl.h>
#include <ftw.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

#define RECORDING	"/tmp/recording"
#define MESSAGES	"/tmp/messages"
#define ELAPSED		"/tmp/elapsed"

/* @rounds of @operation in each of @workers processes, which have @mappings more of code. */
static const struct workload {
	const char *name, *operation;
	int rounds, mappings, workers;
} workloads[] = {
	{ "code-mmap+munmap", "code-mmap+munmap", 40000, 0, 1 },
	{ "fork+exec+exit", "fork+exec+exit", 1000, 0, 1 },
	{ "fork+exit", "fork+exit", 1000, 0, 1 },
	{ "fork+exit@1000", "fork+exit", 200, 1000, 1 },
	{ "make", "make", 1, 0, 1 },
	{ "forks", "fork+exit", 40, 1000, 8 },
	{ "storm", "fork+10-mmaps", 200, 0, 2 },
	{ NULL, NULL, 0, 0, 0 },
};

static const struct recorder {
	const char *name;
	const char *command[16];
} recorders[] = {
	{ "nobody", { NULL } },
	{ "profev", { "/bin/profev", "record", "-o", RECORDING, "--" } },
	{ "perf", { "/usr/bin/perf", "record", "-e", "cpu-clock", "-F", "997", "-o", RECORDING,
		    "--" } },
	{ NULL, { NULL } },
};

static long long milliseconds(void)
{
	struct timeval now;

	gettimeofday(&now, NULL);
	return now.tv_sec * 1000LL + now.tv_usec / 1000;
}

static void run_rounds(const struct workload *workload)
{
	void (*run)(void) = FIND(operations, workload->operation)->run;

	for (int round = 0; round < workload->rounds; round++)
		run();
}

static void run_workers(const struct workload *workload)
{
	for (int i = 0; i < workload->workers; i++) {
		if (!MUST(fork())) {
			run_rounds(workload);
			_exit(0);
		}
	}
	for (int i = 0; i < workload->workers; i++)
		reap(-1);
}

static void next_phase(void)
{
	count_end();
	count_report();
	count_begin();
}

/* The arguments are the workload, and "full" or "empty". */
void work_total(char **arguments)
{
	const struct workload *workload = FIND(workloads, arguments[0]);
	int fd = MUST(open(ELAPSED, O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
	long long elapsed;

	add_mappings(workload->mappings);
	/* Let the recorder finish starting, and read what has happened so far. */
	usleep(250000);

	next_phase();
	elapsed = milliseconds();
	if (!strcmp(arguments[1], "full"))
		(workload->workers > 1 ? run_workers : run_rounds)(workload);
	elapsed = milliseconds() - elapsed;
	next_phase();
	MUST(write(fd, &elapsed, sizeof(elapsed)));
}

static void read_file(const char *path, void *data, size_t size)
{
	int fd = MUST(open(path, O_RDONLY));

	memset(data, 0, size);
	MUST(read(fd, data, size));
	close(fd);
}

/* Returns what the recorder said. */
static const char *record(const struct recorder *recorder, const char *workload, bool full)
{
	struct recorder copy = *recorder;
	static char messages[4096];
	int status, words = 0;
	long child;

	while (copy.command[words])
		words++;
	copy.command[words++] = SELF;
	copy.command[words++] = "work-total";
	copy.command[words++] = workload;
	copy.command[words] = full ? "full" : "empty";
	unlink(RECORDING);
	/* What the last run left to RCU and to timers is not this one's. */
	usleep(1200000);

	count_begin();
	child = MUST(fork());
	if (!child) {
		MUST(dup2(MUST(creat(MESSAGES, 0600)), STDERR_FILENO));
		execv(copy.command[0], (char **)copy.command);
		err(1, "%s", copy.command[0]);
	}
	MUST(waitpid(child, &status, 0));
	next_phase();

	read_file(MESSAGES, messages, sizeof(messages) - 1);
	if (status)
		errx(1, "%s failed on %s: %s", recorder->name, workload, messages);
	return messages;
}

/* The number that stands before @words. */
static long long number_before(const char *messages, const char *words)
{
	const char *at = strstr(messages, words);

	if (!at)
		errx(1, "the recorder said nothing of%s: %s", words, messages);
	while (at > messages && strchr("0123456789", at[-1]))
		at--;
	return atoll(at);
}

/* Dropping records would be a cheap way to win. */
static void print_losses(const char *name, const char *what, const char *messages)
{
	if (!strcmp(name, "profev"))
		print_value(name, what, "lost", number_before(messages, " samples and ") +
			    number_before(messages, " records lost"));
}

static int use_twice(const char *path, const struct stat *status, int type, struct FTW *place)
{
	int fd = type == FTW_F && S_ISREG(status->st_mode) ? MUST(open(path, O_RDONLY)) : -1;
	char byte;

	(void)place;
	if (fd < 0)
		return 0;
	for (off_t at = 0; at < status->st_size; at += PAGE / 2)
		MUST(pread(fd, &byte, 1, at));
	return close(fd);
}

/* Otherwise the first to use a page of a program pays for moving it to the active list. */
static void warm_up(void)
{
	static bool warm;

	if (!warm && !access("/usr", F_OK)) {
		MUST(nftw("/usr", use_twice, 16, FTW_PHYS));
		MUST(nftw("/lib", use_twice, 16, FTW_PHYS));
	}
	warm = true;
}

/* Under -icount this is the count of instructions in millions, by another route. */
static void print_elapsed(const char *name, const char *what)
{
	long long elapsed;

	read_file(ELAPSED, &elapsed, sizeof(elapsed));
	print_value(name, what, "milliseconds", elapsed);
}

void measure_total(const char *name, const char *what)
{
	const struct recorder *recorder = FIND(recorders, name);
	const char *messages;
	struct stat file;

	warm_up();
	/* A first run also fills the caches, such as perf's of build ids. */
	record(recorder, what, false);
	print_count(name, what, "empty-start");
	print_count(name, what, "empty-work");
	print_count(name, what, "empty-finish");

	messages = record(recorder, what, true);
	print_count(name, what, "start");
	print_count(name, what, "work");
	print_count(name, what, "finish");
	print_value(name, what, "rounds", FIND(workloads, what)->rounds);
	print_elapsed(name, what);
	if (!recorder->command[0])
		return;

	MUST(stat(RECORDING, &file));
	print_value(name, what, "bytes", file.st_size);
	/* perf says nothing of samples if it has none. */
	print_value(name, what, "samples",
		    strstr(messages, " samples") ? number_before(messages, " samples") : 0);
	print_losses(name, what, messages);
}

void measure_wall(const char *name, const char *what)
{
	print_losses(name, what, record(FIND(recorders, name), what, true));
	print_elapsed(name, what);
}
