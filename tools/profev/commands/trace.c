// SPDX-License-Identifier: GPL-2.0
/* profev trace: one line for each event. */
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "../lib/util.h"
#include "../model/model.h"
#include "../outputs/output.h"
#include "../outputs/print.h"
#include "../sources/recording.h"
#include "../sources/session.h"
#include "commands.h"
#include "options.h"

static const char help[] =
	"Usage: profev trace [OPTION]... [-p PID | -- COMMAND [ARGUMENT]...]\n"
	"Print the events of COMMAND or PID and their descendants, or of the whole\n"
	"system until Ctrl-C.\n"
	"\n"
	"  -p, --pid PID       follow a running process until it ends\n"
	CGROUP_HELP
	"  -j, --json          print JSON Lines\n"
	"  -r, --replay        start with the tasks and images that exist already\n"
	"  -i, --input FILE    read a recording, not the running kernel\n"
	"  -o, --output FILE   write to FILE, apart from COMMAND's own output\n"
	FORCE_HELP
	BUFFER_HELP;

static const struct option options[] = {
	{ "pid", required_argument, NULL, 'p' },
	{ "cgroup", required_argument, NULL, 'G' },
	{ "json", no_argument, NULL, 'j' },
	{ "replay", no_argument, NULL, 'r' },
	{ "input", required_argument, NULL, 'i' },
	{ "output", required_argument, NULL, 'o' },
	{ "force", no_argument, NULL, 'f' },
	{ "buffer", required_argument, NULL, 'b' },
	{ "help", no_argument, NULL, 'h' },
	{}
};

struct trace {
	struct session session;
	struct model model;
	const char *input;
	struct output output;
	FILE *out;
	int error;
	bool json, show_replay, between_replays, has_heading, saw_family;
};

/* What is only there to keep the model right, and is no event. */
#define UNSHOWN	(RECORD_BIT(RECORD_SAMPLE) | RECORD_BIT(RECORD_SAMPLES_LOST) | \
		 RECORD_BIT(RECORD_ORIGIN) | RECORD_BIT(RECORD_FILE) | \
		 RECORD_BIT(RECORD_COPY_SPACE) | RECORD_BIT(RECORD_JIT_NAME) | \
		 RECORD_BIT(RECORD_CGROUP))

static bool is_wanted(const struct trace *trace, const struct record *record)
{
	/* Between two replays, that cause is for a move into a cgroup or out of it. */
	if (record_is(record, UNSHOWN) ||
	    (record_is_replay(record) && !trace->show_replay && !trace->between_replays))
		return false;
	if (record->type == RECORD_UNLOAD_USER && record->cause == PROFEV_CAUSE_FORK)
		return false;

	/* These concern every process. */
	if (record->type >= RECORD_LOST || record_is(record, RECORDS_OF_KERNEL_CODE))
		return true;
	return trace->session.everybody || family_has(&trace->session.family, record->pid);
}

static void show(struct trace *trace, const struct record *record, const struct record *file)
{
	if (trace->json) {
		print_json(trace->out, record, file);
		return;
	}
	if (!trace->has_heading)
		print_heading(trace->out);
	trace->has_heading = true;
	print_text(trace->out, record, file);
}

/* The kernel says only that the child's code is its parent's. We say what that is. */
static void show_inherited(struct trace *trace, const struct record *fork)
{
	const struct space *space = model_space(&trace->model, fork->space);
	const struct image *image = NULL;

	if (!space || !space->copied || record_is_replay(fork) || fork->value & CLONE_VM)
		return;
	while ((image = images_next(&space->images, image ? image->end : 0))) {
		struct record file = file_describe(image->file);
		struct record load = {
			.time = fork->time,
			.type = RECORD_LOAD_USER,
			.cause = PROFEV_CAUSE_FORK,
			.pid = fork->pid,
			.tid = fork->tid,
			.space = fork->space,
			.start = image->start,
			.end = image->end,
			.offset = image->file->kind == FILE_MAPPED ? image->offset : 0,
			.name = image->file->kind == FILE_SPECIAL ? file.name : NULL,
		};

		show(trace, &load, image->file->kind == FILE_MAPPED ? &file : NULL);
	}
}

