// SPDX-License-Identifier: GPL-2.0
/* A module with no init text. It uses nothing, so it loads on any kernel. */
#include <linux/init.h>
#include <linux/module.h>

static int bare_init(void)
{
	return 0;
}
module_init(bare_init);

static void bare_exit(void)
{
}
module_exit(bare_exit);

MODULE_DESCRIPTION("A module without init text for the profile event tests to load");
MODULE_LICENSE("GPL");
