// SPDX-License-Identifier: GPL-2.0
/* profev stat: events per second. */
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../lib/util.h"
#include "../sources/session.h"
#include "commands.h"
#include "options.h"

#define LINES_PER_HEADING	22

static const char help[] =
	"Usage: profev stat [OPTION]... [INTERVAL [COUNT]] [-- COMMAND [ARGUMENT]...]\n"
	"Print the whole system's events per second, a line every INTERVAL seconds\n"
	"(default 1), until COUNT lines, the end of COMMAND or Ctrl-C.\n"
	"\n"
	"  -t, --totals        print each interval's counts, not rates\n"
	CGROUP_HELP
	BUFFER_HELP
	"\n"
	"loads and unloads are user images, those inherited by fork aside; kloads and\n"
	"kunloads are the kernel's own code. lost is always a count.\n";

static const struct option options[] = {
	{ "totals", no_argument, NULL, 't' },
	{ "cgroup", required_argument, NULL, 'G' },
	{ "buffer", required_argument, NULL, 'b' },
	{ "help", no_argument, NULL, 'h' },
	{}
};

enum column {
	COL_FORKS, COL_THREADS, COL_EXECS, COL_EXITS,
	COL_LOADS, COL_UNLOADS, COL_KLOADS, COL_KUNLOADS,
	COLUMNS
};

static const char * const headings[COLUMNS] = {
	"forks", "threads", "execs", "exits", "loads", "unloads", "kloads", "kunloads",
};

struct rates {
	struct session session;
	bool totals;
	__u64 interval;
	unsigned long lines, max_lines;
	__u64 origin, line_start, now;
	__u64 counts[COLUMNS], lost;
};

/* Returns COLUMNS for a record that is not counted. */
static enum column column_of(const struct record *record)
{
	if (record_is_replay(record) || record->cause == PROFEV_CAUSE_FORK)
		return COLUMNS;

	switch (record->type) {
	case RECORD_FORK:
		return record->value & CLONE_THREAD ? COL_THREADS : COL_FORKS;
	case RECORD_EXEC:
		return record->cause == PROFEV_CAUSE_EXEC_FAILED ? COLUMNS : COL_EXECS;
	case RECORD_EXIT_TASK:
		return COL_EXITS;
	case RECORD_LOAD_USER:
		return COL_LOADS;
	case RECORD_UNLOAD_USER:
		return COL_UNLOADS;
	case RECORD_LOAD_KERNEL:
	case RECORD_LOAD_TEXT:
		return COL_KLOADS;
	case RECORD_UNLOAD_KERNEL:
	case RECORD_UNLOAD_TEXT:
		return COL_KUNLOADS;
	default:
		return COLUMNS;
	}
}

static bool wants_more(const struct rates *rates)
{
	return (!rates->max_lines || rates->lines < rates->max_lines) && !ferror(stdout);
}

static void print_line(struct rates *rates, __u64 end)
{
	double seconds = (double)(end - rates->line_start) / NSEC_PER_SEC;

	if (rates->lines++ % LINES_PER_HEADING == 0) {
		printf("%8s", "time");
		for (int i = 0; i < COLUMNS; i++)
			printf(" %*s%s", rates->totals ? 10 : 8, headings[i],
			       rates->totals ? "" : "/s");
		printf(" %6s\n", "lost");
	}

	printf("%8.2f", (double)(end - rates->origin) / NSEC_PER_SEC);
	for (int i = 0; i < COLUMNS; i++) {
		if (rates->totals)
			printf(" %10llu", rates->counts[i]);
		else
			printf(" %10.1f", rates->counts[i] / seconds);
	}
	printf(" %6llu\n", rates->lost);
	fflush(stdout);

	memset(rates->counts, 0, sizeof(rates->counts));
	rates->lost = 0;
	rates->line_start = end;
}

/* Intervals are cut by the records' own times, however late we get to read them. */
static void advance(struct rates *rates, __u64 time)
{
	while (wants_more(rates) && time > rates->line_start + rates->interval)
		print_line(rates, rates->line_start + rates->interval);
}

static void take_record(void *context, const struct record *record)
{
	struct rates *rates = context;
	enum column column = column_of(record);

	if (!rates->session.ready)
		return;
	advance(rates, record->time);
	if (record->type == RECORD_LOST)
		rates->lost += record->value;
	else if (column != COLUMNS)
		rates->counts[column]++;
}

static bool caught_up(void *context, __u64 now)
{
	struct rates *rates = context;

	if (!rates->session.ready) {
		rates->origin = now;
		rates->line_start = now;
	}
	rates->now = now;
	advance(rates, now);
	return wants_more(rates);
}

static void parse(struct rates *rates, int argc, char **argv)
{
	int letter, own = 1;

	/* Here the "--" is needed, to tell a command from an interval. */
	while (own < argc && strcmp(argv[own], "--"))
		own++;
	if (own + 1 < argc)
		rates->session.command = argv + own + 1;

	while ((letter = next_option(own, argv, options, help)) != -1) {
		if (letter == 't')
			rates->totals = true;
		else if (letter == 'G')
			rates->session.cgroup = parse_cgroup(rates->session.cgroup);
		else
			rates->session.buffer_size = parse_buffer_size(optarg);
	}
	if (optind < own)
		rates->interval = parse_seconds("the interval", argv[optind++], 86400);
	if (optind < own)
		rates->max_lines = parse_number("the count", argv[optind++], 1, INT_MAX);
	if (optind < own)
		die_usage("stat: unexpected argument '%s'", argv[optind]);
}

int cmd_stat(int argc, char **argv)
{
	struct rates rates = {
		.session = {
			.prompt = true,
			.context = &rates,
			.take_record = take_record,
			.caught_up = caught_up,
		},
		.interval = NSEC_PER_SEC,
	};

	parse(&rates, argc, argv);
	rates.session.everybody = !rates.session.cgroup;
	session_open(&rates.session);
	if (session_run(&rates.session) && wants_more(&rates) && rates.now > rates.line_start)
		print_line(&rates, rates.now);
	return session_close(&rates.session);
}
