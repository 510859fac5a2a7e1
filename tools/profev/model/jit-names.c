// SPDX-License-Identifier: GPL-2.0
/*
 * Each name came into use between two times. From the first, its addresses are
 * called "old or new", and from the second "new". A map of names is a map of
 * images, whose time is that second one, so a child shares its parent's.
 */
#include <stdlib.h>
#include <string.h>

#include "../lib/util.h"
#include "../sources/jit-file.h"
#include "jit-names.h"

#define SEVERAL		"[one of several functions]"
#define OR		" or "
#define DOUBTFUL	0x01		/* a flag of a function */

/* A name that covers more than so many others is not compared with each. */
#define RIVALS_MAX	16

/* With more, an address that is mapped again gets all the names that it ever has. */
#define REOPENED_MAX	64

/* Far longer than the recorder takes to notice a line. */
#define LATE		(500 * NSEC_PER_MSEC)

struct name {
	__u64 start, end, earliest, latest;
	char *text;		/* NULL: the code has moved here */
	__u64 from;
};

struct list {
	struct entry entry;
	struct name *names;
	size_t count, room;
	bool of_moments, drops_code;
};

struct jit_space {
	struct entry entry;
	__u64 birth;		/* the number of its first record */
	__u64 time;
	struct list *list;
	size_t opened, settled;	/* so many names have passed their first time, and second */
	struct images now;
	struct images ever;	/* all whose times are not exact; filled when first needed */
	bool has_ever;
};

/* Returns it held. */
static struct file *function_named(struct jit_names *names, const char *text, unsigned int flags)
{
	struct record record = { .type = RECORD_JIT_NAME, .flags = flags, .name = text };

	return file_intern(&names->functions, &record);
}

static bool is_one_of(const char *pair, const char *name)
{
	size_t length = strlen(name), rest = strlen(pair) - length;

	return strlen(pair) > length + strlen(OR) &&
	       ((!strncmp(pair, name, length) && !strncmp(pair + length, OR, strlen(OR))) ||
		(!strcmp(pair + rest, name) && !strncmp(pair + rest - strlen(OR), OR, strlen(OR))));
}

static struct file *either(struct jit_names *names, struct file *old, const struct file *new)
{
	struct file *function;
	char *text;

	if (old == new || (old->flags & DOUBTFUL && is_one_of(old->name, new->name)))
		return file_hold(old);
	if ((old->flags | new->flags) & DOUBTFUL)
		return function_named(names, SEVERAL, DOUBTFUL);
	text = format_string("%s" OR "%s", old->name, new->name);
	function = function_named(names, text, DOUBTFUL);
	free(text);
	return function;
}

static void put(struct images *map, __u64 start, __u64 end, __u64 time, struct file *held)
{
	images_add(map, &(struct image){ .start = start, .end = end, .time = time, .file = held });
	file_release(held);
}

/* Adds @name beside what @map has there or, if it is @sure, in place of that. */
static void apply(struct jit_names *names, struct images *map, const struct name *name, bool sure)
{
	const struct image *moved = name->text ? NULL : images_find(map, name->from), *rival;
	struct image rivals[RIVALS_MAX];
	struct file *function;
	__u64 at = name->start;
	size_t count = 0;

	if (!name->text && !moved) {
		images_remove(map, name->start, name->end);
		return;
	}
	function = moved ? file_hold(moved->file) : function_named(names, name->text, 0);

	for (; !sure && at < name->end && (rival = images_overlap(map, at, name->end)); count++) {
		if (count == RIVALS_MAX) {
			file_release(function);
			function = function_named(names, SEVERAL, DOUBTFUL);
			break;
		}
		rivals[count].start = rival->start > at ? rival->start : at;
		rivals[count].end = rival->end < name->end ? rival->end : name->end;
		rivals[count].file = either(names, rival->file, function);
		at = rival->end;
	}
	put(map, name->start, name->end, name->latest, function);
	for (size_t i = 0; i < count; i++)
		put(map, rivals[i].start, rivals[i].end, name->latest, rivals[i].file);
}

static void advance(struct jit_names *names, struct jit_space *space, __u64 time)
{
	const struct list *list;

	if (!space->list && names->ahead)
		space->list = table_find(&names->ahead->lists, space->birth);
	list = space->list;
	space->time = time;
	if (!list)
		return;

	while (space->settled < list->count && list->names[space->settled].latest <= time)
		apply(names, &space->now, &list->names[space->settled++], true);
	if (space->opened < space->settled)
		space->opened = space->settled;
	while (space->opened < list->count && list->names[space->opened].earliest <= time)
		apply(names, &space->now, &list->names[space->opened++], false);
}

/* Of two moments' names for an address, each is right then, and neither need be in between. */
static void add_moment(struct jit_names *names, struct jit_space *space, struct list *list,
		       const struct name *name)
{
	const struct image *old = images_overlap(&space->now, name->start, name->end);

	list->of_moments = true;
	list->drops_code |= old && strcmp(old->file->name, or_empty(name->text));
	apply(names, &space->now, name, true);
}

