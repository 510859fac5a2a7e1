// SPDX-License-Identifier: GPL-2.0
/*
 * copies HOW [THEN]: puts a copy of its own hot function in the original's place, as
 * programs do for huge pages, and runs it. Prints "copy ADDRESS" for that function's
 * loop, and "jit ADDRESS" for the loop of other code that it has run on the same page.
 */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../../demo/work.h"
#include "../../attribution/functions/hot.h"

#define CODE		(PROT_READ | PROT_EXEC)
#define ALL		(CODE | PROT_WRITE)
#define ANONYMOUS	(MAP_PRIVATE | MAP_ANONYMOUS)
#define ON_NEXT_PAGE	__attribute__((aligned(PAGE), no_reorder, noipa))

static ON_NEXT_PAGE unsigned long copied_hot(void)
{
	return SPIN_AT(0);
}

static ON_NEXT_PAGE unsigned long other_code(void)
{
	return SPIN_AT(1);
}

/* As a JIT's, it is no page of any file. */
static const void *compiled(void)
{
	static char code[PAGE];

	memcpy(code, other_code, PAGE / 2);
	return code;
}

/* The recorder looks every 0.1 s at first, and must find the process still there. */
static __attribute__((noipa)) void copied_caller(const char *what)
{
	printf("%s %lx\n", what, copied_hot());
	fflush(stdout);
	usleep(300000);
}

static void move_over(void *copy)
{
	or_die(mprotect(copy, PAGE, CODE));
	or_die(mremap(copy, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, copied_hot));
}

static void *in_memory(const void *code, void *at, int flags, int fd)
{
	return memcpy(or_die(mmap(at, PAGE, ALL, flags, fd, 0)), code, PAGE);
}

static void replace(const char *how, const void *code)
{
	static char saved[PAGE];

	memcpy(saved, code, PAGE);
	if (!strcmp(how, "mremap")) {
		move_over(in_memory(saved, NULL, ANONYMOUS, -1));
	} else if (!strcmp(how, "fixed")) {
		in_memory(saved, copied_hot, ANONYMOUS | MAP_FIXED, -1);
		or_die(mprotect(copied_hot, PAGE, CODE));
	} else if (!strcmp(how, "memfd")) {
		int fd = or_die(memfd_create("text", 0));

		or_die(ftruncate(fd, PAGE));
		move_over(in_memory(saved, NULL, MAP_SHARED, fd));
	} else {
		errx(EXIT_FAILURE, "no such way: %s", how);
	}
}

/* The kernel tells of neither step. */
static void overwrite(void)
{
	or_die(mprotect(copied_hot, PAGE, ALL));
	memcpy(copied_hot, compiled(), PAGE);
	copied_caller("jit");
}

/* The recorder sleeps through it, and wakes when we have gone. */
static void overwrite_unseen(void)
{
	pid_t recorder = getppid();
	int alive[2];

	or_die(pipe(alive));
	if (!or_die(fork())) {
		close(alive[1]);
		or_die(read(alive[0], alive, 1));
		_exit(kill(recorder, SIGCONT));
	}
	or_die(kill(recorder, SIGSTOP));
	overwrite();
}

int main(int argc, char **argv)
{
	const char *then = argc > 2 ? argv[2] : "";

	if (argc < 2)
		errx(EXIT_FAILURE, "usage: copies HOW [THEN]");
	if (!strcmp(then, "instead")) {
		replace(argv[1], compiled());
		copied_caller("jit");
		return EXIT_SUCCESS;
	}
	replace(argv[1], copied_hot);
	copied_caller("copy");
	if (!strcmp(then, "overwrite"))
		overwrite();
	if (!strcmp(then, "unseen")) {
		overwrite_unseen();
		return EXIT_SUCCESS;
	}
	if (!strcmp(then, "fork") && !or_die(fork())) {
		copied_caller("copy");
		overwrite();
		return EXIT_SUCCESS;
	}
	while (!strcmp(then, "stay") && access("stop", F_OK))
		copied_caller("copy");
	wait(NULL);
	if (!strcmp(then, "fork"))
		copied_caller("copy");
	return EXIT_SUCCESS;
}
