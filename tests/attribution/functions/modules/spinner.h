/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All of a module but its NAME and PLACE. It spins in NAME_hot() when its parameter
 * "run" is written, and with "in_init=1" in NAME_init_hot(). It logs the truth.
 */
#include <linux/init.h>
#include <linux/module.h>
#include <linux/stringify.h>

#include "../hot.h"

#define TELL(function)								\
	printk(KERN_DEBUG "truth: %lx %s %s\n", function(), __stringify(function), __func__)

static bool in_init;
module_param(in_init, bool, 0);

static __attribute__((noipa)) unsigned long JOIN(NAME, hot)(void)
{
	return SPIN_AT(PLACE);
}

static int JOIN(NAME, run)(const char *value, const struct kernel_param *param)
{
	TELL(JOIN(NAME, hot));
	return 0;
}
module_param_call(run, JOIN(NAME, run), NULL, NULL, 0200);

static __attribute__((noipa)) unsigned long __init JOIN(NAME, init_hot)(void)
{
	return SPIN_AT(PLACE + 4);
}

/* The init function itself would not do as the caller: it has two names. */
static __attribute__((noipa)) void __init JOIN(NAME, init_run)(void)
{
	TELL(JOIN(NAME, init_hot));
}

static int __init spinner_init(void)
{
	if (in_init)
		JOIN(NAME, init_run)();
	return 0;
}
module_init(spinner_init);

static void __exit spinner_exit(void)
{
}
module_exit(spinner_exit);

MODULE_DESCRIPTION("Spends time in functions, for a profiler to name");
MODULE_LICENSE("GPL");
