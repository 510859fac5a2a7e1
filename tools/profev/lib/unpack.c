// SPDX-License-Identifier: GPL-2.0
/* Compressed modules. A static profev cannot have the libraries, so it runs the programs. */
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "io.h"
#include "unpack.h"
#include "util.h"

const char *unpacker_of(const char *path)
{
	const char *suffix = or_empty(strrchr(path, '.'));

	if (!strcmp(suffix, ".xz"))
		return "xz";
	if (!strcmp(suffix, ".zst"))
		return "zstd";
	return strcmp(suffix, ".gz") ? NULL : "gzip";
}

static bool unpack(const char *program, int from, int to)
{
	const char * const arguments[] = { program, "-dc", NULL };
	posix_spawn_file_actions_t actions;
	int status = -1;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, from, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, to, STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	if (!posix_spawnp(&pid, program, &actions, NULL, (char * const *)arguments, environ))
		waitpid(pid, &status, 0);
	posix_spawn_file_actions_destroy(&actions);
	return !status;
}

bool elf_open_packed(struct elf_file *elf, const char *path)
{
	int from = open_regular(path), to;
	bool good;

	*elf = (struct elf_file){};
	if (from < 0)
		return false;
	to = open_temporary();
	good = to >= 0 && unpack(unpacker_of(path), from, to) && elf_map(elf, to);
	if (to >= 0)
		close(to);
	close(from);
	return good;
}
