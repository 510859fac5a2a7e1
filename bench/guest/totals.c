// SPDX-License-Identifier: GPL-2.0
/* What the whole machine does while a real command records a workload. */
#include <fcntl.h>
#include <ftw.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

#define RECORDING	OUTPUT "/recording"
#define MESSAGES	"/tmp/messages"
#define ELAPSED		"/tmp/elapsed"
#define FREQUENCY	997

/* A recorder's part in a workload: more options, and a command that has to follow. */
struct usage {
	const char *options, *then;
};

static const struct workload {
	const char *name, *operation;
	int rounds;
	int mappings;		/* more of code, in each process */
	bool everywhere;	/* the rounds are shared among a process on each CPU */
	bool keeps_files;	/* so perf's cache starts empty, and is part of its output */
	struct usage profev, perf;
} workloads[] = {
	{ "code-mmap+munmap", "code-mmap+munmap", .rounds = 40000 },
	{ "fork+exit", "fork+exit", .rounds = 1000 },
	{ "fork+exec+exit", "fork+exec+exit", .rounds = 1000 },
	{ "fork+exit@1000", "fork+exit", 200, .mappings = 1000 },
	{ "make", "make", .rounds = 2 },
	{ "python", "python", .rounds = 20 },
	{ "first-mapping", "next-library", LIBRARIES, .perf = { "--buildid-mmap", NULL } },
	{ "dwarf", "python", 20, .profev = { "--call-graph dwarf", NULL },
	  .perf = { "--call-graph dwarf", NULL } },
	{ "keep-files", "python", 20, .keeps_files = true, .profev = { "--keep-files", NULL } },
	{ "jit", "jit", 2000,
	  .profev = { NULL, "/bin/profev export -o " OUTPUT "/named " RECORDING },
	  .perf = { "-k mono", "/usr/bin/perf inject --jit -o " OUTPUT "/named -i " RECORDING } },
	{ "mmaps-everywhere", "code-mmap+munmap", 64000, .everywhere = true },
	{ "execs-everywhere", "fork+exec+exit", 3200, .everywhere = true },
	{ "sleep", "sleep", .rounds = 1 },
	{ "forks", "fork+exit", 160, 1000, .everywhere = true },
	{ "storm", "fork+10-mmaps", 1600, .everywhere = true },
	{},
};

static long long milliseconds(void)
{
	struct timeval now;

	gettimeofday(&now, NULL);
	return now.tv_sec * 1000LL + now.tv_usec / 1000;
}

static void run_everywhere(void (*run)(void), int rounds)
{
	int cpus = sysconf(_SC_NPROCESSORS_ONLN);

	for (int cpu = 0; cpu < cpus; cpu++) {
		if (MUST(fork()))
			continue;
		pin_to(cpu);
		for (int round = cpu; round < rounds; round += cpus) {
			run();
			let_other_cpus_run();
		}
		_exit(0);
	}
	while (cpus--)
		reap(-1);
}

static void next_phase(void)
{
	count_end();
	count_report();
	count_begin();
}

