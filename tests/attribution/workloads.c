// SPDX-License-Identifier: GPL-2.0
/* workloads NAME: runs code whose true image is known, and writes that truth down. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../../demo/module/spin.h"
#include "../../demo/work.h"
#include "truth.h"

#define RUN_MS		2000
#define TURNS		2000000		/* some milliseconds, under QEMU */
#define MODULE_TURNS	200000000U

/* Addresses that nothing else uses. run.sh links program.S to the first. */
#define HOME		((char *)ARENA)
#define AWAY		(HOME + 16 * PAGE)

#define LIBRARY_A	"/tmp/a.so"
#define LIBRARY_B	"/tmp/b.so"
#define LOOP_A		0x100
#define LOOP_B		0x200
#define LOOP_ANONYMOUS	0x300

static FILE *truth;
static long deadline;

static void declare_range(unsigned long start, unsigned long end, const char *image)
{
	fprintf(truth, "%lx %lx %s\n", start, end, image);
	fflush(truth);
}

static void declare(const char *loop, const char *image)
{
	declare_range((unsigned long)loop, (unsigned long)loop + LOOP_SIZE, image);
}

static int time_is_left(void)
{
	return milliseconds() < deadline;
}

static void run_and_unmap(char *page, size_t offset)
{
	run_code(page + offset);
	or_die(munmap(page, PAGE));
}

static char *move(char *from, char *to)
{
	return or_die(mremap(from, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, to));
}

static void long_lived(void)
{
	declare(HOME + LOOP_A, LIBRARY_A);
	map_library(HOME, LIBRARY_A);
	while (time_is_left())
		run_code(HOME + LOOP_A);
}

/* Each program also replaces, at the same address, a library that it inherits. */
static void short_lived(void)
{
	declare(HOME + PROGRAM_1, "/bin/program1");
	declare(HOME + PROGRAM_2, "/bin/program2");
	map_library(HOME, LIBRARY_A);
	while (time_is_left())
		if (wait_for(start_program(ARGV("/bin/program1"), NULL)) ||
		    wait_for(start_program(ARGV("/bin/program2"), NULL)))
			errx(EXIT_FAILURE, "a program failed");
}

static void fork_only(void)
{
	declare(HOME + LOOP_A, LIBRARY_A);
	map_library(HOME, LIBRARY_A);
	while (time_is_left()) {
		pid_t child = or_die(fork());

		if (!child) {
			run_code(HOME + LOOP_A);
			_exit(EXIT_SUCCESS);
		}
		wait_for(child);
	}
}

static void swapped_library(void)
{
	declare(HOME + LOOP_A, LIBRARY_A);
	declare(HOME + LOOP_B, LIBRARY_B);
	while (time_is_left()) {
		run_and_unmap(map_library(HOME, LIBRARY_A), LOOP_A);
		run_and_unmap(map_library(HOME, LIBRARY_B), LOOP_B);
	}
}

static void made_executable(void)
{
	declare(HOME + LOOP_ANONYMOUS, ANONYMOUS);
	while (time_is_left())
		run_and_unmap(generate_code(HOME, LOOP_ANONYMOUS, TURNS), LOOP_ANONYMOUS);
}

static void moved(void)
{
	declare(AWAY + LOOP_ANONYMOUS, ANONYMOUS);
	while (time_is_left())
		run_and_unmap(move(generate_code(HOME, LOOP_ANONYMOUS, TURNS), AWAY),
			      LOOP_ANONYMOUS);
}

/* Half of the time goes to a library, half to code moved to where that was. */
static void moved_over_library(void)
{
	declare(AWAY + LOOP_A, LIBRARY_A);
	declare(AWAY + LOOP_ANONYMOUS, ANONYMOUS);
	while (time_is_left()) {
		run_and_unmap(map_library(AWAY, LIBRARY_A), LOOP_A);
		run_and_unmap(move(generate_code(HOME, LOOP_ANONYMOUS, TURNS), AWAY),
			      LOOP_ANONYMOUS);
	}
}

static void run_module(int in_init)
{
	FILE *snapshots = fopen(MODULES_FILE, "w");
	struct spin_loops loops = {};
	char parameters[64];

	if (!snapshots)
		err(EXIT_FAILURE, MODULES_FILE);
	snprintf(parameters, sizeof(parameters), "turns=%u tell=%lu", MODULE_TURNS,
		 (unsigned long)&loops);

	/* Only one of its two loops is judged, so it needs twice the time. */
	for (deadline += RUN_MS; time_is_left(); or_die(unload_module("spin"))) {
		char *modules;

		or_die(load_module("/spin.ko", parameters));
		if (in_init)
			declare_range(loops.init_start, loops.init_end, "[spin]");
		else
			declare_range(loops.core_start, loops.core_end, "[spin]");
		modules = read_file("/proc/modules", NULL);
		fputs(modules, snapshots);
		free(modules);
	}
	fclose(snapshots);
}

static void module_init_text(void)
{
	run_module(1);
}

static void module_core_text(void)
{
	run_module(0);
}

static void real_jit(void)
{
	or_die(execl("/usr/bin/luajit", "luajit", "/traces.lua", TRUTH_FILE, ANONYMOUS, NULL));
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} workloads[] = {
		{ "long-lived", long_lived },
		{ "short-lived", short_lived },
		{ "fork-only", fork_only },
		{ "library-swap", swapped_library },
		{ "mprotect", made_executable },
		{ "mremap", moved },
		{ "mremap-reuse", moved_over_library },
		{ "module-init", module_init_text },
		{ "module-core", module_core_text },
		{ "luajit", real_jit },
	};

	truth = fopen(TRUTH_FILE, "w");
	if (!truth)
		err(EXIT_FAILURE, TRUTH_FILE);
	write_library(LIBRARY_A, LOOP_A, TURNS);
	write_library(LIBRARY_B, LOOP_B, TURNS);
	deadline = milliseconds() + RUN_MS;

	for (size_t i = 0; argc == 2 && i < sizeof(workloads) / sizeof(*workloads); i++) {
		if (!strcmp(argv[1], workloads[i].name)) {
			workloads[i].run();
			return EXIT_SUCCESS;
		}
	}
	errx(EXIT_FAILURE, "no such workload");
}
