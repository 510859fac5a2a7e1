// SPDX-License-Identifier: GPL-2.0
/* One object for each file, however often and by whatever name it is described. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../lib/escape.h"
#include "../lib/util.h"
#include "files.h"

#define PATHLESS	(RECORD_DELETED | RECORD_SHORT_NAME | RECORD_FOREIGN)

static const struct identity no_identity;

static const struct identity *identity_of(const struct record *record)
{
	return record->identity ? record->identity : &no_identity;
}

static enum file_kind kind_of(const struct record *record)
{
	switch (record->type) {
	case RECORD_FILE:
		return FILE_MAPPED;
	case RECORD_LOAD_KERNEL:
	case RECORD_UNLOAD_KERNEL:
		return *or_empty(record->name) == '[' ? FILE_KERNEL : FILE_MODULE;
	case RECORD_LOAD_TEXT:
	case RECORD_UNLOAD_TEXT:
		return FILE_KERNEL_TEXT;
	case RECORD_JIT_NAME:
		return FILE_JIT_FUNCTION;
	default:
		return record->name ? FILE_SPECIAL : FILE_ANONYMOUS;
	}
}

static char *path_label(const struct record *record, bool exact)
{
	const struct identity *identity = identity_of(record);
	const char *name = or_empty(record->name);

	if (!exact && !(record->flags & PATHLESS))
		return must_have(strdup(name));
	return format_string("%s%s (%s%sdevice %llu:%llu, inode %llu)",
			     record->flags & RECORD_SHORT_NAME ? ".../" : "", name,
			     record->flags & RECORD_DELETED ? "deleted, " : "",
			     record->flags & RECORD_FOREIGN &&
			     !(record->flags & RECORD_DELETED) ? "other root, " : "",
			     identity->dev_major, identity->dev_minor, identity->inode);
}

char *file_label(const struct record *record, bool exact)
{
	const char *name = or_empty(record->name);

	switch (kind_of(record)) {
	case FILE_MAPPED:
		return path_label(record, exact);
	case FILE_ANONYMOUS:
		return format_string("[anon %08llx-%08llx]", record->start, record->end);
	case FILE_KERNEL:
		return format_string("%s %s", name, or_empty(record->section));
	case FILE_MODULE:
		return format_string("[%s] %s", name, or_empty(record->section));
	case FILE_KERNEL_TEXT:
		/* A replay does not say who made it, but the symbol does. */
		return format_string("[generated] %s", name);
	case FILE_JIT_FUNCTION:
		return is_plain_text(name) ? must_have(strdup(name)) : escaped_text(name);
	default:
		return must_have(strdup(name));
	}
}

static bool same_build_id(const struct identity *a, const struct identity *b)
{
	return a->build_id_size == b->build_id_size &&
	       !memcmp(a->build_id, b->build_id, a->build_id_size);
}

static bool same_stamp(const struct identity *a, const struct identity *b)
{
	return a->size == b->size && a->mtime_sec == b->mtime_sec && a->mtime_nsec == b->mtime_nsec;
}

static bool same_mapped_file(const struct file *file, const struct record *record)
{
	const struct identity *a = &file->identity, *b = identity_of(record);

	if (a->inode != b->inode || a->dev_major != b->dev_major || a->dev_minor != b->dev_minor ||
	    a->generation != b->generation || a->fingerprint != b->fingerprint ||
	    (file->files->by_contents && !same_stamp(a, b)))
		return false;
	if (a->build_id_size && b->build_id_size)
		return same_build_id(a, b);

	/* The kernel gives a build id only while it is in memory. */
	if ((a->build_id_size || b->build_id_size) && !same_stamp(a, b))
		return false;

	/* Without a generation, the inode's number may have gone to another file. */
	return a->generation ||
	       (file->flags == record->flags && !strcmp(file->name, or_empty(record->name)));
}

static struct file *new_file(struct files *files, const struct record *record, const char *label)
{
	const char *name = or_empty(record->name), *section = or_empty(record->section);
	size_t name_size = strlen(name) + 1, section_size = strlen(section) + 1;
	struct file *file = zalloc(sizeof(*file) + name_size + section_size + strlen(label) + 1);

	file->files = files;
	file->kind = kind_of(record);
	file->flags = record->flags;
	file->identity = *identity_of(record);
	file->name = copy_text(file->text, name, name_size);
	file->section = copy_text(file->text + name_size, section, section_size);
	file->label = copy_text(file->text + name_size + section_size, label, strlen(label) + 1);
	return file;
}

