// SPDX-License-Identifier: GPL-2.0
/*
 * tour [MODULE.ko]...: what "make run" shows, as if typed at a prompt.
 * The modules are loaded in its first step and stay until its end.
 */
#include <err.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/klog.h>
#include <unistd.h>

#include "work.h"

#define SYSLOG_READ_CLEAR	4
#define SYSLOG_CLEAR		5

#define ALL_LINES		INT_MAX
#define STORM_LINES		10

static char **modules;
static int module_count;

/* Shows the last @most of the messages since the previous call. */
static void show_kernel_messages(const char *when, int most)
{
	static char log[1 << 20];
	int lines = 0;

	if (!module_count)
		return;
	log[or_die(klogctl(SYSLOG_READ_CLEAR, log, sizeof(log) - 1))] = '\0';
	for (const char *at = log; (at = strchr(at, '\n')); at++)
		lines++;
	printf("\n# The kernel's messages %s", when);
	if (lines > most)
		printf(": the last %d of %d or more", most, lines);
	puts(lines ? "" : "\n(none)");
	for (char *line = strtok(log, "\n"); line; line = strtok(NULL, "\n")) {
		const char *level_end = strchr(line, '>');

		if (lines-- <= most)
			puts(*line == '<' && level_end ? level_end + 1 : line);
	}
}

static int show(const char *comment, const char * const *argv, int most_messages)
{
	int status;

	printf("\n# %s\n$", comment);
	for (const char * const *word = argv; *word; word++)
		printf(" %s", *word);
	putchar('\n');
	fflush(stdout);
	status = wait_for(start_program(argv, NULL));
	show_kernel_messages("meanwhile", most_messages);
	return status;
}

static int show_each_event(bool traced)
{
	static const char * const start[] = { "profev", "trace", "--", "workload", "once" };
	const size_t words = sizeof(start) / sizeof(*start);
	const char **argv = calloc(words + module_count + 1, sizeof(*argv));
	int status;

	if (!argv)
		err(EXIT_FAILURE, "calloc");
	memcpy(argv, start, sizeof(start));
	memcpy(argv + words, modules, module_count * sizeof(*argv));
	status = show("A fork and an exec, a mapped file, generated code and a module",
		      traced ? argv : argv + words - 2, ALL_LINES);
	free(argv);
	return status;
}

static int show_profev(void)
{
	return show_each_event(true) ||
	       show("Short-lived processes, as fast as they come",
		    ARGV("profev", "stat", "0.2", "--", "workload", "storm"), STORM_LINES) ||
	       show("Time spent in each kind of code",
		    ARGV("profev", "record", "-o", "/tmp/profile", "--", "workload", "busy"),
		    ALL_LINES) ||
	       show("Where it went, though all of that code has been unmapped since",
		    ARGV("profev", "report", "/tmp/profile"), ALL_LINES);
}

static void unload_module_file(const char *path)
{
	const char *slash = strrchr(path, '/');
	char name[64];

	snprintf(name, sizeof(name), "%s", slash ? slash + 1 : path);
	name[strcspn(name, ".")] = '\0';
	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	if (unload_module(name))
		warn("%s stays loaded", name);
}

int main(int argc, char **argv)
{
	modules = argv + 1;
	module_count = argc - 1;
	or_die(klogctl(SYSLOG_CLEAR, NULL, 0));

	/* There is no profev for a kernel without the recorder. */
	if (access("/bin/profev", X_OK) ? show_each_event(false) : show_profev())
		return EXIT_FAILURE;

	for (int i = module_count - 1; i >= 0; i--)
		unload_module_file(modules[i]);
	show_kernel_messages("as the modules are unloaded", ALL_LINES);
	return EXIT_SUCCESS;
}
