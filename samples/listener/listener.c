// SPDX-License-Identifier: GPL-2.0
/*
 * Logs every new task, program and piece of code. The same source serves
 * all three kernels. Try it: make run MODULE=samples/listener
 */
#include <linux/init.h>
#include <linux/kernel.h>
#include <linux/module.h>
#include <linux/notifier.h>
#include <linux/profile.h>
#include <linux/sched.h>

#ifndef HAVE_PROFILE_EVENTS
#error "this kernel lacks the profiling events, or CONFIG_PROFILING"
#endif

/* 2.6.0-test2 has no pr_info(). */
#define report(type, format, ...) \
	printk(KERN_INFO "listener: " format " (" #type ")\n", __VA_ARGS__)

static int on_fork(struct notifier_block *block, unsigned long val, void *data)
{
	const struct profile_event *event = profile_event_info();
	const struct task_struct *child = data;

	report(DO_FORK, "%d forks %d", event->parent->pid, child->pid);
	return NOTIFY_OK;
}

static int on_exec(struct notifier_block *block, unsigned long val, void *data)
{
	const struct task_struct *task = data;

	report(DO_EXECVE, "%d execs %s", task->pid, task->comm);
	return NOTIFY_OK;
}

/* @data is the VMA, which after a merge is larger than what is new. */
static int on_user_image(struct notifier_block *block, unsigned long val, void *data)
{
	const struct profile_event *event = profile_event_info();
	const struct task_struct *task = (const struct task_struct *)val;

	report(LOAD_USER_IMAGE, "%d has code at %08lx-%08lx", task->pid,
	       event->start, event->end);
	return NOTIFY_OK;
}

static int on_kernel_image(struct notifier_block *block, unsigned long val, void *data)
{
	const struct profile_event *event = profile_event_info();
	const struct module *module = data;

	report(LOAD_KERNEL_IMAGE, "module %s has %s at %08lx-%08lx", module->name,
	       event->section, event->start, event->end);
	return NOTIFY_OK;
}

/* A block can be on only one chain, so each event has its own. */
static struct {
	enum profile_type type;
	struct notifier_block block;
} listeners[] = {
	{ DO_FORK,		{ .notifier_call = on_fork } },
	{ DO_EXECVE,		{ .notifier_call = on_exec } },
	{ LOAD_USER_IMAGE,	{ .notifier_call = on_user_image } },
	{ LOAD_KERNEL_IMAGE,	{ .notifier_call = on_kernel_image } },
};

/* When this returns, none of these callbacks is running. */
static void unregister_first(unsigned int count)
{
	while (count--)
		profile_event_unregister(listeners[count].type, &listeners[count].block);
}

static int __init listener_init(void)
{
	unsigned int i;
	int err;

	for (i = 0; i < ARRAY_SIZE(listeners); i++) {
		err = profile_event_register(listeners[i].type, &listeners[i].block);
		if (err) {
			unregister_first(i);
			return err;
		}
	}
	return 0;
}

static void __exit listener_exit(void)
{
	unregister_first(ARRAY_SIZE(listeners));
}

module_init(listener_init);
module_exit(listener_exit);

MODULE_DESCRIPTION("Sample listener for profiling events");
MODULE_LICENSE("GPL");
