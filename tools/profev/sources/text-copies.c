// SPDX-License-Identifier: GPL-2.0
/*
 * Node, PHP and others copy their text to huge pages, and put those in its place.
 * No event tells of a write, so a sample there gets the file's name only if its
 * page is read after it was taken, and is the file's. A load says so, and another
 * takes it back. A process's last samples cannot be followed by a reading, so there
 * the one just before stands in, if the page was not writable.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../lib/util.h"
#include "system.h"
#include "text-copies.h"

#define SUSPECTS_MAX	32
#define SPARE_MEMBERS	64
#define PAGE_SIZE_MAX	65536
#define JUST_BEFORE	(50 * NSEC_PER_MSEC)
#define OUR_NUMBERS	(1ULL << 40)	/* for files that the kernel has not described */

/* Code that no linker made, as its load described it. */
struct suspect {
	struct place place;
	__u64 file;
	char name[96];
};

enum page_state {
	PAGE_UNNAMED,
	PAGE_NAMED,
	PAGE_LOST,			/* unmapped, or other code has run there */
};

struct page {
	__u64 hash;			/* of the file's */
	__u64 read_at;
	bool is_same;
	bool was_read_only;		/* when it was named */
	enum page_state state;
};

/* Where a suspect lies in the place of a file's code. */
struct copy {
	struct copy *next;
	struct suspect suspect;
	struct place place;
	__u64 file;
	size_t page_count, pages_lost;
	struct page pages[];
};

struct watched_space {
	struct entry entry;
	struct suspect suspects[SUSPECTS_MAX];	/* until the next sample */
	size_t suspect_count;
	struct place *places;			/* of all files' code; none: not known */
	size_t place_count;
	struct copy *copies;
	__u32 last_pid;				/* known to be a member */
};

struct member {
	struct entry entry;
	__u64 space;
};

/* The look at a process that one of its samples causes. */
struct look {
	struct text_copies *copies;
	struct watched_space *space;
	const struct record *sample;
	int memory;
	bool has_opened, has_gone;
};

static bool overlap(const struct place *a, const struct place *b)
{
	return a->start < b->end && b->start < a->end;
}

static struct place part_of(const struct place *place, __u64 start, __u64 end)
{
	start = start > place->start ? start : place->start;
	return (struct place){
		.start = start,
		.end = end < place->end ? end : place->end,
		.offset = place->offset + start - place->start,
	};
}

static __u64 size_of(const struct place *place)
{
	return place->end > place->start ? place->end - place->start : 0;
}

static __u64 hash_page(const __u64 *words)
{
	size_t count = getpagesize() / sizeof(*words);
	__u64 hash = 0;

	for (size_t i = 0; i < count; i++)
		hash = hash_number(hash + 1, words[i]);
	return hash;
}

/* From the end, a word at a time while that has no slash. */
static __u64 hash_last_name(const char *path, size_t length)
{
	const __u64 ones = ~0ULL / 0xff;
	__u64 hash = 0, word;

	for (; length >= sizeof(word); length -= sizeof(word)) {
		memcpy(&word, path + length - sizeof(word), sizeof(word));
		word ^= ones * '/';
		if ((word - ones) & ~word & ones << 7)
			break;
		hash = hash_number(hash, word);
	}
	while (length-- && path[length] != '/')
		hash = hash_number(hash, path[length]);
	return hash;
}

/* Without the device: stat(2) has another on overlayfs and btrfs. */
static __u64 stamp_of(const struct record *file)
{
	const struct identity *is = file->identity;
	__u64 stamp = hash_last_name(or_empty(file->name), path_length(file));

	return hash_number(hash_number(hash_number(hash_number(stamp, is->inode), is->size),
				       is->mtime_sec), is->mtime_nsec);
}

static struct known_file *slot_of(struct text_copies *copies, __u64 number)
{
	if (!copies->files)
		copies->files = zalloc(FILE_NUMBERS * sizeof(*copies->files));
	return copies->files + number % FILE_NUMBERS;
}

