// SPDX-License-Identifier: GPL-2.0
/* Is called back by the C library, and calls the kernel through it. It has no frame pointers. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define COUNT	20000

static int numbers[COUNT];

static int compare(const void *a, const void *b)
{
	for (int turn = 0; turn < 100; turn++)
		asm volatile("");
	return *(const int *)a < *(const int *)b ? -1 : 1;
}

static __attribute__((noipa)) int read_all(void)
{
	int fd = open("/dev/urandom", O_RDONLY);

	for (int round = 0; round < 100; round++)
		if (read(fd, numbers, sizeof(numbers)) < 0)
			return 1;
	return 0;
}

static __attribute__((noipa)) int sort_all(void)
{
	qsort(numbers, COUNT, sizeof(*numbers), compare);
	return numbers[0] > numbers[1];
}

int main(void)
{
	return read_all() || sort_all() ? EXIT_FAILURE : EXIT_SUCCESS;
}
