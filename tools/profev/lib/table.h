/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_TABLE_H
#define PROFEV_TABLE_H

#include <stddef.h>
#include <linux/types.h>

#define GOLDEN_RATIO	0x9e3779b97f4a7c15ULL

/* The first member of whatever is kept in a table. */
struct entry {
	struct entry *next;
	__u64 key;
};

/* A hash table, in which keys may repeat. Zeroed, it is empty. */
struct table {
	struct entry **buckets;
	unsigned int bits;
	size_t count;
};

void table_add(struct table *table, struct entry *entry, __u64 key);
void table_remove(struct table *table, struct entry *entry);

/* These return the first entry with @key, and the next with the same key; or NULL. */
void *table_find(const struct table *table, __u64 key);
void *table_find_next(const struct entry *entry);

/* @visit may remove the entry that it is given, but add none. */
void table_for_each(struct table *table, void (*visit)(void *context, void *entry), void *context);

/* Passes each entry to @release, and leaves the table empty. */
void table_clear(struct table *table, void (*release)(void *entry));

/* These make a key of their last argument, going on from @key. */
static inline __u64 hash_number(__u64 key, __u64 number)
{
	key = (key ^ number) * GOLDEN_RATIO;
	return key ^ key >> 32;
}

__u64 hash_text(__u64 key, const char *text);

#endif
