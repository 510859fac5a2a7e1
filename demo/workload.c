// SPDX-License-Identifier: GPL-2.0
/*
 * workload once [MODULE.ko]...	 load the modules, then cause each kind of event once
 * workload storm		 forks and execs for a while
 * workload busy		 time spent in each kind of image
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "work.h"

#define LIBRARY		"/tmp/plugin.so"
#define BUSY_TURNS	10000000
#define STORM_MS	550

static void run_helper(const char *task)
{
	if (wait_for(start_program(ARGV("helper", task), NULL)))
		errx(EXIT_FAILURE, "the helper failed");
}

static void count_down(unsigned int turns)
{
	while (turns--)
		asm volatile("");
}

static void run_each_kind_of_code(unsigned int turns)
{
	char parameters[32];
	char *code;

	write_library(LIBRARY, 0, 2 * turns);
	code = map_library(NULL, LIBRARY);
	run_code(code);
	or_die(munmap(code, PAGE));

	code = generate_code(NULL, 0, 3 * turns);
	run_code(code);
	or_die(munmap(code, PAGE));

	snprintf(parameters, sizeof(parameters), "turns=%u", turns);
	or_die(load_module("/spin.ko", parameters));
	or_die(unload_module("spin"));
}

static void once(char **modules, int count)
{
	for (int i = 0; i < count; i++)
		if (load_module(modules[i], ""))
			err(EXIT_FAILURE, "cannot load %s", modules[i]);
	run_helper("nothing");
	run_each_kind_of_code(1);
}

int main(int argc, char **argv)
{
	const char *task = argc > 1 ? argv[1] : "";

	if (!strcmp(task, "once")) {
		once(argv + 2, argc - 2);
	} else if (!strcmp(task, "storm")) {
		for (long end = milliseconds() + STORM_MS; milliseconds() < end;)
			run_helper("nothing");
	} else if (!strcmp(task, "busy")) {
		run_helper("count");
		run_each_kind_of_code(BUSY_TURNS);
	} else if (!strcmp(task, "count")) {
		count_down(BUSY_TURNS);
	} else if (strcmp(task, "nothing")) {
		errx(EXIT_FAILURE, "usage: workload once [MODULE.ko]... | storm | busy");
	}
	return EXIT_SUCCESS;
}
