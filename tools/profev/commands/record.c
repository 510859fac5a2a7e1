// SPDX-License-Identifier: GPL-2.0
/* profev record: samples, and the events that explain them, into a file. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../lib/util.h"
#include "../outputs/archive.h"
#include "../outputs/losses.h"
#include "../sources/session.h"
#include "../sources/signals.h"
#include "commands.h"
#include "options.h"

#define MAX_FREQUENCY	10000
#define USUAL_SNAPSHOT	8192
#define MAX_DURATION	(366 * 86400)
#define FILES_LIMIT	(1ULL << 30)

static const char help[] =
	"Usage: profev record -o FILE [OPTION]... [-p PID | -- COMMAND [ARGUMENT]...]\n"
	"Sample COMMAND or PID and their descendants, or the whole system until Ctrl-C,\n"
	"for 'profev report'.\n"
	"\n"
	"  -o, --output FILE   the recording to write (- for standard output)\n"
	FORCE_HELP
	"  -p, --pid PID       sample a running process until it ends\n"
	"  -a, --all           sample the whole system while COMMAND or PID runs\n"
	CGROUP_HELP
	"  -i, --idle          also keep the samples of CPUs that are only waiting\n"
	"  -g, --stacks        record call stacks too, by frame pointers\n"
	"  -c, --call-graph HOW\n"
	"                      fp: as -g; dwarf[,BYTES]: also keep the top of the stack\n"
	"                      (8192 bytes), for code without frame pointers\n"
	"  -k, --keep-files    copy the sampled programs and libraries to FILE.files\n"
	"  -L, --files-limit SIZE\n"
	"                      the most that those copies may take (default 1G)\n"
	"  -r, --rotate LIMIT  write a row of files, FILE.DATE-NUMBER; start the next after\n"
	"                      a size (100M), a time (30s, 5m, 1h, 1d), or only on 'signal'.\n"
	"                      Under any limit, SIGUSR2 starts it at once\n"
	"  -K, --keep N        delete all but the last N finished files of the row\n"
	"  -d, --duration SECS stop after so long, and send SIGTERM to COMMAND\n"
	"  -F, --frequency HZ  samples per second on each CPU (default 997; Linux 2.6\n"
	"                      always samples on its timer tick)\n"
	BUFFER_HELP;

static const struct option options[] = {
	{ "output", required_argument, NULL, 'o' },
	{ "force", no_argument, NULL, 'f' },
	{ "pid", required_argument, NULL, 'p' },
	{ "all", no_argument, NULL, 'a' },
	{ "cgroup", required_argument, NULL, 'G' },
	{ "keep-files", no_argument, NULL, 'k' },
	{ "files-limit", required_argument, NULL, 'L' },
	{ "rotate", required_argument, NULL, 'r' },
	{ "keep", required_argument, NULL, 'K' },
	{ "idle", no_argument, NULL, 'i' },
	{ "call-graph", required_argument, NULL, 'c' },
	{ "stacks", no_argument, NULL, 'g' },
	{ "duration", required_argument, NULL, 'd' },
	{ "frequency", required_argument, NULL, 'F' },
	{ "buffer", required_argument, NULL, 'b' },
	{ "help", no_argument, NULL, 'h' },
	{}
};

struct recorder {
	struct session session;
	__u64 samples, records_lost, samples_lost[SAMPLE_LOSSES];
	struct archive archive;
};

static void count(struct recorder *recorder, const struct record *record)
{
	if (record->type == RECORD_SAMPLE)
		recorder->samples++;
	else if (record->type == RECORD_LOST)
		recorder->records_lost += record->value;
	else if (record->type == RECORD_SAMPLES_LOST)
		recorder->samples_lost[record->cause] += record->value;
}

static void take_record(void *context, const struct record *record)
{
	struct recorder *recorder = context;

	/* Events, which are the most, all have lower numbers. */
	if (record->type >= RECORD_SAMPLE)
		count(recorder, record);
	archive_add(&recorder->archive, record);
}

static bool flush(void *context, __u64 now)
{
	struct recorder *recorder = context;
	struct session *session = &recorder->session;
	struct archive *archive = &recorder->archive;
	struct record origin;

	if ((session->ready && archive_begin(archive, now)) || archive_flush(archive, now))
		return false;
	if (archive->rotates && session->ready && !session->is_last_batch &&
	    (signal_take_rotation() ||
	     rotation_is_due(&archive->rotation, archive->writer.fd, now))) {
		origin = session_turn_page(session);
		if (archive_rotate(archive, &origin))
			return false;
	}
	session->wake_at = archive_wake_time(archive, now);
	return true;
}

static void parse_rotation(struct rotation *rotation, const char *limit)
{
	static const char units[] = "smhd";
	static const unsigned int seconds[] = { 1, 60, 3600, 86400 };
	char *end;
	double time = strtod(limit, &end);
	const char *unit = *end && !end[1] ? strchr(units, *end) : NULL;

	time *= unit ? seconds[unit - units] : 0;
	if (time >= 0.01 && time <= MAX_DURATION)
		rotation->interval = time * NSEC_PER_SEC;
	else if (parse_size(limit))
		rotation->size = parse_size(limit);
	else if (strcmp(limit, "signal"))
		die_usage("record: --rotate takes a size (100M), a time (5m) or signal, not '%s'",
			  limit);
}

/* Returns the size of a snapshot, or 0. The kernel copies whole words. */
static unsigned int parse_call_graph(const char *how)
{
	if (!strcmp(how, "fp"))
		return 0;
	if (!strcmp(how, "dwarf"))
		return USUAL_SNAPSHOT;
	if (strncmp(how, "dwarf,", 6))
		die_usage("record: the call graph must be fp, dwarf or dwarf,BYTES, not '%s'", how);
	return (parse_number("the size of the stack", how + 6, 8, SNAPSHOT_SIZE_MAX) + 7) & ~7;
}

