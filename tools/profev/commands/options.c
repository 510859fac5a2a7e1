// SPDX-License-Identifier: GPL-2.0
/* What the commands' argument parsing has in common. */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <linux/profev.h>

#include "../lib/util.h"
#include "options.h"

int next_option(int argc, char **argv, const struct option *options, const char *help)
{
	const char *argument = argv[optind ? optind : 1];
	char letters[64] = "+:";
	char *next = letters + strlen(letters);
	int letter;

	for (const struct option *option = options; option->name; option++) {
		*next++ = option->val;
		if (option->has_arg)
			*next++ = ':';
	}

	letter = getopt_long(argc, argv, letters, options, NULL);
	if (letter == ':')
		die_usage("%s: %s needs a value", argv[0], argument);
	if (letter == '?')
		die_usage("%s: unknown option %s", argv[0], argument);
	if (letter == 'h') {
		fputs(help, stdout);
		exit_early(EXIT_SUCCESS);
	}
	return letter;
}

int next_option_or_path(int argc, char **argv, const struct option *options, const char *help,
			const char **path)
{
	for (;;) {
		int letter = optind < argc ? next_option(argc, argv, options, help) : -1;

		if (letter != -1 || (*path && optind == argc))
			return letter;
		if (*path || optind == argc)
			die_usage("%s: name one recording", argv[0]);
		*path = argv[optind++];
	}
}

unsigned long parse_number(const char *what, const char *text, unsigned long min,
			   unsigned long max)
{
	unsigned long value;
	char *end;

	errno = 0;
	value = strtoul(text, &end, 10);
	if (!isdigit((unsigned char)*text) || *end || errno || value < min || value > max)
		die_usage("%s must be a whole number from %lu to %lu, not '%s'",
			  what, min, max, text);
	return value;
}

unsigned long long parse_seconds(const char *what, const char *text, unsigned int max)
{
	char *end;
	double seconds = strtod(text, &end);

	if (*end || !(seconds >= 0.01 && seconds <= max))
		die_usage("%s must be from 0.01 to %u seconds, not '%s'", what, max, text);
	return seconds * NSEC_PER_SEC + 0.5;
}

const char *parse_cgroup(const char *earlier)
{
	if (earlier)
		die_usage("only one cgroup can be followed; name one that is above both");
	return optarg;
}

unsigned long long parse_size(const char *text)
{
	static const char units[] = "KMG";
	const char *unit;
	char *end;
	double size = strtod(text, &end);

	unit = *end && !end[1] && isdigit((unsigned char)*text) ? strchr(units, *end) : NULL;
	if (!unit || size > 1e9)
		return 0;
	return size * (1024ULL << 10 * (unit - units));
}

unsigned int parse_buffer_size(const char *text)
{
	char *unit;
	unsigned long number = strtoul(text, &unit, 10);
	int shift = !strcasecmp(unit, "K") ? 10 : !strcasecmp(unit, "M") ? 20 : 0;

	if ((*unit && !shift) || number > PROFEV_BUFFER_MAX >> shift ||
	    number << shift < PROFEV_BUFFER_MIN || number & (number - 1))
		die_usage("the buffer size must be a power of two from %uK to %uM, not '%s'",
			  PROFEV_BUFFER_MIN >> 10, PROFEV_BUFFER_MAX >> 20, text);
	return number << shift;
}
