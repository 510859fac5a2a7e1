// SPDX-License-Identifier: GPL-2.0
/* Cases that only one of the two kernels can have. The kselftest leaves them out. */
#include <sys/syscall.h>
#include <sys/wait.h>

#include "../suite.h"
#include "oprofile.h"

TEST(oprofile_loads_starts_samples_and_stops)
{
	size_t count;

	if (!oprofile_start())
		skip("no oprofile.ko");
	watch(0);
	/* Exits make it collect its samples, by way of the old events. */
	for (int i = 0; i < 4; i++)
		raise_every_event();
	oprofile_stop();
	oprofile_read(&count);
	check(count);
	oprofile_unload();
	check(count_events(EXEC_UNMAP, EXEC_UNMAP, 0) >= 4);
}

static int try_executable_aio_ring(void)
{
	unsigned long ring = 0;

	return syscall(SYS_io_setup, 1, &ring) ?:
	       mprotect((void *)ring, getpagesize(), PROT_READ | PROT_WRITE | PROT_EXEC);
}

static void make_aio_ring_executable(void)
{
	must(try_executable_aio_ring());
}

/* 2.6.0-test2 unmaps the ring after the task has left its address space. */
TEST(exit_raises_no_unload_for_an_aio_ring)
{
	pid_t child;

	if (try_executable_aio_ring() && (errno == ENOSYS || errno == EACCES))
		skip(errno == ENOSYS ? "no AIO" : "an AIO ring cannot be executable");
	watch(0);
	child = spawn(make_aio_ring_executable);
	reap(child);
	only_event(EXIT_TASK, EXIT_TASK, child);
	check_eq(count_events(UNLOAD_USER_IMAGE, UNLOAD_USER_IMAGE, child), 0);
}

static void park_and_replay(void)
{
	park();
	probe_call(PROBE_REPLAY, SPARE_SLOT, LOAD_USER_IMAGE);
}

TEST(error_when_a_replay_is_killed)
{
	pid_t child;

	need_part(PART_REPLAY);
	child = hold_callback(LOAD_USER_IMAGE, park_and_replay);
	must(kill(child, SIGKILL));
	open_gate();
	must(waitpid(child, NULL, 0));
	check_eq(wait_for_note("replayed")->val, -EINTR);
}
