// SPDX-License-Identifier: GPL-2.0
/* subject FILE: maps, moves, protects and unmaps code, at addresses that the cases know. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "../../demo/work.h"

#define FIRST		((char *)0x50000000)
#define MOVED		((char *)0x50010000)
#define DATA		((char *)0x50020000)
#define GENERATED	((char *)0x50030000)
#define WRITABLE	((char *)0x50040000)

#define PROT_RWX	(PROT_READ | PROT_WRITE | PROT_EXEC)

int main(int argc, char **argv)
{
	int fd = or_die(open(argv[argc - 1], O_RDONLY));

	or_die(mmap(FIRST, 2 * PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, fd, PAGE));
	or_die(mremap(FIRST, 2 * PAGE, 2 * PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, MOVED));
	or_die(mprotect(MOVED + PAGE, PAGE, PROT_READ));
	or_die(munmap(MOVED, 2 * PAGE));

	or_die(mmap(DATA, PAGE, PROT_READ, MAP_PRIVATE | MAP_FIXED, fd, 0));
	or_die(munmap(DATA, PAGE));

	/* The kernel merges these. */
	for (int page = 0; page < 3; page++)
		generate_code(GENERATED + page * PAGE, 0, 1);

	or_die(mmap(WRITABLE, PAGE, PROT_RWX, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0));
	or_die(mprotect(WRITABLE, PAGE, PROT_READ | PROT_EXEC));
	or_die(mprotect(WRITABLE, PAGE, PROT_RWX));
	return EXIT_SUCCESS;
}
