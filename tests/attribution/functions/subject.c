// SPDX-License-Identifier: GPL-2.0
/*
 * subject ACTION: does something to its memory, runs code there, and prints the
 * truth: the address of each loop, its function and that one's caller. For data,
 * it prints the address and the name of the map.
 */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../../../demo/work.h"
#include "hot.h"
#include "pages.h"

#define CODE		(PROT_READ | PROT_EXEC)
#define DATA		(PROT_READ | PROT_WRITE)
#define ANONYMOUS	(MAP_PRIVATE | MAP_ANONYMOUS)
#define HUGE_PAGE	(2UL << 20)
#define FAR		(64L << 20)
#define VACANT		((char *)0x10000000)

static __attribute__((noipa)) void call_hot(char *code, const char *name)
{
	printf("%lx %s %s\n", ((unsigned long (*)(void))code)(), name, __func__);
}

#define RUN(function)			call_hot(function, #function)
#define RUN_AT(address, function)	call_hot(address, #function)

static char *from_hot(long distance)
{
	return (char *)((long)own_hot + distance);
}

static char *move(char *from, char *to, size_t size, int flags)
{
	return or_die(mremap(from, size, size, MREMAP_MAYMOVE | MREMAP_FIXED | flags, to));
}

/* Maps the file that holds @function once more, from that function on. */
static char *map_again(char *function, char *at, size_t size)
{
	Dl_info file;

	if (!dladdr(function, &file))
		errx(EXIT_FAILURE, "no file holds %p", function);
	return or_die(mmap(at, size, CODE, MAP_PRIVATE | MAP_FIXED,
			   or_die(open(file.dli_fname, O_RDONLY)),
			   function - (char *)file.dli_fbase));
}

static char *copy_to_memory(const char *function, char *at, size_t size, int flags)
{
	char *copy = or_die(mmap(at, size, DATA, flags, -1, 0));

	memcpy(copy, function, PAGE);
	or_die(mprotect(copy, size, CODE));
	return copy;
}

static char *copy_to_file(const char *function, int fd)
{
	or_die(write(or_die(fd), function, PAGE));
	return or_die(mmap(NULL, PAGE, CODE, MAP_PRIVATE, fd, 0));
}

static void untouched(void)
{
	RUN(own_hot);
}

/* profev reads a copy of text, or a perf map, after the samples: at first every 0.1 s. */
static void live_on(void)
{
	usleep(300000);
}

/* What a program does to get its text onto huge pages. */
static void replace_text(char *copy)
{
	move(copy, own_hot, PAGE, 0);
	RUN(own_hot);
}

static void text_fixed(void)
{
	static char saved[PAGE];

	copy_to_memory(memcpy(saved, own_hot, PAGE), own_hot, PAGE, ANONYMOUS | MAP_FIXED);
	RUN(own_hot);
	live_on();
}

static void text_anon(void)
{
	replace_text(copy_to_memory(own_hot, NULL, PAGE, ANONYMOUS));
}

static void text_shared(void)
{
	replace_text(copy_to_memory(own_hot, NULL, PAGE, MAP_SHARED | MAP_ANONYMOUS));
}

static void text_memfd(void)
{
	replace_text(copy_to_file(own_hot, memfd_create("text", 0)));
}

static void text_file(void)
{
	replace_text(copy_to_file(own_hot, open("text", O_RDWR | O_CREAT, 0700)));
}

static void text_unmapped(void)
{
	char *copy = copy_to_memory(own_hot, NULL, PAGE, ANONYMOUS);

	or_die(munmap(own_hot, PAGE));
	replace_text(copy);
}

/* Libraries have been moved to either side of the program. */
static void text_between(void)
{
	move(first_hot, from_hot(-FAR), PAGE, 0);
	move(second_hot, from_hot(FAR), PAGE, 0);
	text_anon();
}

static void text_hugetlb(void)
{
	map_again(first_hot, VACANT, HUGE_PAGE);
	move(copy_to_memory(VACANT, NULL, HUGE_PAGE, ANONYMOUS | MAP_HUGETLB), VACANT,
	     HUGE_PAGE, 0);
	RUN_AT(VACANT, first_hot);
}

static void move_by(long distance)
{
	RUN_AT(move(own_hot, from_hot(distance), PAGE, 0), own_hot);
	RUN(own_after);
}

static void up(void)
{
	move_by(FAR);
}

static void down(void)
{
	move_by(-FAR);
}

static void over(void)
{
	RUN_AT(move(first_hot, map_again(second_hot, VACANT, PAGE), PAGE, 0), first_hot);
}

static void into(void)
{
	RUN_AT(move(first_hot, second_hot, PAGE, 0), first_hot);
	RUN(second_before);
	RUN(second_after);
}

/* A library's page is moved over one end of that same library's code. */
static void end(void)
{
	map_again(second_before, VACANT, 3 * PAGE);
	RUN_AT(move(second_before, VACANT + 2 * PAGE, PAGE, 0), second_before);
	RUN_AT(VACANT + PAGE, second_hot);
}

/* One library grows to where another has been. */
static void grow(void)
{
	or_die(munmap(map_again(second_before, VACANT, 2 * PAGE), 2 * PAGE));
	or_die(mremap(map_again(first_before, VACANT, PAGE), PAGE, 2 * PAGE, 0));
	RUN_AT(VACANT + PAGE, first_hot);
}

