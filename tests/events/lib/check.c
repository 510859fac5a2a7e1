// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "check.h"

void (*explain_failure)(void);

void give_up(void)
{
	void (*explain)(void) = explain_failure;

	explain_failure = NULL;
	if (explain)
		explain();
	_exit(1);
}

void check_eq_at(const char *place, const char *what, long long got, long long want)
{
	if (got != want)
		fail("%s: %s is %lld (%#llx), not %lld (%#llx)", place, what,
		     got, (unsigned long long)got, want, (unsigned long long)want);
}

long must_at(const char *place, const char *call, long result)
{
	if (result == -1)
		fail("%s: %s: %s", place, call, strerror(errno));
	return result;
}
