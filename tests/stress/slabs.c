// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "../events/lib/check.h"
#include "../events/lib/system.h"
#include "slabs.h"

#define SLABINFO	"/proc/slabinfo"
#define READINGS	5

struct census {
	struct cache {
		char name[64];
		long objects;
	} caches[512];
	unsigned int count;
};

static struct census before;

static char *first_line(void)
{
	static char text[128 * 1024];

	if (!read_text(SLABINFO, text, sizeof(text)))
		fail("cannot read " SLABINFO);
	return strtok(text, "\n");
}

/*
 * Objects that are only cached count as active. A new kernel drops them on
 * request; an old one empties a cache's per-CPU arrays when their size is set.
 */
static void drop_cached_objects(void)
{
	if (write_text("/proc/sys/vm/drop_caches", "2"))
		return;
	for (char *line = first_line(); line; line = strtok(NULL, "\n")) {
		const char *tunables = strstr(line, ": tunables");
		int limit, batch, shared;
		char request[128];

		if (!tunables || sscanf(tunables, ": tunables %d %d %d",
					&limit, &batch, &shared) != 3)
			continue;
		snprintf(request, sizeof(request), "%.*s 1 1 0", (int)strcspn(line, " "), line);
		check(write_text(SLABINFO, request));
	}
}

static struct cache *find_cache(struct census *census, const char *name)
{
	for (unsigned int i = 0; i < census->count; i++)
		if (!strcmp(census->caches[i].name, name))
			return &census->caches[i];
	return NULL;
}

/* Frees are deferred in several ways, so each cache keeps its lowest reading. */
static void take_census(struct census *census)
{
	for (int reading = 0; reading < READINGS; reading++) {
		drop_cached_objects();
		sleep(1);
		for (char *line = first_line(); line; line = strtok(NULL, "\n")) {
			struct cache seen, *known;

			if (sscanf(line, "%63s %ld", seen.name, &seen.objects) != 2)
				continue;
			known = find_cache(census, seen.name);
			check(census->count < ARRAY_SIZE(census->caches));
			if (!known)
				census->caches[census->count++] = seen;
			else if (seen.objects < known->objects)
				*known = seen;
		}
	}
	check(census->count);
}

bool slabs_remember(void)
{
	if (access(SLABINFO, R_OK))
		return false;
	take_census(&before);
	return true;
}

unsigned int slabs_count_leaks(long *largest_growth)
{
	static struct census after;
	unsigned int leaks = 0;

	take_census(&after);
	*largest_growth = 0;
	for (unsigned int i = 0; i < after.count; i++) {
		const struct cache *now = &after.caches[i], *then = find_cache(&before, now->name);
		long growth = now->objects - (then ? then->objects : 0);

		if (growth > *largest_growth)
			*largest_growth = growth;
		if (growth > SLAB_NOISE) {
			comment("%s grew by %ld objects", now->name, growth);
			leaks++;
		}
	}
	return leaks;
}
