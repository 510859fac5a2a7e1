// SPDX-License-Identifier: GPL-2.0
/*
 * jit map|dump
 *
 * Runs two functions in turn at one address, and the second again in a child. With
 * "dump" it writes them through one view of a memfd and runs them through another.
 */
#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "hot.h"

#define SIZE	128

DEFINE_HOT(copied)

static void *map(void *at, int protection, int flags, int fd)
{
	at = mmap(at, getpagesize(), protection, flags | (at ? MAP_FIXED : 0), fd, 0);
	if (at == MAP_FAILED)
		err(EXIT_FAILURE, "mmap");
	return at;
}

static FILE *create(const char *format)
{
	char path[64];
	FILE *file;

	snprintf(path, sizeof(path), format, getpid());
	file = fopen(path, "w+");
	if (!file)
		err(EXIT_FAILURE, "%s", path);
	return file;
}

static void *run_with_map(void)
{
	FILE *file = create("/tmp/perf-%d.map");
	void *code = NULL;

	for (int i = 1; i <= 2; i++) {
		if (code)
			munmap(code, getpagesize());
		code = map(code, PROT_READ | PROT_WRITE | PROT_EXEC,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1);
		memcpy(code, copied_hot, SIZE);
		fprintf(file, "%lx %x jit_%d\n", (unsigned long)code, SIZE, i);
		fflush(file);
		for (int round = 0; round < 4; round++)
			((void (*)(void))code)();
	}
	return code;
}

static void dump_load(FILE *file, void *code, int index)
{
	struct {
		uint32_t type, size;
		uint64_t time;
		uint32_t pid, tid;
		uint64_t vma, start, length, index;
		char name[8], code[SIZE];
	} load = { .size = sizeof(load), .length = SIZE, .index = index };
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	load.time = now.tv_sec * 1000000000ULL + now.tv_nsec;
	load.vma = (uintptr_t)code;
	load.start = load.vma;
	snprintf(load.name, sizeof(load.name), "jit_%c", '0' + index);
	fwrite(&load, sizeof(load), 1, file);
}

/* The file stays in its buffer until the end. */
static void *run_with_dump(void)
{
	const uint32_t header[10] = { 0x4a695444, 1, sizeof(header) };
	FILE *file = create("/tmp/jit-%d.dump");
	int fd = memfd_create("code", 0);
	void *code, *view;

	if (ftruncate(fd, getpagesize()))
		err(EXIT_FAILURE, "memfd");
	fwrite(header, sizeof(header), 1, file);
	map(NULL, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(file));
	view = map(NULL, PROT_READ | PROT_WRITE, MAP_SHARED, fd);
	code = map(NULL, PROT_READ | PROT_EXEC, MAP_SHARED, fd);
	for (int i = 1; i <= 2; i++) {
		memcpy(view, copied_hot, SIZE);
		dump_load(file, code, i);
		for (int round = 0; round < 4; round++)
			((void (*)(void))code)();
	}
	return code;
}

int main(int argc, char **argv)
{
	void *code = argc > 1 && !strcmp(argv[1], "dump") ? run_with_dump() : run_with_map();

	if (!fork()) {
		prctl(PR_SET_NAME, "jit-child");
		((void (*)(void))code)();
		_exit(EXIT_SUCCESS);
	}
	return wait(NULL) < 0;
}
