// SPDX-License-Identifier: GPL-2.0
/* A short random run, held against /proc/PID/maps and /proc/modules. */
#include <stdlib.h>

#include "../lib/oracle.h"
#include "../suite.h"

TEST(oracle_agrees_with_proc_on_a_random_workload)
{
	const char *seed = getenv("SEED");
	struct oracle_plan plan = {
		.seed = seed ? strtoul(seed, NULL, 10) : 1,
		.operations = 2500,
		.steps_per_round = 40,
		.heavy_factor = 4,
	};
	struct oracle_result result;

	need_part(PART_REPLAY);
	/* It prints the seed and the steps instead. */
	explain_failure = NULL;
	result = run_oracle(&plan);
	check_eq(result.mismatches, 0);
	check_eq(result.hangs, 0);
	check(result.checkpoints && result.events);
}
