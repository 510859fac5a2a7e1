// SPDX-License-Identifier: GPL-2.0
/* Works in a softirq, which on an idle machine is the idle task's time. */
#include <linux/ktime.h>
#include <linux/module.h>
#include <linux/timer.h>

static struct timer_list timer;

static void spin_in_softirq(struct timer_list *self)
{
	u64 end = ktime_get_ns() + 5 * NSEC_PER_MSEC;

	while (ktime_get_ns() < end)
		for (int turn = 0; turn < 10000; turn++)
			barrier();
	mod_timer(self, jiffies + msecs_to_jiffies(20));
}

static int __init busy_timer_init(void)
{
	timer_setup(&timer, spin_in_softirq, 0);
	mod_timer(&timer, jiffies + 1);
	return 0;
}
module_init(busy_timer_init);

static void __exit busy_timer_exit(void)
{
	timer_shutdown_sync(&timer);
}
module_exit(busy_timer_exit);

MODULE_DESCRIPTION("Spins in a timer");
MODULE_LICENSE("GPL");