static void take_file(struct text_copies *copies, const struct record *file)
{
	*slot_of(copies, file->file) = (struct known_file){
		.number = file->file,
		.stamp = stamp_of(file),
		.lacks_id = !file->identity->build_id_size,
		.deleted = file->flags & RECORD_DELETED,
	};
}

/* The kernel's numbers count up from 1, and ours down from the last, until they meet. */
static const struct known_file *find_file(struct text_copies *copies, const struct record *file)
{
	const struct known_file *files = slot_of(copies, 0), *found = NULL;
	__u64 stamp = stamp_of(file);
	int low = 1, high = FILE_NUMBERS;

	for (; low < FILE_NUMBERS && files[low].number; low++)
		if (files[low].stamp == stamp)
			found = files + low;
	while (!found && --high > low && files[high].number)
		if (files[high].stamp == stamp)
			found = files + high;
	return found;
}

/* Returns 0 if no number is left. */
static __u64 number_of(struct text_copies *copies, const struct record *file)
{
	const struct known_file *known = find_file(copies, file);
	struct record described = *file;
	int slot = FILE_NUMBERS - 1;

	if (known)
		return known->number;
	while (slot && copies->files[slot].number)
		slot--;
	if (!slot)
		return 0;
	described.file = OUR_NUMBERS + slot;
	take_file(copies, &described);
	copies->take_record(copies->context, &described);
	return described.file;
}

static void add_copy(struct look *look, const struct mapped_file *file, const struct place *place,
		     const struct suspect *suspect)
{
	size_t page_size = getpagesize(), count = size_of(place) / page_size;
	__u64 number = number_of(look->copies, file->record);
	static __u64 words[PAGE_SIZE_MAX / sizeof(__u64)];
	struct copy *copy;

	if (!number)
		return;
	for (copy = look->space->copies; copy; copy = copy->next)
		if (copy->file == number && !copy->pages_lost &&
		    !memcmp(&copy->place, place, sizeof(*place)))
			return;

	copy = zalloc(sizeof(*copy) + count * sizeof(*copy->pages));
	*copy = (struct copy){ look->space->copies, *suspect, *place, number, count, 0 };
	look->space->copies = copy;
	for (size_t i = 0; i < count; i++) {
		memset(words, 0, page_size);
		if (pread(file->fd, words, page_size, place->offset + i * page_size) > 0)
			copy->pages[i].hash = hash_page(words);
	}
}

/* If the file itself is there, it is the suspect, or has come since the sample. */
static bool is_mapped_at(const struct mapped_file *file, const struct place *place)
{
	for (size_t i = 0; i < file->mapping_count; i++)
		if (overlap(&file->mappings[i].place, place))
			return true;
	return false;
}

static void try_place(struct look *look, const struct mapped_file *file, const struct place *guess)
{
	__u64 page = getpagesize(), file_end = (file->record->identity->size + page - 1) & -page;
	struct watched_space *space = look->space;
	struct place place;

	if (guess->offset >= file_end)
		return;
	place = part_of(guess, guess->start, guess->start + file_end - guess->offset);
	space->places = must_have(reallocarray(space->places, space->place_count + 1,
					       sizeof(place)));
	space->places[space->place_count++] = place;

	for (size_t i = 0; i < space->suspect_count; i++) {
		const struct suspect *suspect = space->suspects + i;
		struct place both = part_of(&place, suspect->place.start, suspect->place.end);

		if (size_of(&both) && !is_mapped_at(file, &both))
			add_copy(look, file, &both, suspect);
	}
}

static void take_place(void *context, const struct mapped_file *file, const struct place *place)
{
	struct look *look = context;
	const struct known_file *known = find_file(look->copies, file->record);

	try_place(look, file, place);
	if (known && known->last_space == look->space->entry.key)
		try_place(look, file, &known->last_place);
}

static bool may_have_copy(const struct watched_space *space)
{
	for (size_t i = 0; i < space->suspect_count; i++)
		for (size_t j = 0; j < space->place_count; j++)
			if (overlap(&space->suspects[i].place, space->places + j))
				return true;
	return !space->place_count;
}

