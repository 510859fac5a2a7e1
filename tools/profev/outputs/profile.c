// SPDX-License-Identifier: GPL-2.0
/* What "report" prints. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "../lib/escape.h"
#include "../lib/util.h"
#include "json.h"
#include "profile.h"

#define NAME_WIDTH	15

/* A service that restarts has a new id and the old path, so paths are what counts. */
struct cgroup {
	struct entry entry;
	__u64 samples;
	char path[];
};

struct cgroup_id {
	struct entry entry;
	struct cgroup *cgroup;
};

struct row {
	struct entry entry;
	__u64 samples;
	__u32 pid, tid;
	const struct cgroup *cgroup;	/* NULL unless they are kept apart */
	struct file *file;	/* NULL: unattributed */
	const char *label;	/* set for printing */
	char name[TASK_NAME_SIZE];
};

static struct cgroup *name_cgroup(struct profile *profile, __u64 number, const char *path)
{
	struct cgroup *cgroup = table_find(&profile->cgroups_by_path, hash_text(0, path));
	struct cgroup_id *id = table_find(&profile->cgroups, number);

	while (cgroup && strcmp(cgroup->path, path))
		cgroup = table_find_next(&cgroup->entry);
	if (!cgroup) {
		cgroup = zalloc(sizeof(*cgroup) + strlen(path) + 1);
		copy_text(cgroup->path, path, strlen(path) + 1);
		table_add(&profile->cgroups_by_path, &cgroup->entry, hash_text(0, path));
	}
	if (!id) {
		id = zalloc(sizeof(*id));
		table_add(&profile->cgroups, &id->entry, number);
	}
	id->cgroup = cgroup;
	return cgroup;
}

void profile_name_cgroup(struct profile *profile, const struct record *record)
{
	if (profile->with_cgroups)
		name_cgroup(profile, record->value, or_empty(record->name));
}

static struct cgroup *cgroup_of(struct profile *profile, const struct record *sample)
{
	const struct cgroup_id *id = table_find(&profile->cgroups, sample->value);
	char nameless[32];

	if (id || !profile->with_cgroups)
		return id ? id->cgroup : NULL;
	snprintf(nameless, sizeof(nameless), "[cgroup %llu]", sample->value);
	return name_cgroup(profile, sample->value, nameless);
}

static const char *name_of(const struct task *task)
{
	return task ? task->name : "[unknown]";
}

static const struct image *image_of(const struct profile *profile, const struct task *task,
				    const struct record *sample)
{
	return model_image(profile->model, task, sample->start, sample->flags & RECORD_IN_KERNEL);
}

static const char *label(struct profile *profile, struct file *file, bool mark_both)
{
	return file ? label_of(&profile->labels, file, mark_both) : "[unattributed]";
}

static void json_place(FILE *out, const char *name, const char *label, const struct file *file)
{
	json_text(out, "process", name);
	json_text(out, "image", label);
	if (file && file->kind == FILE_MAPPED) {
		struct record described = file_describe(file);

		json_file(out, &described);
	}
}

static void json_stack(FILE *out, const struct stack *stack)
{
	fputs(",\"callers\":[", out);
	for (unsigned int i = 0; i < stack->depth; i++)
		fprintf(out, "%s\"0x%llx\"", i ? "," : "", stack->callers[i]);
	fputc(']', out);
}

