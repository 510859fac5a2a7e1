// SPDX-License-Identifier: GPL-2.0
/* A program of one function, NAME_hot, which prints the truth as subject.c does. */
#include <stdio.h>

#include "hot.h"

static __attribute__((noipa)) unsigned long JOIN(NAME, hot)(const char **name)
{
	*name = __func__;
	return SPIN_AT(PLACE);
}

int main(void)
{
	const char *name;
	unsigned long loop = JOIN(NAME, hot)(&name);

	printf("%lx %s %s\n", loop, name, __func__);
	return 0;
}