static void take_record(void *context, const struct record *record)
{
	struct trace *trace = context;
	bool wanted;

	/* The replay after a loss is the only account of what went missing. */
	if (record->type == RECORD_LOST)
		trace->show_replay = true;
	model_update(&trace->model, record);
	trace->between_replays &= !record_is(record, RECORDS_OF_REPLAY);
	wanted = is_wanted(trace, record);
	trace->between_replays |= record->type == RECORD_REPLAY_END;
	if (!wanted)
		return;
	show(trace, record, model_file_record(&trace->model, record->file));
	if (record->type == RECORD_FORK)
		show_inherited(trace, record);
}

/* As when it is live, the trace of a process ends with it. */
static void take_recorded(void *context, const struct record *record)
{
	struct trace *trace = context;

	if (trace->session.family.root_ended)
		return;
	if (!trace->session.everybody)
		family_update(&trace->session.family, record);
	trace->saw_family |= family_has(&trace->session.family, record->pid);
	take_record(trace, record);
}

static bool flush(void *context, __u64 now)
{
	struct trace *trace = context;

	(void)now;
	if (!trace->error && trace->session.ready)
		trace->error = output_confirm(&trace->output);
	if (!trace->error && (fflush(trace->out) || ferror(trace->out)))
		trace->error = errno;
	return !trace->error;
}

static void parse(struct trace *trace, int argc, char **argv)
{
	struct session *session = &trace->session;
	int letter;

	while ((letter = next_option(argc, argv, options, help)) != -1) {
		switch (letter) {
		case 'p':
			session->pid = parse_number("the process id", optarg, 1, PID_LIMIT - 1);
			break;
		case 'G':
			session->cgroup = parse_cgroup(session->cgroup);
			break;
		case 'j':
			trace->json = true;
			break;
		case 'r':
			trace->show_replay = true;
			break;
		case 'i':
			trace->input = optarg;
			break;
		case 'o':
			trace->output.path = optarg;
			break;
		case 'f':
			trace->output.force = true;
			break;
		case 'b':
			session->buffer_size = parse_buffer_size(optarg);
			break;
		}
	}
	if (optind < argc)
		session->command = argv + optind;
	if (session->command && (session->pid || trace->input))
		die_usage("trace: a command cannot go with --pid or --input");
	if (session->cgroup && (session->pid || trace->input))
		die_usage("trace: --cgroup cannot go with --pid or --input");
	if (trace->input && trace->output.path)
		die_usage("trace: --output is for live events; with --input, redirect instead");
}

static int trace_file(struct trace *trace)
{
	struct session *session = &trace->session;
	bool good;

	session->everybody = !session->pid;
	family_start(&session->family, session->pid);
	good = recording_read(trace->input, take_recorded, trace);
	if (good && session->pid && session->family.root != (__u32)session->pid)
		complain("%d is a thread; that was all of its process, %u", session->pid,
			 session->family.root);
	if (good && session->pid && !trace->saw_family)
		pr_warning("the recording has no event of process %d", session->pid);
	family_free(&session->family);
	return good ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int trace_live(struct trace *trace)
{
	const char *path = trace->output.path;
	int status;

	if (path && output_is_stdout(&trace->output))
		path = NULL;
	session_open(&trace->session);
	if (path)
		trace->out = must_have(fdopen(output_open(&trace->output), "w"));
	if (!session_run(&trace->session))
		output_abandon(&trace->output);
	else if (!trace->error)
		trace->error = output_confirm(&trace->output);
	if (path && fclose(trace->out) && !trace->error)
		trace->error = errno;
	if (trace->error)
		complain("%s: %s", path ? path : "standard output", strerror(trace->error));

	status = session_close(&trace->session);
	return trace->error ? EXIT_FAILURE : status;
}

int cmd_trace(int argc, char **argv)
{
	struct trace trace = {
		.session = {
			.wants_map = true,
			.prompt = true,
			.context = &trace,
			.take_record = take_record,
			.caught_up = flush,
		},
		.output.tentative = true,
		.out = stdout,
	};
	int status;

	parse(&trace, argc, argv);
	status = trace.input ? trace_file(&trace) : trace_live(&trace);
	model_free(&trace.model);
	return status;
}
