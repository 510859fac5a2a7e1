// SPDX-License-Identifier: GPL-2.0
/* A hash table of chained entries. */
#include <stdlib.h>

#include "table.h"
#include "util.h"

#define FNV_PRIME	0x100000001b3ULL

static size_t bucket_count(const struct table *table)
{
	return table->buckets ? (size_t)1 << table->bits : 0;
}

static struct entry **bucket(const struct table *table, __u64 key)
{
	return &table->buckets[key * GOLDEN_RATIO >> (64 - table->bits)];
}

static void link_entry(void *table, void *item)
{
	struct entry *entry = item;
	struct entry **first = bucket(table, entry->key);

	entry->next = *first;
	*first = entry;
}

static void grow(struct table *table)
{
	struct table old = *table;

	table->bits = old.buckets ? old.bits + 1 : 2;
	table->buckets = zalloc(sizeof(*table->buckets) << table->bits);
	table_for_each(&old, link_entry, table);
	free(old.buckets);
}

void table_add(struct table *table, struct entry *entry, __u64 key)
{
	if (table->count++ == bucket_count(table))
		grow(table);
	entry->key = key;
	link_entry(table, entry);
}

void table_remove(struct table *table, struct entry *entry)
{
	struct entry **link = bucket(table, entry->key);

	while (*link != entry)
		link = &(*link)->next;
	*link = entry->next;
	table->count--;
}

static struct entry *search(struct entry *entry, __u64 key)
{
	while (entry && entry->key != key)
		entry = entry->next;
	return entry;
}

void *table_find(const struct table *table, __u64 key)
{
	return table->count ? search(*bucket(table, key), key) : NULL;
}

void *table_find_next(const struct entry *entry)
{
	return search(entry->next, entry->key);
}

void table_for_each(struct table *table, void (*visit)(void *context, void *entry), void *context)
{
	for (size_t i = 0; i < bucket_count(table); i++) {
		struct entry *next;

		for (struct entry *entry = table->buckets[i]; entry; entry = next) {
			next = entry->next;
			visit(context, entry);
		}
	}
}

void table_clear(struct table *table, void (*release)(void *entry))
{
	for (size_t i = 0; i < bucket_count(table); i++) {
		struct entry *entry;

		while ((entry = table->buckets[i])) {
			table->buckets[i] = entry->next;
			release(entry);
		}
	}
	free(table->buckets);
	*table = (struct table){};
}

__u64 hash_text(__u64 key, const char *text)
{
	do {
		key = (key ^ (unsigned char)*text) * FNV_PRIME;
	} while (*text++);
	return key;
}
