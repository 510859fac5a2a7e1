// SPDX-License-Identifier: GPL-2.0
/* What is measured. Each operation leaves the process as it found it. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

/* Fixed and far apart, so that no run differs by where things were put. */
#define SCRATCH		((char *)0x20000000)
#define RESIDENT	((char *)0x20010000)
#define MOVED		((char *)0x20020000)
#define CROWD		((char *)0x30000000)

#define CODE		(PROT_READ | PROT_EXEC)
#define DATA		(PROT_READ | PROT_WRITE)

#define FOLDER		"/tmp/lib/x86_64-linux-gnu"
#define LIBRARY		FOLDER "/libnumber%d.so.1"

static int file;
static long heap_end;

static void map_at(char *address, int prot, int fd)
{
	MUST(mmap(address, PAGE, prot,
		  MAP_PRIVATE | MAP_FIXED | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0));
}

static void unmap(void)
{
	MUST(munmap(SCRATCH, PAGE));
}

static void map_code(void)
{
	map_at(SCRATCH, CODE, file);
}

/* Each is the head of this program, with a build id of its own. */
void make_libraries(void)
{
	static const char note[] = "\4\0\0\0\24\0\0\0\3\0\0\0GNU";
	char page[PAGE], path[64], *id;

	MUST(pread(file, page, PAGE, 0));
	id = memmem(page, PAGE, note, sizeof(note));
	if (!id)
		errx(1, SELF " has no build id");
	MUST(mkdir("/tmp/lib", 0700));
	MUST(mkdir(FOLDER, 0700));
	for (int i = 0; i < LIBRARIES; i++) {
		int fd;

		sprintf(path, LIBRARY, i);
		memcpy(id + sizeof(note), &i, sizeof(i));
		fd = MUST(creat(path, 0700));
		MUST(write(fd, page, PAGE));
		close(fd);
	}
}

static void map_next_library(void)
{
	static int count;
	char path[64];
	int fd;

	sprintf(path, LIBRARY, count);
	fd = MUST(open(path, O_RDONLY));
	map_at(CROWD + count++ * PAGE, CODE, fd);
	close(fd);
}

static void map_and_unmap_code(void)
{
	map_code();
	unmap();
}

static void map_and_unmap_data(void)
{
	map_at(SCRATCH, DATA, -1);
	unmap();
}

static void protect_and_back(void)
{
	MUST(mprotect(RESIDENT, PAGE, DATA));
	MUST(mprotect(RESIDENT, PAGE, CODE));
}

static void grow_and_shrink(void)
{
	MUST(mremap(RESIDENT, PAGE, 2 * PAGE, 0));
	MUST(mremap(RESIDENT, 2 * PAGE, PAGE, 0));
}

static void move_and_back(char *page)
{
	MUST(mremap(page, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, MOVED));
	MUST(mremap(MOVED, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, page));
}

static void move_anonymous_code(void)
{
	move_and_back(RESIDENT);
}

static void move_file_code(void)
{
	static int mapped;

	if (!mapped++)
		map_code();
	move_and_back(SCRATCH);
}

static void set_break(long end)
{
	if (syscall(SYS_brk, end) != end)
		errx(1, "brk failed");
}

static void break_and_back(void)
{
	set_break(heap_end + PAGE);
	set_break(heap_end);
}

void reap(long child)
{
	int status;

	MUST(waitpid(child, &status, 0));
	if (status)
		errx(1, "a child ended with status %#x", status);
}

static void fork_and_exit(void)
{
	long child = MUST(syscall(SYS_fork));

	if (!child)
		_exit(0);
	reap(child);
}

static void spawn(char *const arguments[], char *const environment[])
{
	long child = MUST(syscall(SYS_fork));

	if (!child)
		_exit(execve(arguments[0], arguments, environment));
	reap(child);
}

static void fork_exec_and_exit(void)
{
	spawn((char *[]){ SELF, "exit", NULL }, (char *[]){ NULL });
}

static void compile(void)
{
	spawn((char *[]){ "/usr/bin/make", "-sBC", "/source", NULL },
	      (char *[]){ "PATH=/usr/bin", NULL });
}

static void start_python(void)
{
	spawn((char *[]){ "/usr/bin/python3", "-c", "pass", NULL },
	      (char *[]){ "PYTHONHASHSEED=1", NULL });
}

static void sleep_a_second(void)
{
	sleep(1);
}

static void fork_and_map(void)
{
	fork_and_exit();
	for (int i = 0; i < 10; i++)
		map_and_unmap_code();
}

void load_module(const char *path)
{
	static char image[1 << 18];
	int fd = MUST(open(path, O_RDONLY));

	MUST(syscall(SYS_init_module, image, MUST(read(fd, image, sizeof(image))), ""));
	close(fd);
}

void unload_module(const char *name)
{
	MUST(syscall(SYS_delete_module, name, O_NONBLOCK));
}

static void load_and_unload(void)
{
	load_module("/subject.ko");
	unload_module("subject");
}

const struct operation operations[] = {
	{ "data-mmap+munmap", map_and_unmap_data, NULL },
	{ "code-mmap", map_code, unmap },
	{ "next-library", map_next_library, NULL },
	{ "code-mmap+munmap", map_and_unmap_code, NULL },
	{ "mprotect-off+on", protect_and_back, NULL },
	{ "mremap-grow+shrink", grow_and_shrink, NULL },
	{ "mremap-move+back", move_anonymous_code, NULL },
	{ "mremap-file", move_file_code, NULL },
	{ "brk-up+down", break_and_back, NULL },
	{ "fork+exit", fork_and_exit, NULL },
	{ "fork+exec+exit", fork_exec_and_exit, NULL },
	{ "module-load+unload", load_and_unload, NULL },
	{ "fork+10-mmaps", fork_and_map, NULL },
	{ "make", compile, NULL },
	{ "python", start_python, NULL },
	{ "jit", compile_and_run, NULL },
	{ "sleep", sleep_a_second, NULL },
	{ NULL, NULL, NULL },
};

void prepare_operations(void)
{
	file = MUST(open(SELF, O_RDONLY | O_CLOEXEC));
	heap_end = (syscall(SYS_brk, 0) + PAGE - 1) & -PAGE;
	set_break(heap_end);
}

/* For mprotect() and mremap(). A profiler takes its owner for a JIT. */
void add_anonymous_code(void)
{
	map_at(RESIDENT, CODE, -1);
}

/* Leaves a hole after each, so that none merge. */
void add_mappings(unsigned int count)
{
	for (unsigned int i = 0; i < count; i++)
		map_at(CROWD + 2 * i * PAGE, CODE, file);
}
