/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_UTIL_H
#define PROFEV_UTIL_H

#include <stdbool.h>
#include <stddef.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define __printf(string, first)	__attribute__((__format__(__printf__, string, first)))
#define __noreturn		__attribute__((__noreturn__))

#define NSEC_PER_MSEC		1000000ULL
#define NSEC_PER_SEC		1000000000ULL

#define EXIT_USAGE		2

/* Messages go to stderr, escaped, for they often quote a name. */
__printf(1, 2) void complain(const char *format, ...);
__printf(1, 2) __noreturn void die(const char *format, ...);
__printf(1, 2) __noreturn void die_usage(const char *format, ...);

/* These die rather than return NULL. */
void *must_have(void *allocation);
void *zalloc(size_t size);
__printf(1, 2) char *format_string(const char *format, ...);

#endif
