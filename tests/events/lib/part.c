// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "check.h"
#include "part.h"
#include "probe.h"

void (*skip_for_part)(const char *reason);

/* In the order of 2.6.0-test2. The later kernels have their fixes first. */
static const char * const names[] = { "events", "fixes", "more-events", "replay" };

static bool is_2_6(void)
{
	struct utsname system;

	must(uname(&system));
	return !strncmp(system.release, "2.6.", 4);
}

bool has_part(enum part part)
{
	const char *last = getenv("PART") ?: "";

	if (part == PART_FIXES && !is_2_6())
		return true;
	for (unsigned int i = 0; i < part; i++)
		if (!strcmp(last, names[i]))
			return false;
	return true;
}

bool has_event(unsigned int type)
{
	if (type == PROBE_MARK || has_part(PART_MORE_EVENTS))
		return true;
	/* 2.6.0-test2 has the three before DO_FORK of its own. */
	return type <= LOAD_USER_IMAGE && (type >= DO_FORK || is_2_6());
}

void need_part(enum part part)
{
	char reason[64];

	if (has_part(part))
		return;
	snprintf(reason, sizeof(reason), "needs the %s part", names[part]);
	if (skip_for_part)
		skip_for_part(reason);
	fail("%s", reason);
}

void need_event(unsigned int type)
{
	if (!has_event(type))
		need_part(PART_MORE_EVENTS);
}
