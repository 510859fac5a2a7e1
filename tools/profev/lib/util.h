/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_UTIL_H
#define PROFEV_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdnoreturn.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#define formats_like_printf __attribute__((__nonnull__(1), \
					   __format__(__printf__, 1, 2)))

#define NSEC_PER_MSEC		1000000ULL
#define NSEC_PER_SEC		1000000000ULL

#define EXIT_USAGE		2

/* Whose help die_usage() points to; NULL: profev's own. */
extern const char *command_name;

/* Messages go to stderr, escaped, for they often quote a name. */
formats_like_printf void complain(const char *format, ...);
formats_like_printf void pr_warning(const char *format, ...);
noreturn void exit_early(int status);
formats_like_printf noreturn void die(const char *format, ...);
formats_like_printf noreturn void die_usage(const char *format, ...);

/* These die rather than return NULL. */
void *must_have(void *allocation);
void *zalloc(size_t size);
formats_like_printf char *format_string(const char *format, ...);

/* Copies what fits in @size bytes, with its end, and returns @to. */
char *copy_text(char *to, const char *from, size_t size);

/* What follows the last slash. */
const char *last_name(const char *path);

static inline const char *or_empty(const char *text)
{
	return text ? text : "";
}

#endif