/* The arguments are the workload and the number of rounds. */
void work_total(char **arguments)
{
	const struct workload *workload = FIND(workloads, arguments[0]);
	void (*run)(void) = FIND(operations, workload->operation)->run;
	int fd = MUST(open(ELAPSED, O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
	int rounds = atoi(arguments[1]);
	long long elapsed;

	add_mappings(workload->mappings);
	/* Let the recorder finish starting, and read what has happened so far. */
	usleep(250000);

	next_phase();
	elapsed = milliseconds();
	if (workload->everywhere && rounds)
		run_everywhere(run, rounds);
	else
		while (rounds--)
			run();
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

static char messages[4096];

/* What it says is added to the messages. */
static void run_command(const char *command)
{
	long child = MUST(fork());
	int status;

	if (!child) {
		char *copy = strdup(command), *words[32] = { strtok(copy, " ") };
		int log = MUST(open(MESSAGES, O_WRONLY | O_CREAT | O_APPEND, 0600));

		for (int i = 0; words[i]; i++)
			words[i + 1] = strtok(NULL, " ");
		MUST(dup2(log, STDERR_FILENO));
		execv(words[0], words);
		err(1, "%s", words[0]);
	}
	MUST(waitpid(child, &status, 0));
	read_file(MESSAGES, messages, sizeof(messages) - 1);
	if (status)
		errx(1, "%s failed: %s", command, messages);
}

static int remove_file(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)status, (void)type, (void)place;
	return remove(path);
}

/* Returns how many milliseconds it took. */
static long long record(const char *recorder, const struct workload *workload, int rounds,
			int frequency)
{
	static const struct { const char *name, *command; } recorders[] = {
		{ "profev", "/bin/profev record" },
		{ "perf", "/usr/bin/perf record -e cpu-clock" },
		{},
	};
	static bool after_perf;
	struct usage usage = {};
	char command[512], *end = command;
	long long start;

	if (strcmp(recorder, "nobody")) {
		usage = strcmp(recorder, "perf") ? workload->profev : workload->perf;
		end += sprintf(end, "%s -F %d %s -o " RECORDING " -- ",
			       FIND(recorders, recorder)->command, frequency, usage.options ?: "");
	}
	sprintf(end, SELF " work-total %s %d", workload->name, rounds);
	unlink(MESSAGES);
	nftw(OUTPUT, remove_file, 16, FTW_PHYS | FTW_DEPTH);
	MUST(mkdir(OUTPUT, 0700));
	MUST(setenv("HOME", workload->keeps_files ? OUTPUT : "/root", 1));
	/* What the last run left to RCU is not this one's, nor are perf's hooks, which linger. */
	usleep(after_perf ? 1200000 : 100000);
	after_perf = !strcmp(recorder, "perf");

	start = milliseconds();
	count_begin();
	run_command(command);
	if (usage.then)
		run_command(usage.then);
	next_phase();
	return milliseconds() - start;
}

/* The number that stands before @words in the messages. */
static long long number_before(const char *words)
{
	const char *at = strstr(messages, words);

	if (!at)
		errx(1, "the recorder said nothing of%s: %s", words, messages);
	while (at > messages && strchr("0123456789", at[-1]))
		at--;
	return atoll(at);
}

/* Sampling less, or dropping records, would be a cheap way to win. */
static void print_yield(const char *recorder, const char *what)
{
	if (strcmp(recorder, "profev"))
		return;
	print_value(recorder, what, "samples", number_before(" samples to "));
	print_value(recorder, what, "lost",
		    number_before(" samples and ") + number_before(" records lost"));
}

static long long output_size;

static int add_size(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)path;
	(void)place;
	output_size += type == FTW_F ? status->st_size : 0;
	return 0;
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
	if (status->st_size)
		MUST(mmap(NULL, status->st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0));
	return close(fd);
}

/*
 * Otherwise the first to use a page of a program pays for moving it to the active list.
 * And its only user pays for counting it as mapped, which perf's libraries would spare it.
 */
static void warm_files(void)
{
	static bool warm;

	if (!warm && !access("/usr", F_OK)) {
		MUST(nftw("/usr", use_twice, 16, FTW_PHYS));
		MUST(nftw("/lib", use_twice, 16, FTW_PHYS));
	}
	warm = true;
}

/* The host drops the count of a phase that is called "-". */
static void count_recording(const char *recorder, const struct workload *workload, int rounds,
			    const char *const phases[3])
{
	/* Under -icount the CPUs share one clock, so each of N runs at an Nth of the speed. */
	int sharing = workload->everywhere ? sysconf(_SC_NPROCESSORS_ONLN) : 1;

	record(recorder, workload, rounds, FREQUENCY / sharing);
	for (int i = 0; i < 3; i++)
		print_count(recorder, workload->name, phases[i]);
}

void measure_total(const char *recorder, const char *what)
{
	static const char *const ignored[] = { "-", "-", "-" };
	static const char *const empty[] = { "-", "-", "empty-finish" };
	static const char *const full[] = { "start", "work", "finish" };
	static const struct workload *warmed;
	const struct workload *workload = FIND(workloads, what);

	fill_per_cpu_holes();
	warm_files();
	if (warmed != workload) {
		/* Whoever maps a library first pays for setting its time of access. */
		bool libraries = !strcmp(workload->operation, "next-library");

		if (libraries)
			make_libraries();
		count_recording("nobody", workload,
				libraries ? LIBRARIES : (workload->rounds + 9) / 10, ignored);
		warmed = workload;
	}
	if (strcmp(recorder, "perf"))
		count_recording(recorder, workload, 0, empty);
	count_recording(recorder, workload, workload->rounds, full);

	output_size = 0;
	MUST(nftw(OUTPUT, add_size, 16, FTW_PHYS));
	print_value(recorder, what, "bytes", output_size);
	print_value(recorder, what, "rounds", workload->rounds);
	print_yield(recorder, what);
}

void measure_wall(const char *recorder, const char *what)
{
	const struct workload *workload = FIND(workloads, what);
	long long whole = record(recorder, workload, workload->rounds, FREQUENCY), elapsed;

	read_file(ELAPSED, &elapsed, sizeof(elapsed));
	print_value(recorder, what, "rounds-ms", elapsed);
	print_value(recorder, what, "command-ms", whole);
	print_yield(recorder, what);
}
