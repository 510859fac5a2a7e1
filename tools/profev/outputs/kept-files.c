// SPDX-License-Identifier: GPL-2.0
/* Where "record" puts its copy of a file, and where "export" looks for it. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../lib/escape.h"
#include "../lib/util.h"
#include "kept-files.h"

#define KEY_DIGITS	16

char *kept_folder(const char *recording)
{
	return format_string("%s.files", recording);
}

/* FNV-1a over little-endian numbers. It is part of the format, unlike the tables' hash. */
__u64 kept_key(const struct file *file)
{
	const struct identity *is = &file->identity;
	const __u64 numbers[] = {
		is->dev_major, is->dev_minor, is->inode, is->generation, is->fingerprint,
		is->size, is->mtime_sec, is->mtime_nsec,
	};
	__u64 key = 0xcbf29ce484222325;

	for (size_t i = 0; i < 8 * ARRAY_SIZE(numbers); i++)
		key = (key ^ (numbers[i / 8] >> i % 8 * 8 & 0xff)) * 0x100000001b3;
	return key;
}

/* Viewers show the last component, so the file keeps its own if they can take that. */
char *kept_path(const char *folder, const struct file *file)
{
	const char *name = last_name(file->name);

	return format_string("%s/%0*llx/%s", folder, KEY_DIGITS, kept_key(file),
			     *name && *name != '.' && is_plain_text(name) ? name : "file");
}

char *kept_find(const char *folder, const struct file *file)
{
	char *place = format_string("%s/%0*llx", folder, KEY_DIGITS, kept_key(file)), *path = NULL;
	DIR *inside = opendir(place);
	const struct dirent *entry;

	while (inside && !path && (entry = readdir(inside)))
		if (*entry->d_name != '.')
			path = format_string("%s/%s", place, entry->d_name);
	if (inside)
		closedir(inside);
	free(place);
	return path;
}

bool kept_make_place(char *path)
{
	char *slash = strrchr(path, '/');
	bool made;

	*slash = '\0';
	made = !mkdir(path, 0700) || errno == EEXIST;
	*slash = '/';
	return made;
}

void kept_remove(char *path)
{
	char *slash = strrchr(path, '/');

	unlink(path);
	*slash = '\0';
	rmdir(path);
	*slash = '/';
}

static DIR *open_folder(int at, const char *name)
{
	int fd = openat(at, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

	return fd < 0 ? NULL : must_have(fdopendir(fd));
}

static void clear_place(int folder, const char *key)
{
	DIR *place = open_folder(folder, key);
	const struct dirent *entry;

	if (!place)
		return;
	while ((entry = readdir(place)))
		unlinkat(dirfd(place), entry->d_name, 0);
	closedir(place);
	unlinkat(folder, key, AT_REMOVEDIR);
}

void kept_clear(const char *folder)
{
	DIR *places = open_folder(AT_FDCWD, folder);
	const struct dirent *entry;

	if (!places)
		return;
	while ((entry = readdir(places)))
		if (strlen(entry->d_name) == KEY_DIGITS &&
		    strspn(entry->d_name, "0123456789abcdef") == KEY_DIGITS)
			clear_place(dirfd(places), entry->d_name);
	closedir(places);
	rmdir(folder);
}
