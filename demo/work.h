/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DEMO_WORK_H
#define DEMO_WORK_H

#include <stddef.h>
#include <sys/types.h>

/* What the workloads of the demo and of profev's tests are made of. */

#define PAGE		4096UL

/* The bytes that write_loop() writes. */
#ifdef __aarch64__
#define LOOP_SIZE	20
#else
#define LOOP_SIZE	10
#endif

/* Ends the program, naming the call, if it returns -1 or MAP_FAILED. */
#define or_die(call)	({ (__typeof__(call))die_on_error((long)(call), #call); })
long die_on_error(long result, const char *call);

/* Machine code, for x86 or arm64, that counts down from @turns and returns. */
void write_loop(void *code, unsigned int turns);
void run_code(void *code);

/* A page of code with a loop at @offset, as a file. */
void write_library(const char *path, size_t offset, unsigned int turns);

/* These map a page of code at @address, or anywhere for NULL. */
char *map_library(void *address, const char *path);
char *generate_code(void *address, size_t offset, unsigned int turns);

/* Both return 0, or -1 with errno set. */
int load_module(const char *path, const char *parameters);
int unload_module(const char *name);

/* Starts a program found in $PATH. Unless @output is NULL, it prints to that file. */
pid_t start_program(const char * const *argv, const char *output);

/* Returns the status as a shell would give it. */
int wait_for(pid_t pid);

/* Returns the contents, with a NUL added, to be freed. @size may be NULL. */
char *read_file(const char *path, size_t *size);

long milliseconds(void);

#define ARGV(...)	((const char * const []){ __VA_ARGS__, NULL })

#endif
