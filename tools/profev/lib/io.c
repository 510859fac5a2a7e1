// SPDX-License-Identifier: GPL-2.0
/* Opening files with care, and writing to them without stopping short. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io.h"
#include "util.h"

const char *temporary_folder(void)
{
	const char *folder = getenv("TMPDIR");

	return folder && *folder ? folder : "/tmp";
}

int open_temporary(void)
{
	char *path = format_string("%s/.profev-XXXXXX", temporary_folder());
	int fd = mkstemp(path);

	if (fd >= 0) {
		unlink(path);
		fcntl(fd, F_SETFD, FD_CLOEXEC);
	}
	free(path);
	return fd;
}

/* A recording can name anything, and merely opening a device can do harm. */
int open_regular(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return -1;
	errno = EINVAL;
	return S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
}

bool write_all(int fd, const void *data, size_t size)
{
	const char *at = data, *end = at + size;

	while (at < end) {
		ssize_t count = write(fd, at, end - at);

		if (count >= 0)
			at += count;
		else if (errno != EINTR)
			return false;
	}
	return true;
}

bool copy_rest(int from, int to)
{
	char buffer[64 << 10];
	ssize_t count;

	while ((count = read(from, buffer, sizeof(buffer))) > 0)
		if (!write_all(to, buffer, count))
			return false;
	return !count;
}

bool copy_from_start(int from, int to)
{
	return !lseek(from, 0, SEEK_SET) && copy_rest(from, to);
}
