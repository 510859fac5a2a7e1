// SPDX-License-Identifier: GPL-2.0
/*
 * snapshot SPACE
 *
 * Prints, for craft, its own code and a sample of itself within a call from the C library.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <ucontext.h>

static const char *space;
static const char *stack_top;

static void print_code(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[4200], mode[5], path[4096];
	unsigned long start, end, offset;
	struct stat file;

	while (maps && fgets(line, sizeof(line), maps)) {
		if (sscanf(line, "%lx-%lx %4s %lx %*s %*s %4095s", &start, &end, mode, &offset,
			   path) != 5 || mode[2] != 'x' || stat(path, &file))
			continue;
		printf("load space=%s start=%lu end=%lu offset=%lu flags=1 name=%s ",
		       space, start, end, offset, path);
		printf("size=%ld mtime=%ld mtime_nsec=%ld\n",
		       file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
	}
}

static int compare(const void *a, const void *b)
{
	static unsigned char bytes[8192];
	static ucontext_t context;
	const greg_t *is = context.uc_mcontext.gregs;
	size_t size;

	getcontext(&context);
	size = stack_top - (const char *)is[REG_RSP];
	size = size < sizeof(bytes) ? size : sizeof(bytes);
	memcpy(bytes, (const char *)is[REG_RSP], size);

	printf("sample pid=4000001 start=%lld stack=1 registers=2,0,%lld,0,0,0,0,%lld,%lld,%lld",
	       is[REG_RIP], is[REG_RBX], is[REG_RBP], is[REG_RSP], is[REG_RIP]);
	printf(",0,0,0,0,0,0,0,%lld,%lld,%lld,%lld bytes=", is[REG_R12], is[REG_R13], is[REG_R14],
	       is[REG_R15]);
	for (size_t i = 0; i < size; i++)
		printf("%02x", bytes[i]);
	putchar('\n');
	return a < b;
}

static __attribute__((noipa)) int sort_two(void)
{
	int numbers[2] = {};

	qsort(numbers, 2, sizeof(*numbers), compare);
	return numbers[0];
}

int main(int argc, char **argv)
{
	space = argv[argc - 1];
	stack_top = *argv;
	print_code();
	return sort_two() ? EXIT_FAILURE : EXIT_SUCCESS;
}
