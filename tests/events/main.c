// SPDX-License-Identifier: GPL-2.0
/*
 * Tests of the profile events, reported as TAP.
 *
 * Usage: profile_events [-x] [PREFIX]...
 *   -x      stop at the first failure
 *   PREFIX  run only the tests whose names start so
 */
#include <sys/wait.h>

#include "lib/workload.h"
#include "suite.h"

#define SKIP_REASON_SIZE 128
/* Longer than the oracle waits, so that it gets to explain a hang itself. */
#define TEST_SECONDS (4 * PATIENCE_SECONDS)

static struct test {
	const char *name;
	void (*run)(void);
} tests[256];
static unsigned int test_count;

static char *skip_reason;	/* shared with the test's process */

void add_test(const char *name, void (*run)(void))
{
	check(test_count < ARRAY_SIZE(tests));
	tests[test_count++] = (struct test){ name, run };
}

void skip(const char *reason)
{
	snprintf(skip_reason, SKIP_REASON_SIZE, "%s", reason);
	_exit(0);
}

static void select_tests(char **prefixes)
{
	unsigned int kept = 0;

	for (unsigned int i = 0; i < test_count; i++) {
		for (char **prefix = prefixes; *prefix; prefix++) {
			if (!strncmp(tests[i].name, *prefix, strlen(*prefix))) {
				tests[kept++] = tests[i];
				break;
			}
		}
	}
	if (!kept)
		fail("no test's name starts with %s", *prefixes);
	test_count = kept;
}

static void interrupt(int signal)
{
	(void)signal;
}

static bool wait_for_test(pid_t pid)
{
	int status;

	must(sigaction(SIGALRM, &(struct sigaction){ .sa_handler = interrupt }, NULL));
	alarm(TEST_SECONDS);
	if (waitpid(pid, &status, 0) < 0) {
		comment("no result after %d seconds", TEST_SECONDS);
		return false;
	}
	alarm(0);
	if (WIFSIGNALED(status))
		comment("killed by signal %d", WTERMSIG(status));
	return !status;
}

/* A test may have ended anywhere, with a callback held or a listener missing. */
static void clean_up_after(pid_t group)
{
	kill(-group, SIGKILL);
	probe_reset(LATE_LISTENER);
	unload_watched_modules();
	for (int type = 0; type < NR_EVENT_TYPES; type++)
		probe_call(PROBE_REGISTER, MAIN_LISTENER + type, type);
	remove_scratch_folder();
}

static bool run_test(const struct test *test)
{
	bool passed;
	pid_t pid;

	*skip_reason = '\0';
	enter_scratch_folder();
	pid = must(fork());
	if (!pid) {
		must(setpgid(0, 0));
		watch(0);
		test->run();
		/* Any fault that a callback found fails the test, looked for or not. */
		watch(0);
		_exit(0);
	}
	passed = wait_for_test(pid);
	clean_up_after(pid);
	return passed;
}

int main(int argc, char **argv)
{
	bool stop_early = argc > 1 && !strcmp(argv[1], "-x");
	unsigned int failed = 0;

	workload_resume_if_asked(argc, argv);
	while (argc == 2 && !strcmp(argv[1], PARK_OPTION))
		park();
	if (argv[1 + stop_early])
		select_tests(&argv[1 + stop_early]);

	skip_reason = (char *)must(mmap(NULL, SKIP_REASON_SIZE, PROT_RW,
					MAP_SHARED | MAP_ANONYMOUS, -1, 0));
	/* A test's process group is in the background, and must still print. */
	signal(SIGTTOU, SIG_IGN);
	dprintf(STDOUT_FILENO, "TAP version 13\n1..%u\n", test_count);
	probe_load();
	probe_attach(MAIN_LISTENER, 0);

	for (unsigned int i = 0; i < test_count && !(failed && stop_early); i++) {
		bool passed = run_test(&tests[i]);

		dprintf(STDOUT_FILENO, "%s %u %s%s%s\n", passed ? "ok" : "not ok", i + 1,
			tests[i].name, *skip_reason ? " # SKIP " : "", skip_reason);
		failed += !passed;
	}
	probe_unload();
	return failed ? 1 : 0;
}
