/* SPDX-License-Identifier: GPL-2.0 */
/* Thin wrappers for what the tests do to the kernel. */
#ifndef SYSTEM_H
#define SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/types.h>
#include <unistd.h>

#include "../../runner/folders.h"

#define PROT_RW		(PROT_READ | PROT_WRITE)
#define PROT_RX		(PROT_READ | PROT_EXEC)
#define PROT_RWX	(PROT_RW | PROT_EXEC)

#define PROBE_MODULE	"test_profile_probe"
#define SUBJECT_MODULE	"test_profile_subject"
#define BARE_MODULE	"test_profile_bare"
#define PLAIN_MODULE	"test_profile_plain"
#define V5_16_MODULE	"test_profile_v5_16"

/* Only a hang should take this long, even on a crowded emulator. */
#define PATIENCE_SECONDS 60

/*
 * memory.c. Mappings go in the arena, a stretch of addresses that no kernel
 * layout hands out unasked, and are placed and measured in pages.
 */
unsigned long pages(unsigned long count);
unsigned long arena(unsigned long page);
long map_pages(unsigned int page, unsigned int count, int prot, int flags, int fd,
	       unsigned int file_page);
long map_anon(unsigned int page, unsigned int count, int prot);
long map_file(unsigned int page, unsigned int count, int prot, int fd, unsigned int file_page);
long protect(unsigned int page, unsigned int count, int prot);
long unmap(unsigned int page, unsigned int count);
long remap(unsigned int page, unsigned int count, unsigned int new_count, int flags,
	   unsigned int new_page);
unsigned long set_break(unsigned long address);
int make_segment(unsigned int count);

/* files.c */
int make_file(const char *name, unsigned int page_count);
void make_program(const char *name, const void *contents, size_t size);
const void *map_whole_file(const char *path, size_t *size);
bool read_text(const char *path, char *text, size_t size);
bool write_text(const char *path, const char *text);

/* process.c */
bool kernel_is_arm64(void);
void nap(void);
long seconds(void);
pid_t own_tid(void);
void park(void);
pid_t spawn(void (*run)(void));
void wait_parked(pid_t pid);
void wait_for_state(pid_t pid, const char *states);
void wait_asleep(pid_t pid);
void wait_exited(pid_t pid);
void reap(pid_t pid);
void kill_and_reap(pid_t pid);

/* failed_exec.c. Returns the id of the process, which has ended, or 0 if it cannot be done. */
pid_t fail_exec_in_thread(void);

/* module.c. Loading and unloading return 0 or a negative errno. */
const void *map_module(const char *name, size_t *size);
int load_module(const char *name, const char *parameters);
int unload_module(const char *name);
void unload_watched_modules(void);

#endif /* SYSTEM_H */
