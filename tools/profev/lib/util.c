// SPDX-License-Identifier: GPL-2.0
/* Messages and allocation. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "escape.h"
#include "util.h"

const char *command_name;

static void vcomplain(const char *prefix, const char *format, va_list args)
{
	/* Not allocated, as the complaint may be that memory has run out. */
	static char message[8192];

	vsnprintf(message, sizeof(message), format, args);
	fflush(stdout);
	fprintf(stderr, "profev: %s", prefix);
	escape_text(stderr, message);
	fputc('\n', stderr);
}

void complain(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vcomplain("", format, args);
	va_end(args);
}

void pr_warning(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vcomplain("warning: ", format, args);
	va_end(args);
}

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

static int leaving_early;

/* What the callers of exit_early() still hold is no leak. */
int __lsan_is_turned_off(void)
{
	return leaving_early;
}
#endif

void exit_early(int status)
{
#ifdef __SANITIZE_ADDRESS__
	leaving_early = 1;
#endif
	exit(status);
}

void die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vcomplain("", format, args);
	va_end(args);
	exit_early(EXIT_FAILURE);
}

void die_usage(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vcomplain("", format, args);
	va_end(args);
	fprintf(stderr, "Try 'profev %s%s--help'.\n", or_empty(command_name),
		command_name ? " " : "");
	exit_early(EXIT_USAGE);
}

void *must_have(void *allocation)
{
	if (!allocation)
		die("out of memory");
	return allocation;
}

void *zalloc(size_t size)
{
	return must_have(calloc(1, size));
}

char *format_string(const char *format, ...)
{
	va_list args;
	char *string;

	va_start(args, format);
	if (vasprintf(&string, format, args) < 0)
		string = NULL;
	va_end(args);
	return must_have(string);
}

char *copy_text(char *to, const char *from, size_t size)
{
	size_t length = strnlen(from, size - 1);

	to[length] = '\0';
	return memcpy(to, from, length);
}

const char *last_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}
