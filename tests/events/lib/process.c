// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>

#include "check.h"
#include "system.h"

/* This program may be a 32-bit one all the same. */
bool kernel_is_arm64(void)
{
	struct utsname system;

	must(uname(&system));
	return !strcmp(system.machine, "aarch64");
}

/* The pause in a loop that polls. Nothing relies on its length. */
void nap(void)
{
	usleep(2000);
}

long seconds(void)
{
	struct timespec now;

	must(clock_gettime(CLOCK_MONOTONIC, &now));
	return now.tv_sec;
}

pid_t own_tid(void)
{
	return syscall(SYS_gettid);
}

/* Stops this process, so that its memory can be looked at. */
void park(void)
{
	must(kill(getpid(), SIGSTOP));
}

/* Forks a child that calls @run, if there is one, and exits. */
pid_t spawn(void (*run)(void))
{
	pid_t pid = must(fork());

	if (pid)
		return pid;
	if (run)
		run();
	_exit(0);
}

void wait_parked(pid_t pid)
{
	int status;

	must(waitpid(pid, &status, WUNTRACED));
	if (!WIFSTOPPED(status))
		fail("process %d ended, with status %#x, instead of stopping", pid, status);
}

/* Waits until the state in /proc/@pid/stat is one of the letters @states. */
void wait_for_state(pid_t pid, const char *states)
{
	char path[32], stat[1024];

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	do {
		nap();
		check(read_text(path, stat, sizeof(stat)));
	} while (!strchr(states, strrchr(stat, ')')[2]));
}

/* Waits until @pid has got as far as it can. */
void wait_asleep(pid_t pid)
{
	wait_for_state(pid, "DSZ");
}

void wait_exited(pid_t pid)
{
	wait_for_state(pid, "Z");
}

void reap(pid_t pid)
{
	int status;

	must(waitpid(pid, &status, __WALL));
	if (status)
		fail("process %d ended with status %#x", pid, status);
}

void kill_and_reap(pid_t pid)
{
	must(kill(pid, SIGKILL));
	must(waitpid(pid, NULL, __WALL));
}
