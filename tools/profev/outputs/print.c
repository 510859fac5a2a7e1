// SPDX-License-Identifier: GPL-2.0
/* A record as a line of text or of JSON. */
#include <sched.h>
#include <stdlib.h>

#include "../lib/escape.h"
#include "../lib/util.h"
#include "../model/files.h"
#include "json.h"
#include "print.h"

static const char *type_name(const struct record *record)
{
	static const char * const names[] = {
		[RECORD_EXIT_TASK]	= "exit",
		[RECORD_EXIT_SPACE]	= "exit-space",
		[RECORD_FORK]		= "fork",
		[RECORD_EXEC]		= "exec",
		[RECORD_LOAD_KERNEL]	= "load-kernel",
		[RECORD_LOAD_USER]	= "load",
		[RECORD_UNLOAD_KERNEL]	= "unload-kernel",
		[RECORD_UNLOAD_USER]	= "unload",
		[RECORD_RENAME]		= "rename",
		[RECORD_LOAD_TEXT]	= "load-text",
		[RECORD_UNLOAD_TEXT]	= "unload-text",
		[RECORD_LOST]		= "lost",
		[RECORD_REPLAY_BEGIN]	= "replay-begin",
		[RECORD_REPLAY_END]	= "replay-end",
		[RECORD_REPLAY_STALLED]	= "replay-stall",
	};

	if (record->type < ARRAY_SIZE(names) && names[record->type])
		return names[record->type];
	return "unknown";
}

static const char *cause_name(const struct record *record)
{
	static const char * const names[] = {
		[PROFEV_CAUSE_NONE]		= "-",
		[PROFEV_CAUSE_MODULE_LOAD]	= "insmod",
		[PROFEV_CAUSE_MMAP]		= "mmap",
		[PROFEV_CAUSE_MPROTECT]		= "mprotect",
		[PROFEV_CAUSE_MREMAP]		= "mremap",
		[PROFEV_CAUSE_BRK]		= "brk",
		[PROFEV_CAUSE_STACK]		= "stack",
		[PROFEV_CAUSE_SPECIAL]		= "special",
		[PROFEV_CAUSE_FORK]		= "fork",
		[PROFEV_CAUSE_UNMAP]		= "unmap",
		[PROFEV_CAUSE_INIT_DONE]	= "init-done",
		[PROFEV_CAUSE_MODULE_FAILED]	= "failed",
		[PROFEV_CAUSE_MODULE_UNLOAD]	= "rmmod",
		[PROFEV_CAUSE_REPLAY]		= "replay",
		[PROFEV_CAUSE_EXEC_FAILED]	= "failed",
		[PROFEV_CAUSE_BPF]		= "bpf",
		[PROFEV_CAUSE_KPROBE]		= "kprobe",
		[PROFEV_CAUSE_FTRACE]		= "ftrace",
	};

	return record->cause < ARRAY_SIZE(names) ? names[record->cause] : "unknown";
}

void print_heading(FILE *out)
{
	fprintf(out, "%12s %7s %7s %-13s %-9s %s\n",
		"TIME", "PID", "TID", "EVENT", "CAUSE", "DETAIL");
}

static void print_name(FILE *out, const char *name)
{
	fputc(' ', out);
	escape_text(out, or_empty(name));
}

static void print_label(FILE *out, const struct record *record)
{
	char *label = file_label(record, false);

	print_name(out, label);
	free(label);
}

static void print_image(FILE *out, const struct record *record, const struct record *file)
{
	fprintf(out, " %08llx-%08llx", record->start, record->end);
	if (file || record->name)
		print_label(out, file ? file : record);
	else if (record->type == RECORD_LOAD_USER)
		fputs(record->file ? " [unknown file]" : " [anon]", out);
	if (record->type == RECORD_LOAD_USER && record->offset)
		fprintf(out, " +0x%llx", record->offset);
}

void print_text(FILE *out, const struct record *record, const struct record *file)
{
	fprintf(out, "%5llu.%06llu %7u %7u %-13s ", record->time / NSEC_PER_SEC,
		record->time % NSEC_PER_SEC / 1000, record->pid, record->tid, type_name(record));
	if (record->type == RECORD_EXIT_TASK || record_is(record, RECORDS_OF_REPLAY)) {
		fprintf(out, "%s\n", record->cause ? cause_name(record) : "-");
		return;
	}

	fprintf(out, "%-9s", cause_name(record));
	if (record_is(record, RECORDS_OF_CODE)) {
		print_image(out, record, file);
	} else if (record->type == RECORD_FORK) {
		print_name(out, record->name);
		fprintf(out, ", %s of %u", record->value & CLONE_THREAD ? "thread" : "child",
			record->from_pid);
	} else if (record->type == RECORD_EXEC) {
		if (file)
			print_label(out, file);
		if (record->from_tid != record->tid)
			fprintf(out, ", was thread %u", record->from_tid);
	} else if (record->type == RECORD_RENAME) {
		print_name(out, record->name);
	} else if (record->type == RECORD_EXIT_SPACE) {
		fprintf(out, " address space %llx", record->space);
	} else if (record->type == RECORD_LOST) {
		fprintf(out, " %llu records", record->value);
	} else {
		fprintf(out, " type %llu", record->value);
	}
	fputc('\n', out);
}

void print_json(FILE *out, const struct record *record, const struct record *file)
{
	fprintf(out, "{\"time\":%llu,\"event\":\"%s\",\"pid\":%u,\"tid\":%u",
		record->time, type_name(record), record->pid, record->tid);
	if (record->cause)
		json_text(out, "cause", cause_name(record));
	if (record->space)
		json_hex(out, "space", record->space);
	if (record->type == RECORD_FORK || record->type == RECORD_EXEC)
		fprintf(out, ",\"from_pid\":%u,\"from_tid\":%u",
			record->from_pid, record->from_tid);
	if (record->type == RECORD_FORK)
		json_hex(out, "clone_flags", record->value);
	if (record->type == RECORD_LOST)
		json_number(out, "count", record->value);
	if (record_is(record, RECORDS_OF_CODE)) {
		json_hex(out, "start", record->start);
		json_hex(out, "end", record->end);
	}
	if (file) {
		json_hex(out, "offset", record->offset);
		json_file(out, file);
	} else if (record->name) {
		json_text(out, "name", record->name);
	}
	if (record->type == RECORD_LOAD_KERNEL || record->type == RECORD_UNLOAD_KERNEL)
		json_text(out, "section", or_empty(record->section));
	json_flag(out, "init", record->flags & RECORD_INIT);
	fputs("}\n", out);
}
