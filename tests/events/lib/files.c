// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "check.h"
#include "system.h"

static char scratch[64];

const char *own_path(void)
{
	static char path[PATH_MAX];

	if (!*path)
		must(readlink("/proc/self/exe", path, sizeof(path) - 1));
	return path;
}

void enter_scratch_folder(void)
{
	snprintf(scratch, sizeof(scratch), "/tmp/profile_events.XXXXXX");
	check(mkdtemp(scratch));
	must(chdir(scratch));
}

/* Steps into each folder, as one test builds a path too long to be named. */
static void remove_tree(const char *name)
{
	struct dirent *entry;
	DIR *folder;

	if (!unlink(name))
		return;
	must(chdir(name));
	folder = opendir(".");
	check(folder);
	while ((entry = readdir(folder))) {
		if (*entry->d_name == '.')
			continue;
		remove_tree(entry->d_name);
		rewinddir(folder);
	}
	closedir(folder);
	must(chdir(".."));
	must(rmdir(name));
}

void remove_scratch_folder(void)
{
	must(chdir("/"));
	remove_tree(scratch);
}

int make_file(const char *name, unsigned int page_count)
{
	int fd = must(open(name, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0700));

	must(ftruncate(fd, pages(page_count)));
	return fd;
}

void make_program(const char *name, const void *contents, size_t size)
{
	int fd = make_file(name, 0);

	check_eq(write(fd, contents, size), size);
	must(close(fd));
}

/* Returns NULL, with errno set, if the file cannot be opened. */
const void *map_whole_file(const char *path, size_t *size)
{
	int fd = open(path, O_RDONLY);
	void *contents;

	if (fd < 0)
		return NULL;
	*size = must(lseek(fd, 0, SEEK_END));
	contents = (void *)must(mmap(NULL, *size, PROT_READ, MAP_PRIVATE, fd, 0));
	close(fd);
	return contents;
}

bool read_text(const char *path, char *text, size_t size)
{
	int fd = open(path, O_RDONLY);
	size_t used = 0;
	ssize_t got;

	if (fd < 0)
		return false;
	while ((got = read(fd, text + used, size - 1 - used)) > 0)
		used += got;
	close(fd);
	if (used == size - 1)
		fail("%s does not fit in %zu bytes", path, size);
	text[used] = '\0';
	return got == 0;
}

bool write_text(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_APPEND);
	bool written;

	if (fd < 0)
		return false;
	written = write(fd, text, strlen(text)) > 0;
	close(fd);
	return written;
}
