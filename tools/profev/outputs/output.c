// SPDX-License-Identifier: GPL-2.0
/* The file named by -o. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../lib/io.h"
#include "../lib/util.h"
#include "output.h"

bool output_check_overwrite(const struct output *output, const struct stat *status)
{
	/* A pipe or a terminal holds nothing to lose. */
	if (!S_ISREG(status->st_mode) && !S_ISBLK(status->st_mode))
		return false;
	if (!output->force)
		die("%s exists; name another file, or give --force to overwrite it", output->path);
	return true;
}

bool output_is_stdout(const struct output *output)
{
	return !strcmp(output->path, "-");
}

static bool open_stand_in(struct output *output, int spared)
{
	output->spared = spared;
	output->stand_in = open_temporary();
	output->has_stand_in = output->stand_in >= 0;
	return output->has_stand_in;
}

int output_open(struct output *output)
{
	struct stat status;
	int fd;

	if (output_is_stdout(output))
		return STDOUT_FILENO;

	/* Private, as it holds addresses that the kernel shows to root alone. */
	fd = open(output->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	output->created = fd >= 0;
	if (fd < 0 && errno == EEXIST)
		fd = open(output->path, O_WRONLY | O_CLOEXEC);
	if (fd < 0 || fstat(fd, &status))
		die("%s: %s", output->path, strerror(errno));
	if (output->created || !output_check_overwrite(output, &status))
		return fd;

	/* With no folder to write a stand-in to, the old contents go at once. */
	if (output->tentative && S_ISREG(status.st_mode) && open_stand_in(output, fd))
		return output->stand_in;
	if (ftruncate(fd, 0))
		die("%s: %s", output->path, strerror(errno));
	return fd;
}

int output_confirm(struct output *output)
{
	int fd = output->spared;

	if (!output->has_stand_in)
		return 0;
	output->has_stand_in = false;
	if (ftruncate(fd, 0) || !copy_from_start(output->stand_in, fd) ||
	    dup2(fd, output->stand_in) < 0 || close(fd))
		return errno;
	return 0;
}

void output_abandon(const struct output *output)
{
	if (output->created)
		unlink(output->path);
}