/* A JIT's code is nowhere near a file's, and is dismissed without another look. */
static void judge_suspects(struct look *look)
{
	struct watched_space *space = look->space;

	if (may_have_copy(space)) {
		space->place_count = 0;
		find_text_places(look->sample->pid, take_place, look);
	}
	space->suspect_count = 0;
}

static void open_memory(struct look *look)
{
	char *path = format_string("/proc/%u/mem", look->sample->pid);
	int error;

	look->memory = open(path, O_RDONLY | O_CLOEXEC);
	error = look->memory < 0 ? errno : 0;
	look->has_opened = true;
	look->has_gone = error == ESRCH || (error && process_has_ended(look->sample->pid));
	if (error == EACCES && !look->has_gone && !look->copies->warned) {
		look->copies->warned = true;
		pr_warning("process %u has replaced a file's code; naming that takes the right to read %s",
			   look->sample->pid, path);
	}
	free(path);
}

static bool is_same(struct look *look, struct copy *copy, size_t index)
{
	static __u64 words[PAGE_SIZE_MAX / sizeof(__u64)];
	struct page *page = copy->pages + index;
	ssize_t size = getpagesize(), got;
	__u64 address = copy->place.start + index * size, now = look->copies->now;

	if (page->read_at == now)
		return page->is_same;
	if (!look->has_opened)
		open_memory(look);
	got = look->memory < 0 ? -1 : pread(look->memory, words, size, address);

	/* A process that is exiting has no memory, and a read gives nothing. */
	if (!got || look->has_gone)
		page->is_same &= page->was_read_only && now - page->read_at < JUST_BEFORE;
	else
		page->is_same = got == size && hash_page(words) == page->hash;
	page->read_at = now;
	return page->is_same;
}

static bool needs_change(struct look *look, struct copy *copy, size_t index, bool to_named)
{
	return copy->pages[index].state == (to_named ? PAGE_UNNAMED : PAGE_NAMED) &&
	       is_same(look, copy, index) == to_named;
}

/* Names a page or takes its name back, with all its neighbours that need the same. */
static void change_run(struct look *look, struct copy *copy, size_t index, bool to_named)
{
	const struct suspect *suspect = &copy->suspect;
	struct record load = {
		.type = RECORD_LOAD_USER,
		.pid = look->sample->pid,
		.tid = look->sample->tid,
		.space = look->space->entry.key,
		.file = to_named ? copy->file : suspect->file,
		.name = to_named || !*suspect->name ? NULL : suspect->name,
	};
	size_t first = index, end = index + 1;
	bool read_only;

	while (first && needs_change(look, copy, first - 1, to_named))
		first--;
	while (end < copy->page_count && needs_change(look, copy, end, to_named))
		end++;
	load.start = copy->place.start + first * getpagesize();
	load.end = copy->place.start + end * getpagesize();

	read_only = to_named && is_read_only(load.pid, &(struct place){ load.start, load.end, 0 });
	for (size_t i = first; i < end; i++) {
		copy->pages[i].state = to_named ? PAGE_NAMED : PAGE_UNNAMED;
		copy->pages[i].was_read_only = read_only;
	}
	if (load.file)
		load.offset = part_of(to_named ? &copy->place : &suspect->place, load.start,
				      load.end).offset;
	look->copies->take_record(look->copies->context, &load);
}

static void lose_page(struct copy *copy, size_t index)
{
	copy->pages_lost += copy->pages[index].state != PAGE_LOST;
	copy->pages[index].state = PAGE_LOST;
}

/* A caller's page may be in the midst of being copied. One that has run was not. */
static void check(struct look *look, struct copy *copy, __u64 address, bool has_run)
{
	size_t index;
	bool same;

	if (address < copy->place.start || address >= copy->place.end)
		return;
	index = (address - copy->place.start) / getpagesize();
	if (copy->pages[index].state == PAGE_LOST)
		return;
	look->copies->used_at = look->sample->time;
	same = is_same(look, copy, index);
	if (needs_change(look, copy, index, same))
		change_run(look, copy, index, same);
	if (!same && has_run)
		lose_page(copy, index);
}

