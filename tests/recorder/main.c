// SPDX-License-Identifier: GPL-2.0
/* recorder-test [-x] [PREFIX]...: tests of /dev/profev, reported as TAP. */
#include <sys/utsname.h>

#include "harness.h"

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
	return strstr(system.machine, "64");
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

/* Where the stack is executable, its growth would be a record that no test expects. */
static void grow_stack(void)
{
	/* Of variable length, so that it is given back even if this is inlined. */
	char room[64 * getpagesize()];

	explicit_bzero(room, sizeof(room));
}

int main(int argc, char **argv)
{
	(void)argc;
	if (access(DEVICE, F_OK)) {
		puts("Bail out! There is no " DEVICE);
		return EXIT_FAILURE;
	}
	grow_stack();
	run_tests(&(struct suite){ 0 }, argv + 1);
}
