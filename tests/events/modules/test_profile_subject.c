// SPDX-License-Identifier: GPL-2.0
/*
 * A module to be watched. It has code in every kind of section, and each
 * function notes its own address when it runs.
 */
#include <linux/init.h>
#include <linux/module.h>
#include <linux/moduleparam.h>

#include "probe.h"

static int fail, hold;
module_param(fail, int, 0);
MODULE_PARM_DESC(fail, "Fail to initialise");
module_param(hold, int, 0);
MODULE_PARM_DESC(hold, "Wait in the init function until the probe's gate opens");

/* A code section with nothing in it, which must not be announced. */
asm(".pushsection .subject.empty, \"ax\"\n.popsection");

static int set_noted(const char *value, const struct kernel_param *param)
{
	probe_note("parameter", (unsigned long)set_noted);
	return value && *value == 'y' ? 0 : -EINVAL;
}
module_param_call(noted, set_noted, NULL, NULL, 0);
MODULE_PARM_DESC(noted, "Runs code while it is parsed; only y is valid");

static noinline void __section(".subject.text") in_own_section(void)
{
	probe_note("own section", (unsigned long)in_own_section);
}

static int __init subject_init(void)
{
	probe_note("init", (unsigned long)subject_init);
	in_own_section();
	if (hold)
		probe_wait_at_gate();
	return fail ? -ENODEV : 0;
}
module_init(subject_init);

static void __exit subject_exit(void)
{
	probe_note("exit", (unsigned long)subject_exit);
}
module_exit(subject_exit);

MODULE_DESCRIPTION("A module for the profile event tests to load");
MODULE_LICENSE("GPL");
