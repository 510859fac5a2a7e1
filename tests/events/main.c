// SPDX-License-Identifier: GPL-2.0
/* profile_events [-x] [PREFIX]...: tests of the profile events, reported as TAP. */
#include "lib/workload.h"
#include "suite.h"

static void set_up(void)
{
	probe_load();
	probe_attach(MAIN_LISTENER, 0);
}

/* Any fault that a callback found fails the test, looked for or not. */
static void around_test(void)
{
	watch(0);
}

/* A test may have ended anywhere, with a callback held or a listener missing. */
static void clean_up(void)
{
	probe_reset(LATE_LISTENER);
	unload_watched_modules();
	for (int type = 0; type < NR_EVENT_TYPES; type++)
		if (has_event(type))
			probe_call(PROBE_REGISTER, MAIN_LISTENER + type, type);
}

int main(int argc, char **argv)
{
	static const struct suite suite = {
		.set_up = set_up,
		.tear_down = probe_unload,
		.around_test = around_test,
		.clean_up = clean_up,
	};

	workload_resume_if_asked(argc, argv);
	while (argc == 2 && !strcmp(argv[1], PARK_OPTION))
		park();
	skip_for_part = skip;
	run_tests(&suite, argv + 1);
}