/* An unwinder may take any word of the snapshot for a caller. */
static void check_sample(struct look *look, struct copy *copy)
{
	const struct record *sample = look->sample;
	const struct snapshot *snapshot = sample->snapshot;
	__u64 word;

	check(look, copy, sample->start, true);
	for (unsigned int i = 0; sample->stack && i < sample->stack->depth; i++)
		check(look, copy, sample->stack->callers[i], false);
	for (size_t at = 0; snapshot && at + sizeof(word) <= snapshot->size; at += sizeof(word)) {
		memcpy(&word, (const char *)snapshot->bytes + at, sizeof(word));
		check(look, copy, word, false);
	}
}

void text_copies_sample(struct text_copies *copies, const struct record *sample)
{
	const struct member *member = table_find(&copies->members, sample->pid);
	struct look look = {
		.copies = copies,
		.space = member ? table_find(&copies->spaces, member->space) : NULL,
		.sample = sample,
		.memory = -1,
	};

	if (!look.space)
		return;
	if (look.space->suspect_count)
		judge_suspects(&look);
	for (struct copy *copy = look.space->copies; copy; copy = copy->next)
		check_sample(&look, copy);
	if (look.memory >= 0)
		close(look.memory);
}

/* Of a suspect that is cut in two, the larger part stays. */
static void cut_suspects(struct watched_space *space, const struct place *cut)
{
	for (size_t i = space->suspect_count; i--;) {
		struct place *place = &space->suspects[i].place, below, above;

		if (!overlap(place, cut))
			continue;
		below = part_of(place, 0, cut->start);
		above = part_of(place, cut->end, place->end);
		*place = size_of(&below) > size_of(&above) ? below : above;
		if (!size_of(place) && i != --space->suspect_count)
			space->suspects[i] = space->suspects[space->suspect_count];
	}
}

static void cut_copies(struct watched_space *space, const struct place *cut)
{
	for (struct copy **link = &space->copies, *copy; (copy = *link);) {
		struct place both = part_of(&copy->place, cut->start, cut->end);

		for (__u64 at = both.start; at < both.end; at += getpagesize())
			lose_page(copy, (at - copy->place.start) / getpagesize());
		if (copy->pages_lost < copy->page_count) {
			link = &copy->next;
		} else {
			*link = copy->next;
			free(copy);
		}
	}
}

static struct watched_space *cut_space(struct text_copies *copies, const struct record *event)
{
	struct watched_space *space = table_find(&copies->spaces, event->space);
	struct place cut = { event->start, event->end, 0 };

	if (space) {
		cut_suspects(space, &cut);
		cut_copies(space, &cut);
	}
	return space;
}

static struct watched_space *add_space(struct text_copies *copies, __u64 id)
{
	struct watched_space *space = zalloc(sizeof(*space));

	table_add(&copies->spaces, &space->entry, id);
	return space;
}

static void free_space(void *entry)
{
	struct watched_space *space = entry;

	for (struct copy *copy; (copy = space->copies); free(copy))
		space->copies = copy->next;
	free(space->places);
	free(space);
}

static void drop_space(struct text_copies *copies, __u64 id)
{
	struct watched_space *space = table_find(&copies->spaces, id);

	if (!space)
		return;
	table_remove(&copies->spaces, &space->entry);
	free_space(space);
}

/* @pid is now in @space, which is of interest only if it is watched. */
static void set_member(struct text_copies *copies, __u32 pid, __u64 space)
{
	struct member *member = table_find(&copies->members, pid);

	if (pid && table_find(&copies->spaces, space)) {
		if (!member) {
			member = zalloc(sizeof(*member));
			table_add(&copies->members, &member->entry, pid);
		}
		member->space = space;
	} else if (member) {
		table_remove(&copies->members, &member->entry);
		free(member);
	}
}