static bool describes(const struct record *record, const char *label, const struct file *file)
{
	if (file->kind != kind_of(record))
		return false;
	if (file->kind == FILE_MAPPED)
		return same_mapped_file(file, record);
	return !strcmp(file->label, label) &&
	       (!file->identity.build_id_size || !identity_of(record)->build_id_size ||
		same_build_id(&file->identity, record->identity));
}

/* Whatever can tell two files apart is in a key, so that no search is long. */
struct keys {
	__u64 id, name, stamp;
};

static struct keys keys_of(const struct files *files, const struct record *record,
			   const char *label)
{
	const struct identity *is = identity_of(record);
	__u64 inode = hash_number(hash_number(0, is->inode), is->generation);
	struct keys keys;

	inode = hash_number(inode, is->dev_major << 32 ^ is->dev_minor);
	inode = hash_number(inode, is->fingerprint);
	if (files->by_contents)
		inode = hash_number(hash_number(inode, is->size),
				    is->mtime_sec << 30 ^ is->mtime_nsec);
	if (kind_of(record) != FILE_MAPPED) {
		keys.id = hash_text(0, label);
		keys.name = keys.id;
		keys.stamp = keys.id;
	} else {
		keys.id = inode;
		keys.name = is->generation ? inode :
			    hash_text(hash_number(inode, record->flags), or_empty(record->name));
		keys.stamp = hash_number(hash_number(keys.name, is->size), is->mtime_sec);
		keys.stamp = hash_number(keys.stamp, is->mtime_nsec);
	}
	for (unsigned int i = 0; i < is->build_id_size; i++)
		keys.id = hash_number(keys.id + 1, is->build_id[i]);
	keys.stamp |= 1;
	return keys;
}

static struct file *find(const struct files *files, __u64 key, const struct record *record,
			 const char *label)
{
	struct file *file = table_find(&files->all, key);

	while (file && !describes(record, label, file))
		file = table_find_next(&file->entry);
	return file;
}

static struct file *find_stamped(const struct files *files, __u64 key)
{
	char *stamp = table_find(&files->stamped, key);

	return stamp ? (void *)(stamp - offsetof(struct file, stamp)) : NULL;
}

static void unstamp(struct file *file)
{
	if (!file || !file->stamp.key)
		return;
	table_remove(&file->files->stamped, &file->stamp);
	file->stamp.key = 0;
}

static struct file *intern_with_id(struct files *files, const struct keys *keys,
				   const struct record *record, const char *label)
{
	struct file *file = find(files, keys->id, record, label);

	if (file)
		return file;
	file = find(files, keys->name, record, label);
	if (file) {
		table_remove(&files->all, &file->entry);
		unstamp(file);
		file->identity = *record->identity;
	} else {
		file = new_file(files, record, label);
	}
	table_add(&files->all, &file->entry, keys->id);
	unstamp(find_stamped(files, keys->stamp));
	table_add(&files->stamped, &file->stamp, keys->stamp);
	return file;
}

static struct file *intern_without_id(struct files *files, const struct keys *keys,
				      const struct record *record, const char *label)
{
	struct file *file = find_stamped(files, keys->stamp);

	if (!file || !describes(record, label, file))
		file = find(files, keys->name, record, label);
	if (!file) {
		file = new_file(files, record, label);
		table_add(&files->all, &file->entry, keys->name);
	}
	return file;
}

struct file *file_intern(struct files *files, const struct record *record)
{
	char *label = file_label(record, false);
	struct keys keys = keys_of(files, record, label);
	struct file *file = identity_of(record)->build_id_size ?
			    intern_with_id(files, &keys, record, label) :
			    intern_without_id(files, &keys, record, label);

	free(label);
	return file_hold(file);
}

struct file *file_hold(struct file *file)
{
	file->holds++;
	return file;
}

void file_release(struct file *file)
{
	if (--file->holds)
		return;
	table_remove(&file->files->all, &file->entry);
	unstamp(file);
	free(file);
}

static void leave(void *entry)
{
	(void)entry;
}

void files_free(struct files *files)
{
	table_clear(&files->stamped, leave);
	table_clear(&files->all, free);
}

bool file_is_anonymous(const struct file *file)
{
	return file->kind == FILE_ANONYMOUS ||
	       (file->kind == FILE_SPECIAL &&
		(!strncmp(file->name, "[anon", 5) || !strcmp(file->name, "[heap]")));
}

struct record file_describe(const struct file *file)
{
	return (struct record){
		.type = RECORD_FILE,
		.flags = file->flags,
		.name = file->name,
		.identity = &file->identity,
	};
}

const char *build_id_text(const struct identity *identity, char text[2 * BUILD_ID_MAX + 1])
{
	*text = '\0';
	for (unsigned int i = 0; i < identity->build_id_size; i++)
		sprintf(text + 2 * i, "%02x", identity->build_id[i]);
	return text;
}
