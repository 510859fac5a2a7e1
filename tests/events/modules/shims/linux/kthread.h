/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROBE_SHIMS_KTHREAD_H
#define PROBE_SHIMS_KTHREAD_H

#include <linux/err.h>
#include <linux/sched.h>

#define kthread_complete_and_exit complete_and_exit

/* Returns NULL, not the task, on success. */
static inline struct task_struct *kthread_run(int (*run)(void *), void *arg, const char *name)
{
	int pid = kernel_thread(run, arg, CLONE_FS | CLONE_FILES | SIGCHLD);

	return pid < 0 ? ERR_PTR(pid) : NULL;
}

#endif /* PROBE_SHIMS_KTHREAD_H */
