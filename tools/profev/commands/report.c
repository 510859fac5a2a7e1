// SPDX-License-Identifier: GPL-2.0
/* profev report: one pass over a recording. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "../lib/util.h"
#include "../model/model.h"
#include "../outputs/losses.h"
#include "../outputs/profile.h"
#include "../sources/recording.h"
#include "commands.h"
#include "options.h"

static const char help[] =
	"Usage: profev report [OPTION]... FILE\n"
	"Count the samples in FILE (- for standard input) by task name and image.\n"
	"\n"
	"  -p, --pids          keep processes of the same name apart\n"
	"  -t, --threads       keep threads apart too\n"
	"  -G, --cgroups       keep cgroups apart, if the whole system or one was recorded\n"
	"  -s, --samples       list each sample instead, with tabs between time, pid,\n"
	"                      tid, address, process, image and offset in the image\n"
	"  -j, --json          print one JSON object or, with --samples, JSON Lines\n";

static const struct option options[] = {
	{ "pids", no_argument, NULL, 'p' },
	{ "threads", no_argument, NULL, 't' },
	{ "cgroups", no_argument, NULL, 'G' },
	{ "samples", no_argument, NULL, 's' },
	{ "json", no_argument, NULL, 'j' },
	{ "help", no_argument, NULL, 'h' },
	{}
};

struct report {
	bool list_samples;
	struct model model;
	struct profile profile;
};

static void take_record(void *context, const struct record *record)
{
	struct report *report = context;

	if (record->type == RECORD_ORIGIN && report->profile.with_cgroups &&
	    !(record->origin->flags & ORIGIN_CGROUPS))
		die("--cgroups: this recording has none; %s",
		    "it takes one of the whole system, from a kernel with CONFIG_CGROUP_PERF");
	if (record->type == RECORD_CGROUP)
		profile_name_cgroup(&report->profile, record);
	else if (record->type != RECORD_SAMPLE)
		model_update(&report->model, record);
	else if (report->list_samples)
		profile_list(&report->profile, record);
	else
		profile_count(&report->profile, record);
}

/* Returns the recording's path. */
static const char *parse(struct report *report, int argc, char **argv)
{
	struct profile *profile = &report->profile;
	const char *path = NULL;
	int letter;

	while ((letter = next_option_or_path(argc, argv, options, help, &path)) != -1) {
		profile->with_pids |= letter == 'p' || letter == 't';
		profile->with_tids |= letter == 't';
		profile->with_cgroups |= letter == 'G';
		profile->json |= letter == 'j';
		report->list_samples |= letter == 's';
	}
	return path;
}

/* All but the result goes to standard error, so that scripts see the table alone. */
static void finish(struct report *report, const char *path)
{
	const struct model *model = &report->model;

	if (!report->list_samples)
		profile_print(&report->profile);
	else
		warn_of_losses(model);
	if (fflush(stdout))
		die("standard output: %s", strerror(errno));
	explain_samples_lost(model->samples_lost);

	if (report->profile.samples && !report->profile.json)
		complain("for functions: %s %s && perf report",
			 "profev export --format perf -o perf.data",
			 strcmp(path, "-") ? path : "FILE");
}

int cmd_report(int argc, char **argv)
{
	struct report report = { .profile = { .model = &report.model, .out = stdout } };
	const char *path = parse(&report, argc, argv);
	enum recording_state state = recording_read(path, take_record, &report);
	bool good = state != RECORDING_BAD;

	report.profile.truncated = state == RECORDING_TRUNCATED;
	if (good)
		finish(&report, path);
	profile_free(&report.profile);
	model_free(&report.model);
	return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
