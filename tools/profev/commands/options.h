/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_OPTIONS_H
#define PROFEV_OPTIONS_H

#include <getopt.h>

/*
 * As getopt_long(), with the short options taken from @options. It deals with
 * --help and with mistakes itself, and stops at the first operand.
 */
int next_option(int argc, char **argv, const struct option *options, const char *help);

/*
 * For a command whose one operand is a recording, and whose options may follow
 * that: as next_option(), but returns -1 only at the end, having set @path.
 */
int next_option_or_path(int argc, char **argv, const struct option *options, const char *help,
			const char **path);

/* These die on bad input, naming @what. */
unsigned long parse_number(const char *what, const char *text, unsigned long min,
			   unsigned long max);
unsigned int parse_buffer_size(const char *text);

/* Returns optarg. @earlier is what an earlier --cgroup gave, or NULL. */
const char *parse_cgroup(const char *earlier);

/* A number with K, M or G, in bytes; 0 if @text is no such thing. */
unsigned long long parse_size(const char *text);

/* Returns nanoseconds. */
unsigned long long parse_seconds(const char *what, const char *text, unsigned int max);

#define CGROUP_HELP \
	"  -G, --cgroup PATH   only the tasks in that cgroup or below it, until COMMAND\n" \
	"                      ends or the cgroup is removed\n"
#define BUFFER_HELP \
	"  -b, --buffer SIZE   the kernel's buffer, a power of two from 16K to 32M\n" \
	"                      (default 1M); it grows after a loss\n"

#endif
