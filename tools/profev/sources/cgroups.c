// SPDX-License-Identifier: GPL-2.0
/* Finding a cgroup by its path, and its path by its id. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "../lib/util.h"
#include "cgroups.h"

#define LEAST_ROOM	1024

struct cgroup_name {
	struct entry entry;
	unsigned int walk;	/* the last that had begun when it was seen */
	unsigned int told;	/* 1 more than @files was then */
	char path[];
};

/* To be freed; NULL if there is none. perf's ids are of version 1 if its controller is there. */
static char *find_mount(bool for_perf)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;
	char *found = NULL;

	while (mounts && (mount = getmntent(mounts))) {
		bool is_perfs = !strcmp(mount->mnt_type, "cgroup") &&
				hasmntopt(mount, "perf_event");

		if (!(for_perf && is_perfs) && (found || strcmp(mount->mnt_type, "cgroup2")))
			continue;
		free(found);
		found = must_have(strdup(mount->mnt_dir));
	}
	if (mounts)
		endmntent(mounts);
	return found;
}

/* Returns -1 unless @path is a folder of the cgroup2 file system. */
static int open_if_cgroup(const char *path)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct statfs system;

	if (fd < 0 || (!fstatfs(fd, &system) && system.f_type == CGROUP2_SUPER_MAGIC))
		return fd;
	close(fd);
	errno = ENOENT;
	return -1;
}

int cgroup_open(const char *path)
{
	int fd = open_if_cgroup(path);
	char *mount, *whole;

	if (fd >= 0)
		return fd;
	mount = find_mount(false);
	if (!mount)
		die("--cgroup: %s",
		    access("/proc/self/cgroup", F_OK) && !access("/proc/self", F_OK) ?
		    "this kernel has no cgroups" : "no cgroup2 file system is mounted");
	whole = format_string("%s/%s", mount, path + (*path == '/'));
	fd = *path ? open_if_cgroup(whole) : -1;
	if (fd < 0)
		die("'%s' is no cgroup of version 2, by itself or under %s: %s", path, mount,
		    strerror(errno));
	free(whole);
	free(mount);
	return fd;
}

bool cgroup_is_removed(int fd)
{
	return faccessat(fd, "cgroup.procs", F_OK, 0) && errno == ENOENT;
}

static struct cgroup_name *remember(struct cgroup_names *names, __u64 id, const char *path)
{
	struct cgroup_name *name = table_find(&names->known, id);

	if (!name) {
		name = zalloc(sizeof(*name) + strlen(path) + 1);
		copy_text(name->path, path, strlen(path) + 1);
		table_add(&names->known, &name->entry, id);
	}
	name->walk = names->walks;
	return name;
}

/* A cgroup's id is the inode number of its folder. */
static void walk(struct cgroup_names *names, const char *folder, size_t mount_length)
{
	DIR *inside = opendir(folder);
	const struct dirent *entry;

	while (inside && (entry = readdir(inside))) {
		if (!strcmp(entry->d_name, ".")) {
			remember(names, entry->d_ino,
				 folder[mount_length] ? folder + mount_length : "/");
		} else if (entry->d_type == DT_DIR && strcmp(entry->d_name, "..")) {
			char *below = format_string("%s/%s", folder, entry->d_name);

			walk(names, below, mount_length);
			free(below);
		}
	}
	if (inside)
		closedir(inside);
}

/* One that the last walk still found may have samples that are yet to be read. */
static void drop_if_long_gone(void *context, void *entry)
{
	struct cgroup_names *names = context;
	struct cgroup_name *name = entry;

	if (names->walks - name->walk < 2)
		return;
	table_remove(&names->known, entry);
	free(name);
}

void cgroup_names_walk(struct cgroup_names *names)
{
	char *mount = find_mount(true);
	bool is_full = names->known.count >= names->room;

	names->walks += is_full;
	if (mount)
		walk(names, mount, strlen(mount));
	if (is_full) {
		table_for_each(&names->known, drop_if_long_gone, names);
		names->room = names->known.count + LEAST_ROOM;
	}
	free(mount);
}

void cgroup_names_add(struct cgroup_names *names, __u64 id, const char *path)
{
	if (names->known.count >= names->room)
		cgroup_names_walk(names);
	remember(names, id, path);
}

const char *cgroup_name_to_tell(struct cgroup_names *names, __u64 id)
{
	struct cgroup_name *name = table_find(&names->known, id);

	/* An event for one cgroup does not hear of those that an outsider makes in it. */
	if (!name) {
		cgroup_names_walk(names);
		name = remember(names, id, "");
	}
	if (!*name->path || name->told == names->files + 1)
		return NULL;
	name->told = names->files + 1;
	return name->path;
}

void cgroup_names_free(struct cgroup_names *names)
{
	table_clear(&names->known, free);
}