/* Among too many, the smallest is the least likely to be on huge pages. */
static void add_suspect(struct watched_space *space, const struct record *load)
{
	struct suspect *suspect = space->suspects;

	if (space->suspect_count < SUSPECTS_MAX)
		suspect += space->suspect_count++;
	else
		for (size_t i = 1; i < SUSPECTS_MAX; i++)
			if (size_of(&space->suspects[i].place) < size_of(&suspect->place))
				suspect = space->suspects + i;
	suspect->place = (struct place){ load->start, load->end, load->offset };
	suspect->file = load->file;
	*suspect->name = '\0';
	if (load->name)
		copy_text(suspect->name, load->name, sizeof(suspect->name));
}

static void take_load(struct text_copies *copies, const struct record *load)
{
	struct watched_space *space = cut_space(copies, load);

	if (load->file ? note_plain_load(slot_of(copies, load->file), load) :
			 load->name && strncmp(load->name, "[anon", 5)) {
		if (space)
			space->place_count = 0;
		return;
	}
	if (!space)
		space = add_space(copies, load->space);
	add_suspect(space, load);
	if (load->cause == PROFEV_CAUSE_MREMAP)
		copies->used_at = load->time;
	if (space->last_pid != load->pid)
		set_member(copies, load->pid, load->space);
	space->last_pid = load->pid;
}

/* The child has its parent's names, but pages of its own. */
static void take_space_copy(struct text_copies *copies, const struct record *event)
{
	const struct watched_space *parent = table_find(&copies->spaces, event->value);
	struct watched_space *child;

	drop_space(copies, event->space);
	if (!parent || (!parent->suspect_count && !parent->copies))
		return;
	child = add_space(copies, event->space);
	child->suspect_count = parent->suspect_count;
	memcpy(child->suspects, parent->suspects, sizeof(child->suspects));
	for (const struct copy *old = parent->copies; old; old = old->next) {
		size_t size = sizeof(*old) + old->page_count * sizeof(*old->pages);
		struct copy *copy = memcpy(zalloc(size), old, size);

		for (size_t i = 0; i < copy->page_count; i++)
			copy->pages[i].read_at = 0;
		copy->next = child->copies;
		child->copies = copy;
	}
}

struct loss_seen {
	struct text_copies *copies;
	const struct record *lost;
};

static void drop_space_if_hit(void *context, void *entry)
{
	const struct loss_seen *seen = context;
	__u64 id = ((struct entry *)entry)->key;

	if (loss_hits_space(seen->lost, id))
		drop_space(seen->copies, id);
}

static void drop_member_if_spaceless(void *copies, void *entry)
{
	const struct member *member = entry;

	set_member(copies, member->entry.key, member->space);
}

/* The end of a space does not say whose it was. */
static void sweep_members(struct text_copies *copies)
{
	size_t spaces = copies->spaces.count;

	if (!spaces || copies->members.count > 2 * spaces + SPARE_MEMBERS)
		table_for_each(&copies->members, drop_member_if_spaceless, copies);
}

void text_copies_follow(struct text_copies *copies, const struct record *event)
{
	struct loss_seen seen = { copies, event };

	switch (event->type) {
	case RECORD_FILE:
		take_file(copies, event);
		break;
	case RECORD_LOAD_USER:
		take_load(copies, event);
		break;
	case RECORD_UNLOAD_USER:
		cut_space(copies, event);
		break;
	case RECORD_COPY_SPACE:
		take_space_copy(copies, event);
		break;
	case RECORD_EXEC:
		drop_space(copies, event->space);
		set_member(copies, event->pid, 0);
		break;
	case RECORD_EXIT_SPACE:
		drop_space(copies, event->space);
		sweep_members(copies);
		break;
	case RECORD_FORK:
		set_member(copies, event->pid, event->space);
		break;
	case RECORD_LOST:
		table_for_each(&copies->spaces, drop_space_if_hit, &seen);
		table_for_each(&copies->members, drop_member_if_spaceless, copies);
		break;
	}
}

bool text_copies_in_use(const struct text_copies *copies)
{
	return copies->used_at && copies->now - copies->used_at < NSEC_PER_SEC;
}

void text_copies_free(struct text_copies *copies)
{
	table_clear(&copies->spaces, free_space);
	table_clear(&copies->members, free);
	free(copies->files);
}