void profile_list(struct profile *profile, const struct record *sample)
{
	const struct task *task = model_sampled_task(profile->model, sample);
	const struct image *image = image_of(profile, task, sample);
	struct file *file = image ? image->file : NULL;
	__u64 offset = image ? image->offset + (sample->start - image->start) : 0;
	const struct cgroup *cgroup = cgroup_of(profile, sample);
	FILE *out = profile->out;

	if (profile->json) {
		fprintf(out, "{\"time\":%llu,\"pid\":%d,\"tid\":%d", sample->time,
			(int)sample->pid, (int)sample->tid);
		json_hex(out, "address", sample->start);
		json_hex(out, "offset", offset);
		json_place(out, name_of(task), label(profile, file, false), file);
		if (cgroup)
			json_text(out, "cgroup", cgroup->path);
		if (sample->stack)
			json_stack(out, sample->stack);
		fputs("}\n", out);
		return;
	}
	fprintf(out, "%llu\t%d\t%d\t0x%llx\t", sample->time, (int)sample->pid, (int)sample->tid,
		sample->start);
	escape_text(out, name_of(task));
	fputc('\t', out);
	escape_text(out, label(profile, file, false));
	fprintf(out, "\t0x%llx", offset);
	if (cgroup) {
		fputc('\t', out);
		escape_text(out, cgroup->path);
	}
	fputc('\n', out);
}

void profile_count(struct profile *profile, const struct record *sample)
{
	const struct task *task = model_sampled_task(profile->model, sample);
	const struct image *image = image_of(profile, task, sample);
	struct file *file = image ? image->file : NULL;
	__u32 pid = profile->with_pids ? sample->pid : 0;
	__u32 tid = profile->with_tids ? sample->tid : 0;
	const char *name = name_of(task);
	struct cgroup *cgroup = cgroup_of(profile, sample);
	__u64 key = hash_text((uintptr_t)file ^ (__u64)pid << 20 ^ (__u64)tid << 42 ^
			      (__u64)(uintptr_t)cgroup << 24, name);
	struct row *row = table_find(&profile->rows, key);

	while (row && (row->file != file || row->pid != pid || row->tid != tid ||
		       row->cgroup != cgroup || strcmp(row->name, name)))
		row = table_find_next(&row->entry);
	if (!row) {
		row = zalloc(sizeof(*row));
		row->pid = pid;
		row->tid = tid;
		row->cgroup = cgroup;
		row->file = file ? file_hold(file) : NULL;
		copy_text(row->name, name, sizeof(row->name));
		table_add(&profile->rows, &row->entry, key);
		label(profile, file, true);
	}
	if (cgroup)
		cgroup->samples++;
	row->samples++;
	profile->samples++;
	profile->unattributed += !image;
}

struct ranking {
	struct profile *profile;
	const struct row **rows;
	size_t count;
};

static void rank(void *context, void *entry)
{
	struct ranking *ranking = context;
	struct row *row = entry;

	row->label = label(ranking->profile, row->file, true);
	ranking->rows[ranking->count++] = row;
}

static int compare_rows(const void *left, const void *right)
{
	const struct row *a = *(const struct row * const *)left;
	const struct row *b = *(const struct row * const *)right;

	if (a->cgroup != b->cgroup && a->cgroup->samples != b->cgroup->samples)
		return a->cgroup->samples > b->cgroup->samples ? -1 : 1;
	if (a->cgroup != b->cgroup)
		return strcmp(a->cgroup->path, b->cgroup->path);
	if (a->samples != b->samples)
		return a->samples > b->samples ? -1 : 1;
	if (strcmp(a->name, b->name))
		return strcmp(a->name, b->name);
	if (a->pid != b->pid)
		return a->pid < b->pid ? -1 : 1;
	if (a->tid != b->tid)
		return a->tid < b->tid ? -1 : 1;
	return strcmp(a->label, b->label);
}

static void print_cgroup(const struct profile *profile, const struct cgroup *cgroup)
{
	fprintf(profile->out, "\n%9llu %6.2f%%  cgroup ", cgroup->samples,
		100.0 * cgroup->samples / profile->samples);
	escape_text(profile->out, cgroup->path);
	fputc('\n', profile->out);
}

