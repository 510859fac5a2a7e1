// SPDX-License-Identifier: GPL-2.0
/* recorder-test [NAME]...: tests of /dev/profev and of profev, reported as TAP. */
#include <sys/utsname.h>
#include <sys/wait.h>

#include "harness.h"

#define TIME_LIMIT	60	/* seconds for one test, on a crowded emulator */
#define REASON_SIZE	128

static struct test {
	const char *name;
	void (*run)(void);
} tests[64];
static unsigned int test_count;

static char *skip_reason;	/* shared with the test's process */

void add_test(const char *name, void (*run)(void))
{
	check(test_count < ARRAY_SIZE(tests));
	tests[test_count++] = (struct test){ name, run };
}

void skip(const char *reason)
{
	snprintf(skip_reason, REASON_SIZE, " # SKIP %s", reason);
	_exit(EXIT_SUCCESS);
}

bool is_linux_2_6(void)
{
	struct utsname system;

	must(uname(&system));
	return !strncmp(system.release, "2.6.", strlen("2.6."));
}

bool is_64_bit_kernel(void)
{
	struct utsname system;

	must(uname(&system));
	return !strcmp(system.machine, "x86_64");
}

char process_state(pid_t pid)
{
	char path[32], *text, state;

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	text = read_file(path, NULL);
	state = strrchr(text, ')')[2];
	free(text);
	return state;
}

static bool run_test(const struct test *test)
{
	char folder[] = "/tmp/test-XXXXXX";
	pid_t pid = must(fork());
	int status;

	if (!pid) {
		must(setpgid(0, 0));
		check(mkdtemp(folder));
		must(chdir(folder));
		alarm(TIME_LIMIT);
		test->run();
		_exit(EXIT_SUCCESS);
	}
	must(waitpid(pid, &status, 0));
	if (WIFSIGNALED(status))
		comment("%s", strsignal(WTERMSIG(status)));

	/* What is left of the test may hold a reader that the next one needs. */
	wait_until(kill(-pid, SIGKILL));
	return !status;
}

static void keep_only(char **names)
{
	unsigned int kept = 0;

	for (unsigned int i = 0; i < test_count; i++)
		for (char **name = names; *name; name++)
			if (!strcmp(tests[i].name, *name) && kept <= i)
				tests[kept++] = tests[i];
	if (!kept)
		fail("no test is called %s", *names);
	test_count = kept;
}

int main(int argc, char **argv)
{
	bool all_passed = true;

	if (access(DEVICE, F_OK)) {
		puts("Bail out! There is no " DEVICE);
		return EXIT_FAILURE;
	}
	if (argc > 1)
		keep_only(argv + 1);
	skip_reason = (char *)must(mmap(NULL, REASON_SIZE, PROT_READ | PROT_WRITE,
					MAP_SHARED | MAP_ANONYMOUS, -1, 0));
	dprintf(STDOUT_FILENO, "TAP version 13\n1..%u\n", test_count);

	for (unsigned int i = 0; i < test_count; i++) {
		bool passed;

		*skip_reason = '\0';
		passed = run_test(&tests[i]);
		dprintf(STDOUT_FILENO, "%s %u %s%s\n", passed ? "ok" : "not ok", i + 1,
			tests[i].name, skip_reason);
		all_passed &= passed;
	}
	return all_passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
