// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "work.h"

long die_on_error(long result, const char *call)
{
	if (result == -1)
		err(EXIT_FAILURE, "%s", call);
	return result;
}

#ifdef __aarch64__
void write_loop(void *code, unsigned int turns)
{
	const unsigned int loop[LOOP_SIZE / 4] = {
		0x18000080,		/*    ldr w0, 2f */
		0x71000400,		/* 1: subs w0, w0, #1 */
		0x54ffffe1,		/*    b.ne 1b */
		0xd65f03c0,		/*    ret */
		turns,			/* 2: */
	};

	memcpy(code, loop, sizeof(loop));
	__builtin___clear_cache(code, (char *)code + sizeof(loop));
}
#else
void write_loop(void *code, unsigned int turns)
{
	unsigned char loop[LOOP_SIZE] = {
		0xb9, 0, 0, 0, 0,	/*    mov $turns, %ecx */
		0xff, 0xc9,		/* 1: dec %ecx */
		0x75, 0xfc,		/*    jnz 1b */
		0xc3,			/*    ret */
	};

	memcpy(loop + 1, &turns, sizeof(turns));
	memcpy(code, loop, sizeof(loop));
}
#endif

void run_code(void *code)
{
	((void (*)(void))code)();
}

void write_library(const char *path, size_t offset, unsigned int turns)
{
	int fd = or_die(open(path, O_WRONLY | O_CREAT | O_TRUNC, 0755));
	char page[PAGE] = {};

	write_loop(page + offset, turns);
	or_die(write(fd, page, sizeof(page)));
	close(fd);
}

static char *map_page(void *address, int protection, int fd)
{
	int flags = MAP_PRIVATE | (address ? MAP_FIXED : 0) | (fd < 0 ? MAP_ANONYMOUS : 0);

	return or_die(mmap(address, PAGE, protection, flags, fd, 0));
}

char *map_library(void *address, const char *path)
{
	int fd = or_die(open(path, O_RDONLY));
	char *page = map_page(address, PROT_READ | PROT_EXEC, fd);

	close(fd);
	return page;
}

char *generate_code(void *address, size_t offset, unsigned int turns)
{
	char *page = map_page(address, PROT_READ | PROT_WRITE, -1);

	write_loop(page + offset, turns);
	or_die(mprotect(page, PAGE, PROT_READ | PROT_EXEC));
	return page;
}

int load_module(const char *path, const char *parameters)
{
	size_t size;
	char *image = read_file(path, &size);
	int result = syscall(SYS_init_module, image, size, parameters);

	free(image);
	return result;
}

int unload_module(const char *name)
{
	return syscall(SYS_delete_module, name, O_NONBLOCK);
}

pid_t start_program(const char * const *argv, const char *output)
{
	int fd = output ? or_die(open(output, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644)) : -1;
	pid_t pid = or_die(fork());

	if (!pid) {
		if (output) {
			dup2(fd, STDOUT_FILENO);
			dup2(fd, STDERR_FILENO);
		}
		execvp(argv[0], (char * const *)argv);
		warn("%s", argv[0]);
		_exit(127);
	}
	if (output)
		close(fd);
	return pid;
}

int wait_for(pid_t pid)
{
	int status;

	or_die(waitpid(pid, &status, 0));
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

char *read_file(const char *path, size_t *size)
{
	int fd = open(path, O_RDONLY);
	size_t used = 0, room = 0;
	char *data = NULL;
	ssize_t count;

	if (fd < 0)
		err(EXIT_FAILURE, "%s", path);
	do {
		if (used == room) {
			room = 2 * room + 4 * PAGE;
			data = realloc(data, room + 1);
			if (!data)
				err(EXIT_FAILURE, "%s", path);
		}
		count = or_die(read(fd, data + used, room - used));
		used += count;
	} while (count);
	close(fd);

	data[used] = '\0';
	if (size)
		*size = used;
	return data;
}

long milliseconds(void)
{
	struct timespec now;

	or_die(clock_gettime(CLOCK_MONOTONIC, &now));
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}
