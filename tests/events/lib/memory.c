// SPDX-License-Identifier: GPL-2.0
#include <sys/shm.h>
#include <sys/syscall.h>

#include "check.h"
#include "system.h"

#define ARENA_BASE 0x70000000UL

unsigned long pages(unsigned long count)
{
	return count * getpagesize();
}

unsigned long arena(unsigned long page)
{
	return ARENA_BASE + pages(page);
}

long map_pages(unsigned int page, unsigned int count, int prot, int flags, int fd,
	       unsigned int file_page)
{
	return (long)mmap((void *)arena(page), pages(count), prot, flags | MAP_FIXED, fd,
			  pages(file_page));
}

long map_anon(unsigned int page, unsigned int count, int prot)
{
	return map_pages(page, count, prot, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

long map_file(unsigned int page, unsigned int count, int prot, int fd, unsigned int file_page)
{
	return map_pages(page, count, prot, MAP_PRIVATE, fd, file_page);
}

long protect(unsigned int page, unsigned int count, int prot)
{
	return mprotect((void *)arena(page), pages(count), prot);
}

long unmap(unsigned int page, unsigned int count)
{
	return munmap((void *)arena(page), pages(count));
}

long remap(unsigned int page, unsigned int count, unsigned int new_count, int flags,
	   unsigned int new_page)
{
	return syscall(SYS_mremap, arena(page), pages(count), pages(new_count), flags,
		       flags & MREMAP_FIXED ? arena(new_page) : 0);
}

/* Returns the break after the call; 0 only asks for it. */
unsigned long set_break(unsigned long address)
{
	return syscall(SYS_brk, address);
}

/* A System V segment that lasts as long as this process does. */
int make_segment(unsigned int count)
{
	int id = must(shmget(IPC_PRIVATE, pages(count), IPC_CREAT | 0700));

	must(shmat(id, NULL, SHM_RDONLY));
	must(shmctl(id, IPC_RMID, NULL));
	return id;
}
