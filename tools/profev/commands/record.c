// SPDX-License-Identifier: GPL-2.0
/* profev record: samples, and the events that explain them, into a file. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../lib/util.h"
#include "../outputs/losses.h"
#include "../outputs/output.h"
#include "../outputs/writer.h"
#include "../sources/session.h"
#include "commands.h"
#include "options.h"

#define MAX_FREQUENCY	10000
#define USUAL_SNAPSHOT	8192
#define MAX_DURATION	(366 * 86400)

static const char help[] =
	"Usage: profev record -o FILE [OPTION]... [-p PID | -- COMMAND [ARGUMENT]...]\n"
	"Sample COMMAND or PID and their descendants, or the whole system until Ctrl-C,\n"
	"for 'profev report'.\n"
	"\n"
	"  -o, --output FILE   the recording to write (- for standard output)\n"
	FORCE_HELP
	"  -p, --pid PID       sample a running process until it ends\n"
	"  -a, --all           sample the whole system while COMMAND or PID runs\n"
	"  -i, --idle          sample idle CPUs too, and the interrupts that they serve\n"
	"  -g, --stacks        record call stacks too, by frame pointers\n"
	"  -c, --call-graph HOW\n"
	"                      fp: as -g; dwarf[,BYTES]: also keep the top of the stack\n"
	"                      (8192 bytes), for code without frame pointers\n"
	"  -d, --duration SECS stop after so long, and send SIGTERM to COMMAND\n"
	"  -F, --frequency HZ  samples per second on each CPU (default 997; Linux 2.6\n"
	"                      always samples on its timer tick)\n"
	BUFFER_HELP;

static const struct option options[] = {
	{ "output", required_argument, NULL, 'o' },
	{ "force", no_argument, NULL, 'f' },
	{ "pid", required_argument, NULL, 'p' },
	{ "all", no_argument, NULL, 'a' },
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
	struct output output;
	__u64 samples, records_lost, samples_lost[SAMPLE_LOSSES];
	struct writer writer;
};

static void take_record(void *context, const struct record *record)
{
	struct recorder *recorder = context;

	if (record->type == RECORD_SAMPLE)
		recorder->samples++;
	else if (record->type == RECORD_LOST)
		recorder->records_lost += record->value;
	else if (record->type == RECORD_SAMPLES_LOST)
		recorder->samples_lost[record->cause] += record->value;
	writer_add(&recorder->writer, record);
}

static void confirm_output(struct recorder *recorder)
{
	if (!recorder->writer.error)
		recorder->writer.error = output_confirm(&recorder->output);
}

static bool flush(void *context, __u64 now)
{
	struct recorder *recorder = context;

	(void)now;
	if (recorder->session.ready)
		confirm_output(recorder);
	return !writer_flush(&recorder->writer);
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

static void parse(struct recorder *recorder, int argc, char **argv)
{
	struct session *session = &recorder->session;
	int letter;

	while ((letter = next_option(argc, argv, options, help)) != -1) {
		switch (letter) {
		case 'o':
			recorder->output.path = optarg;
			break;
		case 'f':
			recorder->output.force = true;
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
	if (!recorder->output.path)
		die_usage("record: name the file to write with -o FILE");
	if (session->command && session->pid)
		die_usage("record: a command cannot go with --pid");
	if (session->idle && !session->everybody && (session->command || session->pid))
		die_usage("record: --idle is for the whole system; add --all");
	session->spare_stdout = output_is_stdout(&recorder->output);
	if (session->spare_stdout && isatty(STDOUT_FILENO))
		die_usage("record: standard output is a terminal, and a recording is not text");
}

static bool finish(struct recorder *recorder)
{
	const char *path = recorder->session.spare_stdout ? "standard output" :
			   recorder->output.path;
	int error;

	confirm_output(recorder);
	error = writer_end(&recorder->writer);
	if (close(recorder->writer.fd) && !error)
		error = errno;
	if (error)
		complain("%s: %s; recording has stopped, and what was written can be read",
			 path, strerror(error));
	else
		complain("wrote %llu samples to %s; %llu samples and %llu records lost",
			 recorder->samples, path, total_samples_lost(recorder->samples_lost),
			 recorder->records_lost);
	explain_samples_lost(recorder->samples_lost);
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
	recorder.output.tentative = true;
	parse(&recorder, argc, argv);

	session_open(session);
	writer_begin(&recorder.writer, output_open(&recorder.output));
	if (session_run(session))
		good = finish(&recorder);
	else
		output_abandon(&recorder.output);

	status = session_close(session);
	return good ? status : EXIT_FAILURE;
}
