// SPDX-License-Identifier: GPL-2.0
/*
 * Leaders that end before their threads, under a parent that ignores SIGCHLD.
 * Without the series, 2.6.0-test2 frees such a leader too early.
 */
#include <pthread.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "../suite.h"

static void *(*second_thread)(void *);

static void start_second_thread(void)
{
	pthread_t thread;

	check_eq(pthread_create(&thread, NULL, second_thread, NULL), 0);
}

static void stay_as_leader(void)
{
	start_second_thread();
	for (;;)
		pause();
}

static void exit_as_leader(void)
{
	start_second_thread();
	syscall(SYS_exit, 0);
}

static pid_t spawn_unwanted(void (*leader)(void), void *(*thread)(void *))
{
	need_part(PART_FIXES);
	signal(SIGCHLD, SIG_IGN);
	second_thread = thread;
	return spawn(leader);
}

/* It must go by itself, and leave no zombie. */
static void check_released(pid_t child)
{
	check(waitpid(child, NULL, 0) == -1 && errno == ECHILD);
	while (!kill(child, 0))
		nap();
}

static void *exec_and_park(void *unused)
{
	execl(own_path(), own_path(), PARK_OPTION, NULL);
	return unused;
}

TEST(case_thread_execs_while_the_parent_ignores_sigchld)
{
	const struct probe_event *event;
	pid_t child;

	need_part(PART_MORE_EVENTS);
	watch(ON(DO_EXECVE) | ON(EXIT_TASK));
	child = spawn_unwanted(stay_as_leader, exec_and_park);
	wait_parked(child);
	expect_task(EXIT_TASK, child);
	event = expect_task(DO_EXECVE, child);
	check(event->from_tid != child);
	expect_end();
	must(kill(child, SIGKILL));
	check_released(child);
}

static void *sleep_for_good(void *unused)
{
	for (;;)
		pause();
	return unused;
}

TEST(unwanted_leader_stays_while_it_has_a_thread)
{
	pid_t child = spawn_unwanted(exit_as_leader, sleep_for_good);

	wait_exited(child);
	must(kill(child, SIGKILL));
	check_released(child);
}

static void *exit_at_once(void *unused)
{
	syscall(SYS_exit, 0);
	return unused;
}

/* Either of the two may be the last. */
TEST(unwanted_leader_that_races_its_thread_is_released_once)
{
	for (int round = 0; round < 100; round++)
		check_released(spawn_unwanted(exit_as_leader, exit_at_once));
}