/* Returns false if @letter is none of the archive's. */
static bool take_archive_option(struct archive *archive, int letter)
{
	switch (letter) {
	case 'o':
		archive->output.path = optarg;
		break;
	case 'f':
		archive->output.force = true;
		break;
	case 'k':
		archive->keeps_files = true;
		break;
	case 'L':
		archive->keeper.limit = parse_size(optarg);
		if (!archive->keeper.limit)
			die_usage("record: --files-limit takes a size such as 500M, not '%s'",
				  optarg);
		break;
	case 'r':
		archive->rotates = true;
		parse_rotation(&archive->rotation, optarg);
		break;
	case 'K':
		archive->rotation.keep = parse_number("the number of files to keep", optarg, 1,
						      INT_MAX);
		break;
	default:
		return false;
	}
	return true;
}

static void check_options(const struct session *session, const struct archive *archive)
{
	if (!archive->output.path)
		die_usage("record: name the file to write with -o FILE");
	if (session->command && session->pid)
		die_usage("record: a command cannot go with --pid");
	if (session->cgroup && (session->pid || session->everybody || session->idle))
		die_usage("record: --cgroup cannot go with --pid, --all or --idle");
	if (session->idle && !session->everybody && (session->command || session->pid))
		die_usage("record: --idle is for the whole system; add --all");
	if (archive->rotation.keep && !archive->rotates)
		die_usage("record: --keep is for --rotate; to keep programs, give --keep-files");
	if (archive->rotates && !*last_name(archive->output.path))
		die_usage("record: with --rotate, -o is how each file's name begins, not a folder");
	if (archive->keeper.limit && !archive->keeps_files)
		die_usage("record: --files-limit is for --keep-files");
	if (!output_is_stdout(&archive->output))
		return;
	if (archive->rotates || archive->keeps_files)
		die_usage("record: --rotate and --keep-files need a file, not standard output");
	if (isatty(STDOUT_FILENO))
		die_usage("record: standard output is a terminal, and a recording is not text");
}

static void parse(struct recorder *recorder, int argc, char **argv)
{
	struct session *session = &recorder->session;
	struct archive *archive = &recorder->archive;
	int letter;

	while ((letter = next_option(argc, argv, options, help)) != -1) {
		if (take_archive_option(archive, letter))
			continue;
		switch (letter) {
		case 'G':
			session->cgroup = parse_cgroup(session->cgroup);
			break;
		case 'p':
			session->pid = parse_number("the process id", optarg, 1, PID_LIMIT - 1);
			break;
		case 'a':
			session->everybody = true;
			break;
		case 'i':
			session->idle = true;
			break;
		case 'c':
			session->snapshot_size = parse_call_graph(optarg);
			session->stacks = true;
			break;
		case 'g':
			session->stacks = true;
			break;
		case 'd':
			session->duration = parse_seconds("the duration", optarg, MAX_DURATION);
			break;
		case 'F':
			session->frequency = parse_number("the frequency", optarg, 1,
							  MAX_FREQUENCY);
			break;
		case 'b':
			session->buffer_size = parse_buffer_size(optarg);
			break;
		}
	}
	if (optind < argc)
		session->command = argv + optind;
	check_options(session, archive);
	session->spare_stdout = output_is_stdout(&archive->output);
	session->keep_files = archive->keeps_files;
	if (!archive->keeper.limit)
		archive->keeper.limit = FILES_LIMIT;
}

static char *describe_output(const struct recorder *recorder)
{
	const struct archive *archive = &recorder->archive;
	const struct rotation *row = &archive->rotation;

	if (archive->failed)
		return must_have(strdup(archive->failed));
	if (archive->writer.error || row->begun < 2)
		return must_have(strdup(recorder->session.spare_stdout ? "standard output" :
									 archive->output.path));
	return format_string("%lu files %s.*, of which %lu are left", row->begun, row->stem,
			     row->begun - row->deleted);
}

static bool finish(struct recorder *recorder)
{
	struct archive *archive = &recorder->archive;
	char *where;
	int error;

	archive_begin(archive, recorder->session.now);
	error = archive_finish(archive);
	where = describe_output(recorder);
	if (error)
		complain("%s: %s; recording has stopped, and what was written can be read",
			 where, strerror(error));
	else
		complain("wrote %llu samples to %s; %llu samples and %llu records lost",
			 recorder->samples, where, total_samples_lost(recorder->samples_lost),
			 recorder->records_lost);
	explain_samples_lost(recorder->samples_lost);
	if (recorder->session.cgroup && recorder->session.command && !recorder->samples)
		complain("nothing ran in that cgroup; the command is not put into it");
	if (archive->keeps_files && !error)
		keeper_sum_up(&archive->keeper);
	free(where);
	return !error;
}

int cmd_record(int argc, char **argv)
{
	static struct recorder recorder;	/* of its buffers, only what is used gets memory */
	struct session *session = &recorder.session;
	bool good = true;
	int status;

	session->sample = true;
	session->wants_map = true;
	session->context = &recorder;
	session->take_record = take_record;
	session->caught_up = flush;
	recorder.archive.output.tentative = true;
	recorder.archive.keeper.device = &session->device;
	parse(&recorder, argc, argv);

	if (recorder.archive.rotates)
		signals_catch_rotation();
	session_open(session);
	archive_open(&recorder.archive);
	if (session_run(session))
		good = finish(&recorder);
	else
		output_abandon(&recorder.archive.output);

	archive_free(&recorder.archive);
	status = session_close(session);
	return good ? status : EXIT_FAILURE;
}
