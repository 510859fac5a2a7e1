// SPDX-License-Identifier: GPL-2.0
/* profev export: a recording in a format that other tools read. */
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../lib/util.h"
#include "../outputs/export.h"
#include "../outputs/kept-files.h"
#include "../outputs/losses.h"
#include "commands.h"
#include "options.h"

static const char help[] =
	"Usage: profev export [OPTION]... -o FILE RECORDING\n"
	"Convert RECORDING (- for standard input) for tools that have symbols and views.\n"
	"\n"
	"  -t, --format TYPE   perf: a perf.data, for perf, hotspot and samply (default)\n"
	"                      trace: JSON, for Perfetto and the Firefox Profiler\n"
	"  -o, --output FILE   the file to write; - for standard output\n"
	FORCE_HELP
	"  -s, --search PATH   where recorded files are now: a root, a folder, a kernel's\n"
	"                      build folder or one file; may be repeated\n";

static const struct option options[] = {
	{ "format", required_argument, NULL, 't' },
	{ "output", required_argument, NULL, 'o' },
	{ "force", no_argument, NULL, 'f' },
	{ "search", required_argument, NULL, 's' },
	{ "help", no_argument, NULL, 'h' },
	{}
};

struct request {
	bool (*write)(struct export *export);
	struct output output;
	const char *recording;
	const char **search;
	size_t search_count;
};

static void take_option(struct request *request, int letter)
{
	struct stat status;

	switch (letter) {
	case 't':
		if (!strcmp(optarg, "perf"))
			request->write = export_perf_data;
		else if (!strcmp(optarg, "trace"))
			request->write = export_timeline;
		else
			die_usage("export: the format must be perf or trace, not '%s'", optarg);
		break;
	case 'o':
		request->output.path = optarg;
		break;
	case 'f':
		request->output.force = true;
		break;
	case 's':
		if (stat(optarg, &status))
			die("%s: %s", optarg, strerror(errno));
		request->search[request->search_count++] = optarg;
		break;
	}
}

/* Returns when it was last written, or 0. Not even --force may overwrite it. */
static __u64 examine_recording(const struct request *request)
{
	const char *path = request->recording;
	struct stat in, out;

	if ((strcmp(path, "-") ? stat(path, &in) : fstat(STDIN_FILENO, &in)) ||
	    !S_ISREG(in.st_mode))
		return 0;
	if (!stat(request->output.path, &out) && in.st_dev == out.st_dev && in.st_ino == out.st_ino)
		die("%s is the recording itself; name another file", request->output.path);
	return in.st_mtime;
}

int cmd_export(int argc, char **argv)
{
	static struct export export;
	struct request request = { .search = zalloc(argc * sizeof(*request.search)) };
	char *kept = NULL;
	bool good;
	int letter;

	while ((letter = next_option_or_path(argc, argv, options, help, &request.recording)) != -1)
		take_option(&request, letter);
	if (!request.output.path)
		die_usage("export: name the file to write with -o FILE");
	if (!request.write) {
		request.write = export_perf_data;
		if (!fnmatch("*.json", request.output.path, 0))
			pr_warning("writing a perf.data; for JSON, give --format trace");
	}

	export.recorded = examine_recording(&request);
	export.recording = request.recording;
	export.search = request.search;
	if (strcmp(request.recording, "-"))
		kept = kept_folder(request.recording);
	export.kept = kept;
	draft_begin(&export.draft, &request.output);
	good = request.write(&export);
	if (good) {
		warn_of_losses(&export.model);
		explain_samples_lost(export.model.samples_lost);
	}

	model_free(&export.model);
	free(request.search);
	free(kept);
	return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
