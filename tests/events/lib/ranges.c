// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "check.h"
#include "ranges.h"

static void insert_at(struct ranges *set, size_t i, struct range range)
{
	set->items = realloc(set->items, (set->count + 1) * sizeof(range));
	check(set->items);
	memmove(&set->items[i + 1], &set->items[i], (set->count++ - i) * sizeof(range));
	set->items[i] = range;
}

static void delete_at(struct ranges *set, size_t i)
{
	memmove(&set->items[i], &set->items[i + 1], (--set->count - i) * sizeof(*set->items));
}

static size_t first_ending_after(const struct ranges *set, __u64 address)
{
	size_t i = 0;

	while (i < set->count && set->items[i].end <= address)
		i++;
	return i;
}

static __u64 offset_at(const struct range *range, __u64 address)
{
	return range->device ? range->offset + (address - range->start) : 0;
}

static void split_at(struct ranges *set, __u64 address)
{
	size_t i = first_ending_after(set, address);
	struct range upper;

	if (i == set->count || set->items[i].start >= address)
		return;
	upper = set->items[i];
	upper.offset = offset_at(&upper, address);
	upper.start = address;
	set->items[i].end = address;
	insert_at(set, i + 1, upper);
}

/* Keeps the set in one form, however the kernel happens to cut it into VMAs. */
static void join_with_next(struct ranges *set, size_t i)
{
	struct range *lower = &set->items[i], *upper = lower + 1;

	if (i + 1 >= set->count || lower->end != upper->start ||
	    lower->device != upper->device || lower->inode != upper->inode ||
	    offset_at(lower, lower->end) != upper->offset)
		return;
	lower->end = upper->end;
	delete_at(set, i + 1);
}

__u64 ranges_remove(struct ranges *set, __u64 start, __u64 end)
{
	__u64 removed = 0;
	size_t i;

	split_at(set, start);
	split_at(set, end);
	i = first_ending_after(set, start);
	while (i < set->count && set->items[i].start < end) {
		removed += set->items[i].end - set->items[i].start;
		delete_at(set, i);
	}
	return removed;
}

__u64 ranges_add(struct ranges *set, struct range range)
{
	__u64 replaced = ranges_remove(set, range.start, range.end);
	size_t i = first_ending_after(set, range.start);

	insert_at(set, i, range);
	join_with_next(set, i);
	if (i)
		join_with_next(set, i - 1);
	return replaced;
}

void ranges_clear(struct ranges *set)
{
	free(set->items);
	*set = (struct ranges){};
}

const struct range *ranges_find(const struct ranges *set, __u64 address)
{
	size_t i = first_ending_after(set, address);

	return i < set->count && set->items[i].start <= address ? &set->items[i] : NULL;
}

void ranges_print(const char *title, const struct ranges *set)
{
	comment("%s:", title);
	for (size_t i = 0; i < set->count; i++) {
		const struct range *range = &set->items[i];

		comment("  %llx-%llx offset %llx device %llx inode %llu", range->start,
			range->end, range->offset, range->device, range->inode);
	}
}