static void print_table(const struct profile *profile, const struct ranking *ranking)
{
	FILE *out = profile->out;

	fprintf(out, "%llu samples, %llu unattributed; lost: %llu samples, %llu records\n",
		profile->samples, profile->unattributed, model_samples_lost(profile->model),
		profile->model->records_lost);
	if (!ranking->count)
		return;

	fprintf(out, "\n%9s %7s  %s%s%-*s  %s\n", "SAMPLES", "SHARE",
		profile->with_pids ? "    PID  " : "", profile->with_tids ? "    TID  " : "",
		NAME_WIDTH, profile->with_tids ? "THREAD" : "PROCESS", "IMAGE");
	for (size_t i = 0; i < ranking->count; i++) {
		const struct row *row = ranking->rows[i];
		int width;

		if (row->cgroup && (!i || row->cgroup != ranking->rows[i - 1]->cgroup))
			print_cgroup(profile, row->cgroup);
		fprintf(out, "%9llu %6.2f%%  ", row->samples,
			100.0 * row->samples / profile->samples);
		if (profile->with_pids)
			fprintf(out, "%7d  ", (int)row->pid);
		if (profile->with_tids)
			fprintf(out, "%7d  ", (int)row->tid);
		width = escape_text(out, row->name);
		fprintf(out, "%*s  ", width < NAME_WIDTH ? NAME_WIDTH - width : 0, "");
		escape_text(out, row->label);
		fputc('\n', out);
	}
}

static void print_json_origin(FILE *out, const struct origin *origin)
{
	fprintf(out, ",\"origin\":{\"format\":%u", origin->format);
	if (origin->format > 1) {
		json_number(out, "stream", origin->stream);
		json_text(out, "kernel", origin->release);
		json_text(out, "machine", origin->machine);
		json_text(out, "clock", origin->clock);
		json_number(out, "period", origin->period);
		json_number(out, "started", origin->wall_time / NSEC_PER_SEC);
		json_flag(out, "stacks", origin->flags & ORIGIN_STACKS);
		json_flag(out, "dwarf", origin->register_mask);
		json_flag(out, "whole_system", origin->flags & ORIGIN_WHOLE_SYSTEM);
		json_flag(out, "kernel_hidden", origin->flags & ORIGIN_KERNEL_HIDDEN);
	}
	fputc('}', out);
}

static void print_json_object(const struct profile *profile, const struct ranking *ranking)
{
	FILE *out = profile->out;

	fprintf(out, "{\"samples\":%llu", profile->samples);
	json_number(out, "unattributed", profile->unattributed);
	json_number(out, "lost_samples", model_samples_lost(profile->model));
	json_number(out, "lost_records", profile->model->records_lost);
	json_flag(out, "truncated", profile->truncated);
	print_json_origin(out, &profile->model->origin);

	fputs(",\"rows\":[", out);
	for (size_t i = 0; i < ranking->count; i++) {
		const struct row *row = ranking->rows[i];

		fprintf(out, "%s\n{\"samples\":%llu", i ? "," : "", row->samples);
		if (profile->with_pids)
			fprintf(out, ",\"pid\":%d", (int)row->pid);
		if (profile->with_tids)
			fprintf(out, ",\"tid\":%d", (int)row->tid);
		if (row->cgroup)
			json_text(out, "cgroup", row->cgroup->path);
		json_place(out, row->name, row->label, row->file);
		fputc('}', out);
	}
	fputs("\n]}\n", out);
}

void profile_print(struct profile *profile)
{
	struct ranking ranking = { .profile = profile };

	ranking.rows = zalloc((profile->rows.count + 1) * sizeof(*ranking.rows));
	table_for_each(&profile->rows, rank, &ranking);
	qsort(ranking.rows, ranking.count, sizeof(*ranking.rows), compare_rows);
	if (profile->json)
		print_json_object(profile, &ranking);
	else
		print_table(profile, &ranking);
	free(ranking.rows);
}

static void free_row(void *entry)
{
	struct row *row = entry;

	if (row->file)
		file_release(row->file);
	free(row);
}

void profile_free(struct profile *profile)
{
	table_clear(&profile->rows, free_row);
	table_clear(&profile->cgroups, free);
	table_clear(&profile->cgroups_by_path, free);
	labels_free(&profile->labels);
}
