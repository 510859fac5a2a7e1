// SPDX-License-Identifier: GPL-2.0
/* A guest program that ends a run in each of the ways that boot.sh must tell apart. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/reboot.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

/* Exits with the number of words. */
static int echo(int count, char **words)
{
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		return EXIT_FAILURE;
	printf("%d CPUs\n", CPU_COUNT(&cpus));
	for (int i = 0; i < count; i++)
		printf("[%s]\n", words[i]);
	return count;
}

static int write_console(const char *text)
{
	int fd = open("/dev/console", O_WRONLY | O_NOCTTY);

	return dprintf(fd, "%s\n", text) < 0 || tcdrain(fd);
}

static int load_module(const char *path)
{
	int fd = open(path, O_RDONLY);
	struct stat file;
	void *image;

	if (fstat(fd, &file))
		return -1;
	image = mmap(NULL, file.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	return syscall(SYS_init_module, image, (unsigned long)file.st_size, "");
}

/* Forks and execs with a module loaded; prints both pids and an address in our code. */
static int spawn(const char *module)
{
	pid_t child;

	if (load_module(module)) {
		perror(module);
		return EXIT_FAILURE;
	}
	child = fork();
	if (!child) {
		execl("/bin/probe", "probe", "echo", NULL);
		_exit(EXIT_FAILURE);
	}
	if (waitpid(child, NULL, 0) < 0)
		return EXIT_FAILURE;
	printf("%d %d %lx\n", getpid(), child, (unsigned long)spawn);
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	const char *action = argc > 1 ? argv[1] : "";

	if (!strcmp(action, "echo"))
		return echo(argc - 2, argv + 2);
	if (!strcmp(action, "console") && argc == 3)
		return write_console(argv[2]);
	if (!strcmp(action, "spawn") && argc == 3)
		return spawn(argv[2]);
	if (!strcmp(action, "hang"))
		return pause();
	if (!strcmp(action, "reset"))
		return reboot(RB_AUTOBOOT);
	fputs("usage: probe echo WORD... | console TEXT | spawn MODULE | hang | reset\n", stderr);
	return EXIT_FAILURE;
}
