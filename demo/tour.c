// SPDX-License-Identifier: GPL-2.0
/* tour [MODULE.ko]...: what "make run" shows, as if typed at a prompt. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/klog.h>

#include "work.h"

#define SYSLOG_READ_ALL	3
#define SYSLOG_CLEAR	5

static int show(const char *comment, const char * const *argv)
{
	printf("\n# %s\n$", comment);
	for (const char * const *word = argv; *word; word++)
		printf(" %s", *word);
	putchar('\n');
	fflush(stdout);
	return wait_for(start_program(argv, NULL));
}

static void show_kernel_messages(void)
{
	static char log[256 << 10];

	or_die(klogctl(SYSLOG_READ_ALL, log, sizeof(log) - 1));
	puts("\n# The kernel's messages meanwhile");
	if (!*log)
		puts("(none)");
	for (char *line = strtok(log, "\n"); line; line = strtok(NULL, "\n")) {
		const char *level_end = strchr(line, '>');

		puts(*line == '<' && level_end ? level_end + 1 : line);
	}
}

static int show_trace(char **modules, int count)
{
	static const char * const start[] = { "profev", "trace", "--", "workload", "once" };
	const size_t words = sizeof(start) / sizeof(*start);
	const char **argv = calloc(words + count + 1, sizeof(*argv));
	int status;

	if (!argv)
		err(EXIT_FAILURE, "calloc");
	memcpy(argv, start, sizeof(start));
	memcpy(argv + words, modules, count * sizeof(*argv));

	or_die(klogctl(SYSLOG_CLEAR, NULL, 0));
	status = show("A fork and an exec, a mapped file, generated code and a module", argv);
	if (count)
		show_kernel_messages();
	free(argv);
	return status;
}

int main(int argc, char **argv)
{
	return show_trace(argv + 1, argc - 1) ||
	       show("Short-lived processes, as fast as they come",
		    ARGV("profev", "stat", "0.2", "--", "workload", "storm")) ||
	       show("Time spent in each kind of code",
		    ARGV("profev", "record", "-o", "/tmp/profile", "--", "workload", "busy")) ||
	       show("Where it went, though all of that code has been unmapped since",
		    ARGV("profev", "report", "/tmp/profile"));
}
