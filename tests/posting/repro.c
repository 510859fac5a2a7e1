// SPDX-License-Identifier: GPL-2.0
/* "move" and "grow" spin in hot(), at an address where cold() used to be. */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

#define PAGE	4096UL
#define HERE	((char *)0x10000000)

#define SPINNER(name)							\
	static __attribute__((aligned(PAGE), noipa)) void name(void)	\
	{								\
		for (long i = 0; i < 50000000; i++)			\
			asm volatile("");				\
	}

SPINNER(hot)
SPINNER(cold)

extern char __executable_start[];
#define OFFSET_OF(function) ((long)(function) - (long)__executable_start)

/* Maps this program once more. */
static char *map(char *at, size_t size, long offset)
{
	at = mmap(at, size, PROT_READ | PROT_EXEC, MAP_PRIVATE | (at ? MAP_FIXED : 0),
		  open("/proc/self/exe", O_RDONLY), offset);
	if (at == MAP_FAILED)
		err(1, "mmap");
	return at;
}

int main(int argc, char **argv)
{
	const char *action = argc == 2 ? argv[1] : "";
	char *from;

	if (!strcmp(action, "hole"))
		return munmap(map(HERE, 3 * PAGE, 0) + PAGE, PAGE);

	munmap(map(HERE, PAGE, OFFSET_OF(cold)), PAGE);
	if (!strcmp(action, "move")) {
		from = map(NULL, PAGE, OFFSET_OF(hot));
		if (mremap(from, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, HERE) != HERE)
			err(1, "mremap");
	} else if (!strcmp(action, "grow")) {
		from = map(HERE - PAGE, PAGE, OFFSET_OF(hot) - PAGE);
		if (mremap(from, PAGE, 2 * PAGE, 0) != from)
			err(1, "mremap");
	} else {
		errx(2, "usage: repro move|grow|hole");
	}
	((void (*)(void))HERE)();
	return 0;
}
