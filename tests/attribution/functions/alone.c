// SPDX-License-Identifier: GPL-2.0
/*
 * A program in which NAME_caller calls NAME_hot, and prints the truth as subject.c does.
 * No two such programs share either name, so reading the wrong one is never right by chance.
 */
#include <stdio.h>

#include "hot.h"

static __attribute__((noipa)) unsigned long JOIN(NAME, hot)(const char **name)
{
	*name = __func__;
	return SPIN_AT(PLACE);
}

static __attribute__((noipa)) void JOIN(NAME, caller)(void)
{
	const char *name;
	unsigned long loop = JOIN(NAME, hot)(&name);

	printf("%lx %s %s\n", loop, name, __func__);
}

int main(void)
{
	JOIN(NAME, caller)();
	return 0;
}
