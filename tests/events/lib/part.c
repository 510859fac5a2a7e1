// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "check.h"
#include "part.h"
#include "probe.h"

void (*skip_for_part)(const char *reason);

/* In the order of 2.6.0-test2, the only kernel whose fixes these tests need. */
static const char * const names[] = { "events", "fixes", "more-events", "replay" };

bool has_part(enum part part)
{
	const char *last = getenv("PART") ?: "";

	for (unsigned int i = 0; i < part; i++)
		if (!strcmp(last, names[i]))
			return false;
	return true;
}

bool has_event(unsigned int type)
{
	return (type >= DO_FORK && type <= LOAD_USER_IMAGE) || type == PROBE_MARK ||
	       has_part(PART_MORE_EVENTS);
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
