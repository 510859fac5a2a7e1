// SPDX-License-Identifier: GPL-2.0
/* A runtime that compiles a function, names it in a jitdump, and runs it. */
#include <elf.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "bench.h"

#define CACHE_SIZE	(1 << 20)

/* mov $50000, %ecx; 1: dec %ecx; jnz 1b; ret */
static const uint8_t body[16] = { 0xb9, 0x50, 0xc3, 0, 0, 0xff, 0xc9, 0x75, 0xfc, 0xc3 };

static int dump;
static uint8_t *cache;
static uint32_t pid;

static uint64_t now(void)
{
	struct timespec time;

	MUST(clock_gettime(CLOCK_MONOTONIC, &time));
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static void start_runtime(void)
{
	struct {
		uint32_t magic, version, size, machine, padding, pid;
		uint64_t time, flags;
	} header = { 0x4a695444, 1, sizeof(header), EM_X86_64, 0, getpid(), now(), 0 };
	char path[64];

	pid = header.pid;
	sprintf(path, OUTPUT "/jit-%u.dump", pid);
	dump = MUST(open(path, O_RDWR | O_CREAT | O_EXCL, 0600));
	MUST(write(dump, &header, sizeof(header)));
	/* This mapping is how a profiler finds the file. */
	MUST(mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, dump, 0));
	cache = (uint8_t *)MUST(mmap(NULL, CACHE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

void compile_and_run(void)
{
	static unsigned int count;
	struct {
		uint32_t type, size;
		uint64_t time;
		uint32_t pid, tid;
		uint64_t vma, start, length, index;
		char name[16];
		uint8_t code[sizeof(body)];
	} load = { .size = sizeof(load), .length = sizeof(body), .index = count };
	uint8_t *code;

	if (!cache)
		start_runtime();
	code = cache + count * sizeof(body) % CACHE_SIZE;
	memcpy(code, body, sizeof(body));
	memcpy(load.code, body, sizeof(body));
	sprintf(load.name, "function_%06u", count++ % 1000000);
	load.time = now();
	load.pid = pid;
	load.tid = pid;
	load.vma = (uintptr_t)code;
	load.start = load.vma;
	MUST(write(dump, &load, sizeof(load)));
	((void (*)(void))code)();
}