/* Sees to it that the times of two names are the same, or do not overlap. */
static void add_name(struct jit_names *names, struct jit_space *space, const struct record *record)
{
	struct list *list = table_find(&names->lists, space->birth);
	struct name name = {
		record->start, record->end, record->offset, record->value,
		record->name ? must_have(strdup(record->name)) : NULL, record->file,
	};

	if (!list) {
		list = zalloc(sizeof(*list));
		table_add(&names->lists, &list->entry, space->birth);
	} else {
		const struct name *last = &list->names[list->count - 1];

		if (name.latest <= last->latest) {
			name.earliest = last->earliest;
			name.latest = last->latest;
		} else if (name.earliest < last->latest) {
			name.earliest = last->latest;
		}
	}
	if (list->count == list->room) {
		list->room = 2 * list->room + 1;
		list->names = must_have(reallocarray(list->names, list->room, sizeof(name)));
	}
	list->names[list->count++] = name;
	if (record->flags & JIT_NAME_OF_A_MOMENT)
		add_moment(names, space, list, &name);
}

static struct jit_space *get_space(struct jit_names *names, __u64 id)
{
	struct jit_space *space = table_find(&names->spaces, id);

	if (!space) {
		space = zalloc(sizeof(*space));
		space->birth = names->records;
		table_add(&names->spaces, &space->entry, id);
	}
	return space;
}

static void free_space(void *entry)
{
	struct jit_space *space = entry;

	images_clear(&space->now);
	images_clear(&space->ever);
	free(space);
}

static void end_space(struct jit_names *names, __u64 id)
{
	struct entry *space = table_find(&names->spaces, id);

	if (!space)
		return;
	table_remove(&names->spaces, space);
	free_space(space);
}

/* A name that is not yet settled may be for what is mapped there next. */
static void unmap(struct jit_space *space, const struct record *unload)
{
	if (!images_overlap(&space->now, unload->start, unload->end))
		return;
	images_remove(&space->now, unload->start, unload->end);
	if (space->opened - space->settled <= REOPENED_MAX)
		space->opened = space->settled;
}

void jit_names_update(struct jit_names *names, const struct record *record)
{
	struct jit_space *space;

	names->records++;
	switch (record->type) {
	case RECORD_EXEC:
	case RECORD_EXIT_SPACE:
		end_space(names, record->space);
		break;
	case RECORD_COPY_SPACE:
		end_space(names, record->space);
		space = jit_names_at(names, record->value, record->time);
		images_copy(&get_space(names, record->space)->now,
			    space ? &space->now : &(struct images){});
		break;
	case RECORD_LOAD_USER:
		get_space(names, record->space);
		break;
	case RECORD_UNLOAD_USER:
		/* Code that is made writable for a moment keeps its name. */
		space = jit_names_at(names, record->space, record->time);
		if (space && record->cause != PROFEV_CAUSE_MPROTECT)
			unmap(space, record);
		break;
	case RECORD_JIT_NAME:
		space = get_space(names, record->space);
		if (names->collects)
			add_name(names, space, record);
		break;
	}
}

struct jit_space *jit_names_at(struct jit_names *names, __u64 id, __u64 time)
{
	struct jit_space *space = names->ahead ? table_find(&names->spaces, id) : NULL;

	if (!space)
		return NULL;
	advance(names, space, time);
	return space->list || space->now.root ? space : NULL;
}

/* A runtime may hold its lines back, so an address without a name gets those that it will have. */
struct jit_answer jit_name_of(struct jit_names *names, struct jit_space *space, __u64 address)
{
	const struct image *image = images_find(&space->now, address);
	const struct list *list = space->list;
	bool is_late;

	if (!image && list && space->settled < list->count) {
		for (size_t i = 0; !space->has_ever && i < list->count; i++)
			if (list->names[i].earliest != list->names[i].latest)
				apply(names, &space->ever, &list->names[i], false);
		space->has_ever = true;
		image = images_find(&space->ever, address);
		if (image && image->time <= space->time)
			image = NULL;
	}
	if (!image)
		return (struct jit_answer){};
	is_late = list && (list->of_moments || image->time > space->time + LATE);
	return (struct jit_answer){
		.function = image->file,
		.is_doubtful = image->file->flags & DOUBTFUL,
		.is_late = is_late,
		.drops_code = is_late ? &list->drops_code : NULL,
	};
}

void jit_names_note_unlisted(struct jit_space *space)
{
	if (space->list)
		space->list->drops_code = true;
}

static void free_list(void *entry)
{
	struct list *list = entry;

	for (size_t i = 0; i < list->count; i++)
		free(list->names[i].text);
	free(list->names);
	free(list);
}

void jit_names_free(struct jit_names *names)
{
	table_clear(&names->spaces, free_space);
	table_clear(&names->lists, free_list);
	files_free(&names->functions);
}