static void keep(void)
{
	move(own_hot, from_hot(-FAR), PAGE, MREMAP_DONTUNMAP);
	RUN(own_hot);
}

static void back(void)
{
	move(move(own_hot, from_hot(-FAR), PAGE, 0), own_hot, PAGE, 0);
	RUN(own_hot);
}

/* Anonymous code is moved to where a library was moved before. */
static void stale(void)
{
	or_die(munmap(move(first_hot, VACANT, PAGE, 0), PAGE));
	RUN_AT(move(copy_to_memory(second_hot, NULL, PAGE, ANONYMOUS), VACANT, PAGE, 0),
	       second_hot);
}

static void reprotect(void)
{
	or_die(mprotect(own_before, PAGE, PROT_READ));
	or_die(mprotect(own_before, PAGE, CODE));
	RUN(own_hot);
}

/* Copies @function as a JIT would make it, and lists it for perf. */
static char *compile(const char *function, char *at, const char *name)
{
	char path[32];
	int fd;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	fd = or_die(open(path, O_WRONLY | O_CREAT | O_APPEND, 0644));
	dprintf(fd, "%lx %lx %s\n", (unsigned long)at, PAGE, name);
	close(fd);
	return copy_to_memory(function, at, PAGE, ANONYMOUS | MAP_FIXED);
}

/* The kernel merges the pages. */
static void jit(void)
{
	compile(first_hot, VACANT, "older_jitted");
	RUN_AT(compile(second_hot, VACANT + PAGE, "newer_jitted"), newer_jitted);
	RUN_AT(VACANT, older_jitted);
}

static void jit_reuse(void)
{
	RUN_AT(compile(first_hot, VACANT, "older_jitted"), older_jitted);
	live_on();
	or_die(munmap(VACANT, PAGE));
	RUN_AT(compile(second_hot, VACANT, "newer_jitted"), newer_jitted);
}

/* A JIT takes the page that a copy of the text has had. */
static void jit_on_text(void)
{
	text_fixed();
	RUN_AT(compile(first_hot, own_hot, "jitted"), jitted);
}

static void deleted(void)
{
	void *library = dlopen("./libgone.so", RTLD_NOW);

	if (!library)
		errx(EXIT_FAILURE, "%s", dlerror());
	or_die(unlink("libgone.so"));
	RUN_AT(dlsym(library, "gone_hot"), gone_hot);
}

static __attribute__((noipa)) void called_hot(void)
{
	or_die(mprotect(VACANT, PAGE, DATA));
	printf("%lx %s jitted_caller\n", SPIN_AT(0), __func__);
	or_die(mprotect(VACANT, PAGE, CODE));
}

/* A JIT's page is writable while a function that it has called runs. */
static void jit_caller(void)
{
	/* push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret */
	static const char code[PAGE] = "\x55\x48\x89\xe5\xff\xd7\x5d\xc3";

	((void (*)(void (*)(void)))compile(code, VACANT, "jitted_caller"))(called_hot);
}

static void go_to(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	or_die(sched_setaffinity(0, sizeof(set), &set));
}

/* Maps and unmaps code on the first CPU; runs it, and exits, on the second. */
static void migrate(void)
{
	go_to(0);
	map_again(first_hot, VACANT, PAGE);
	go_to(1);
	RUN_AT(VACANT, first_hot);
	go_to(0);
	or_die(munmap(VACANT, PAGE));
	go_to(1);
}

static void raise_break(void)
{
	char *start = or_die(sbrk(1000 * PAGE));

	or_die(sbrk(PAGE));
	start[PAGE] = 1;
	printf("%lx [heap]\n", (unsigned long)start + PAGE);
}

static void *allocate(void *last)
{
	for (int i = 0; i < 3000; i++) {
		void **block = malloc(4000);

		if (!block)
			err(EXIT_FAILURE, "malloc");
		*block = last;
		last = block;
	}
	return last;
}

static void arena(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, allocate, NULL) || pthread_join(thread, NULL))
		errx(EXIT_FAILURE, "cannot run a thread");
}

#define ACTION(name) { #name, name }

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} actions[] = {
		ACTION(untouched), ACTION(text_anon), ACTION(text_shared), ACTION(text_memfd),
		ACTION(text_file), ACTION(text_unmapped), ACTION(text_hugetlb), ACTION(up),
		ACTION(down), ACTION(over), ACTION(into), ACTION(grow), ACTION(keep), ACTION(back),
		ACTION(stale), ACTION(reprotect), ACTION(jit), ACTION(jit_caller), ACTION(arena),
		ACTION(raise_break), ACTION(migrate), ACTION(text_between),
		ACTION(text_fixed), ACTION(end), ACTION(jit_reuse), ACTION(jit_on_text),
		ACTION(deleted),
	};

	for (size_t i = 0; argc == 2 && i < sizeof(actions) / sizeof(*actions); i++) {
		if (!strcmp(argv[1], actions[i].name)) {
			actions[i].run();
			return EXIT_SUCCESS;
		}
	}
	errx(EXIT_FAILURE, "usage: subject ACTION");
}
