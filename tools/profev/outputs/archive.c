// SPDX-License-Identifier: GPL-2.0
/* Puts the writer, the row of files and the keeper together. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../lib/util.h"
#include "archive.h"
#include "kept-files.h"

static void write_record(void *writer, const struct record *record)
{
	writer_add(writer, record);
}

static void check_folder(const struct output *output)
{
	char *folder = kept_folder(output->path);
	struct stat status;

	if (!stat(output->path, &status) && !S_ISREG(status.st_mode))
		die("--keep-files needs a folder beside the recording, and %s is no plain file",
		    output->path);
	if (!lstat(folder, &status) && (!output->force || !S_ISDIR(status.st_mode)))
		die("%s exists; name another file%s", folder,
		    S_ISDIR(status.st_mode) ? ", or give --force to overwrite it" : "");
	free(folder);
}

void archive_open(struct archive *archive)
{
	if (archive->rotates) {
		archive->rotation.stem = archive->output.path;
		archive->output.path = rotation_next(&archive->rotation);
		archive->recap.model = &archive->model;
		archive->recap.put = write_record;
		archive->recap.context = &archive->writer;
	}
	if (archive->keeps_files)
		check_folder(&archive->output);
	archive->keeper.model = &archive->model;
	writer_begin(&archive->writer, output_open(&archive->output));
}

static void begin_file(struct archive *archive, __u64 now)
{
	struct writer *writer = &archive->writer;

	if (writer_flush(writer))
		return;
	if (archive->rotates)
		rotation_begin(&archive->rotation, writer->fd, now);
	if (archive->keeps_files) {
		writer->error = keeper_turn_to(&archive->keeper, archive->output.path);
		archive->failed = writer->error ? archive->keeper.folder : NULL;
	}
}

int archive_begin(struct archive *archive, __u64 now)
{
	if (!archive->begun && !archive->writer.error)
		archive->writer.error = output_confirm(&archive->output);
	if (!archive->begun)
		begin_file(archive, now);
	archive->begun = true;
	return archive->writer.error;
}

void archive_add_with_model(struct archive *archive, const struct record *record)
{
	if (record->type == RECORD_SAMPLE)
		archive_begin(archive, record->time);
	else
		model_update(&archive->model, record);

	if (archive->keeps_files && !archive->writer.error)
		keeper_update(&archive->keeper, record);
	if (archive->rotates)
		recap_update(&archive->recap, record);
	writer_add(&archive->writer, record);
}

int archive_flush(struct archive *archive, __u64 now)
{
	if (archive->keeps_files)
		keeper_work(&archive->keeper, now);
	return writer_flush(&archive->writer);
}

__u64 archive_wake_time(const struct archive *archive, __u64 now)
{
	return archive->keeper.copies ? now : archive->rotation.end_time;
}

/* Nothing is deleted until another file is whole. */
int archive_finish(struct archive *archive)
{
	struct writer *writer = &archive->writer;
	char *deleted;

	if (writer->fd < 0)
		return writer->error;
	keeper_finish_copies(&archive->keeper);
	writer_end(writer);
	if (close(writer->fd) && !writer->error)
		writer->error = errno;
	writer->fd = -1;

	deleted = writer->error ? NULL : rotation_delete_oldest(&archive->rotation);
	if (deleted && archive->keeps_files)
		keeper_forget(&archive->keeper, archive->rotation.deleted, deleted);
	free(deleted);
	return writer->error;
}

int archive_rotate(struct archive *archive, const struct record *origin)
{
	struct writer *writer = &archive->writer;
	int fd;

	if (archive_finish(archive))
		return writer->error;
	archive->output.path = rotation_next(&archive->rotation);
	fd = open(archive->output.path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0) {
		writer->error = errno;
		return errno;
	}
	memset(&writer->history, 0, sizeof(writer->history));
	writer_begin(writer, fd);
	recap_tell(&archive->recap, origin);
	begin_file(archive, origin->time);
	return writer->error;
}

void archive_free(struct archive *archive)
{
	recap_free(&archive->recap);
	keeper_free(&archive->keeper);
	rotation_free(&archive->rotation);
	if (archive->rotates || archive->keeps_files)
		model_free(&archive->model);
}
