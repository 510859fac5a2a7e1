/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_SYSTEM_H
#define PROFEV_SYSTEM_H

#include <stdbool.h>
#include <sys/types.h>
#include <time.h>
#include <linux/types.h>

/* What the running system says of itself, outside the stream. */

__u64 clock_now(clockid_t clock);

/* What to add to our CLOCK_MONOTONIC, for that of the initial time namespace. */
__u64 time_namespace_skew(void);

bool in_user_namespace(void);
bool in_pid_namespace(void);

/* kernel.perf_event_paranoid, or 0. */
int perf_paranoia(void);

/* Whether we have CAP_PERFMON or CAP_SYS_ADMIN. */
bool may_monitor(void);

/* True if there is no such process or, where the kernel can say, if it is a zombie. */
bool process_has_ended(pid_t pid);

struct process_facts {
	pid_t own_pid;		/* in its own pid namespace */
	uid_t user;
	__u64 age;		/* nanoseconds, or a little more */
};

/* Returns false, and leaves @facts alone, if it has gone or /proc is not our namespace's. */
bool process_facts(pid_t pid, struct process_facts *facts);

#endif
