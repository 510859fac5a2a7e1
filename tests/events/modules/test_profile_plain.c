// SPDX-License-Identifier: GPL-2.0
/* A listener that knows only a callback's arguments, not profile_event_info(). */
#include <linux/init.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/notifier.h>
#include <linux/sched.h>

#include "probe.h"

static int on_fork(struct notifier_block *block, unsigned long val, void *data)
{
	probe_note("plain fork", ((struct task_struct *)data)->pid);
	return 0;
}

static int on_exec(struct notifier_block *block, unsigned long val, void *data)
{
	probe_note("plain exec", ((struct task_struct *)data)->pid);
	return 0;
}

static int on_kernel_image(struct notifier_block *block, unsigned long val, void *data)
{
	probe_note(((struct module *)data)->name, val);
	return 0;
}

static int on_user_image(struct notifier_block *block, unsigned long val, void *data)
{
	probe_note("plain image task", ((struct task_struct *)val)->pid);
	probe_note("plain image", ((struct vm_area_struct *)data)->vm_start);
	return 0;
}

static struct {
	enum profile_type type;
	struct notifier_block block;
} listeners[] = {
	{ DO_FORK,		{ .notifier_call = on_fork } },
	{ DO_EXECVE,		{ .notifier_call = on_exec } },
	{ LOAD_KERNEL_IMAGE,	{ .notifier_call = on_kernel_image } },
	{ LOAD_USER_IMAGE,	{ .notifier_call = on_user_image } },
};

static void unregister_first(unsigned int count)
{
	while (count--)
		profile_event_unregister(listeners[count].type, &listeners[count].block);
}

static int __init plain_init(void)
{
	unsigned int i;

	/* Drivers detect the interface by these, so they must exist. */
	if (!HAVE_PROFILE_EVENTS)
		return -ENODEV;
#ifdef HAVE_PROFILE_LISTENERS
	if (!HAVE_PROFILE_UNLOAD_EVENTS)
		return -ENODEV;
#endif

	for (i = 0; i < ARRAY_SIZE(listeners); i++) {
		int err = profile_event_register(listeners[i].type, &listeners[i].block);

		if (err) {
			unregister_first(i);
			return err;
		}
	}
	return 0;
}
module_init(plain_init);

static void __exit plain_exit(void)
{
	unregister_first(ARRAY_SIZE(listeners));
}
module_exit(plain_exit);

MODULE_DESCRIPTION("A profile event listener that uses only its callbacks' arguments");
MODULE_LICENSE("GPL");
