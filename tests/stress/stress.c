// SPDX-License-Identifier: GPL-2.0
/*
 * A long oracle run, with a sleeping listener and OProfile in the way, and a
 * search for leaks after it. Comments start with "#"; other lines are figures.
 *
 * Usage: stress SEED OPERATIONS [--unobserved]; see run.sh for HOTPLUG and STEADY.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../events/baselines/oprofile.h"
#include "../events/lib/check.h"
#include "../events/lib/oracle.h"
#include "../events/lib/probe.h"
#include "../events/lib/system.h"
#include "../events/lib/workload.h"
#include "hotplug.h"
#include "slabs.h"

/* Enough for the kernel to have made whatever it makes only once. */
#define WARM_UP_OPERATIONS 5000

static void drain_oprofile(void)
{
	size_t count;

	for (;;)
		oprofile_read(&count);
}

static struct oracle_result run(const struct oracle_plan *plan)
{
	struct oracle_result result;

	enter_scratch_folder();
	result = run_oracle(plan);
	if (!result.hangs) {
		unload_watched_modules();
		remove_scratch_folder();
	}
	return result;
}

static bool missed(const struct oracle_result *result)
{
	return result->mismatches || result->hangs;
}

static bool is_set(const char *setting)
{
	const char *value = getenv(setting);

	return value && !strcmp(value, "1");
}

/* Then no listener that comes or goes makes the kernel patch a hook. */
static void keep_hooks_on(void)
{
	struct probe_command listen = {
		.op = PROBE_LISTEN,
		.slot = OTHER_TYPED_LISTENER,
		.type = ALL_TYPED_EVENTS,
		.options = PROBE_QUIET,
	};

	check_eq(probe_send(&listen), 0);
}

int main(int argc, char **argv)
{
	struct oracle_plan plan = { .steps_per_round = 400, .heavy_factor = 1 };
	struct oracle_result result;
	bool has_slab_counts = false;
	unsigned int leaks = 0;
	pid_t oprofile_reader, cycler = 0;
	long growth;

	workload_resume_if_asked(argc, argv);
	plan.unobserved = argc == 4 && !strcmp(argv[3], "--unobserved");
	if (argc != 3 + plan.unobserved)
		fail("usage: stress SEED OPERATIONS [--unobserved]");
	plan.seed = strtoul(argv[1], NULL, 10);

	if (!plan.unobserved) {
		probe_load();
		probe_attach(MAIN_LISTENER, 0);
		probe_attach(SLOW_LISTENER, PROBE_QUIET | PROBE_SLEEP_SOMETIMES);
		if (is_set("STEADY"))
			keep_hooks_on();
	}
	oprofile_reader = oprofile_start() ? spawn(drain_oprofile) : 0;
	comment("OProfile is %s", oprofile_reader ? "running" : "not in this kernel");

	if (is_set("HOTPLUG"))
		cycler = hotplug_start();

	plan.operations = WARM_UP_OPERATIONS;
	result = run(&plan);
	if (!missed(&result)) {
		has_slab_counts = slabs_remember();
		plan.operations = strtoul(argv[2], NULL, 10);
		plan.show_progress = true;
		result = run(&plan);
	}
	workload_print_totals();

	if (cycler) {
		unsigned long cycles = hotplug_stop(cycler);

		printf("CPUs taken offline and online: %lu\n", cycles);
		check(cycles);
	}
	printf("operations: %lu\n", result.operations);
	printf("events: %lu\n", result.events);
	printf("checkpoints: %lu\n", result.checkpoints);
	printf("replays that raced with work: %lu\n", result.raced_replays);
	printf("mismatches: %u\n", result.mismatches);
	printf("hangs: %u\n", result.hangs);
	fflush(stdout);
	if (missed(&result))
		return 1;

	if (has_slab_counts) {
		leaks = slabs_count_leaks(&growth);
		printf("leaking slab caches: %u (most growth: %ld objects; noise: %d)\n", leaks,
		       growth, SLAB_NOISE);
	} else {
		printf("leaking slab caches: SKIP, this kernel has no /proc/slabinfo\n");
	}
	fflush(stdout);

	if (oprofile_reader) {
		kill_and_reap(oprofile_reader);
		oprofile_stop();
		oprofile_unload();
	}
	if (!plan.unobserved)
		probe_unload();
	return leaks ? 1 : 0;
}
