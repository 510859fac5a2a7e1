// SPDX-License-Identifier: GPL-2.0
/* A module that keeps a CPU busy while it loads: in its init text, then in its core. */
#include <linux/errno.h>
#include <linux/init.h>
#include <linux/module.h>
#include <linux/moduleparam.h>
#include <linux/poll.h>		/* for copy_to_user(), whose own header has moved */

#include "spin.h"

static unsigned int turns = 1;
module_param(turns, uint, 0);
MODULE_PARM_DESC(turns, "how often to go round each loop");

static unsigned long tell;
module_param(tell, ulong, 0);
MODULE_PARM_DESC(tell, "address of a struct spin_loops in the loading process");

static struct spin_loops loops;

#ifdef __aarch64__
#define LOOP "adr %0, 1f; adr %1, 2f; 1: subs %2, %2, #1; b.ne 1b; 2:"
#else
#define LOOP "mov $1f, %0; mov $2f, %1; 1: dec %2; jnz 1b; 2:"
#endif

/* A macro, so that the loop is in its caller's section whatever the compiler inlines. */
#define SPIN(start, end) do {							\
	unsigned long first, after, left = turns;				\
										\
	asm volatile(LOOP							\
		     : "=&r" (first), "=&r" (after), "+r" (left) : : "cc");	\
	(start) = first;							\
	(end) = after;								\
} while (0)

static void spin_in_core(void)
{
	SPIN(loops.core_start, loops.core_end);
}

static int __init spin_init(void)
{
	void (*core)(void) = spin_in_core;

	if (!turns)
		return -EINVAL;
	SPIN(loops.init_start, loops.init_end);

	/* Hide the target, or the compiler moves its code into the init text. */
	asm("" : "+r" (core));
	core();

	if (tell && copy_to_user((void __user *)tell, &loops, sizeof(loops)))
		return -EFAULT;
	return 0;
}

static void __exit spin_exit(void)
{
}

module_init(spin_init);
module_exit(spin_exit);
MODULE_DESCRIPTION("Spends time in module text, for a profiler to find");
MODULE_LICENSE("GPL");
