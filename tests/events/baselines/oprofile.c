// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "../lib/check.h"
#include "../lib/system.h"
#include "oprofile.h"

#define OPROFILEFS "/tmp/oprofile"

static int buffer_fd;

bool oprofile_start(void)
{
	int err = load_module("oprofile", "");

	if (err == -ENOENT)
		return false;
	check_eq(err, 0);
	must(mkdir(OPROFILEFS, 0700));
	must(mount("none", OPROFILEFS, "oprofilefs", 0, NULL));
	buffer_fd = must(open(OPROFILEFS "/buffer", O_RDONLY | O_CLOEXEC));
	check(write_text(OPROFILEFS "/enable", "1"));
	return true;
}

size_t oprofile_read(void)
{
	char entries[32];
	size_t size, used;
	void *buffer;

	/* It insists on a read of its whole size. */
	check(read_text(OPROFILEFS "/buffer_size", entries, sizeof(entries)));
	size = strtoul(entries, NULL, 10) * sizeof(long);
	buffer = (void *)must(mmap(NULL, size, PROT_RW, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	used = must(read(buffer_fd, buffer, size));
	munmap(buffer, size);
	return used;
}

void oprofile_stop(void)
{
	check(write_text(OPROFILEFS "/enable", "0"));
}

void oprofile_unload(void)
{
	must(close(buffer_fd));
	must(umount(OPROFILEFS));
	must(rmdir(OPROFILEFS));
	check_eq(unload_module("oprofile"), 0);
}
