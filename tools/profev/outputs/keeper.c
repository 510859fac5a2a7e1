// SPDX-License-Identifier: GPL-2.0
/* "record --keep-files". A file that several recordings of a row need is linked into each. */
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../lib/io.h"
#include "../lib/util.h"
#include "keeper.h"
#include "kept-files.h"

#define COPIES_MAX		16		/* at once; each takes two descriptors */
#define CHUNK_SIZE		(256 << 10)	/* between two batches, or samples would be lost */
#define RELEASE_INTERVAL	(250 * NSEC_PER_MSEC)
#define WARNINGS_SHOWN		10

struct kept {
	struct entry entry;
	unsigned long turn;	/* the last that needed it */
	char *path;		/* NULL: it is not kept */
	__u64 size;
};

struct copy {
	struct copy *next;
	struct kept *kept;
	struct file *file;
	char *draft;
	int from, to;
	__u64 done;
};

static void miss(struct keeper *keeper, const struct file *file, const char *reason)
{
	if (keeper->missed++ < WARNINGS_SHOWN)
		complain("warning: not keeping %s: %s", file->label, reason);
}

static bool is_as_recorded(int fd, const struct file *file)
{
	const struct identity *was = &file->identity;
	struct stat now;

	return !fstat(fd, &now) && (__u64)now.st_size == was->size &&
	       (__u64)now.st_mtim.tv_sec == was->mtime_sec &&
	       (__u64)now.st_mtim.tv_nsec == was->mtime_nsec;
}

/* Frees @path. An overlay has inode numbers of its own. */
static int open_if_same(char *path, const struct file *file)
{
	int fd = open_regular(path);
	struct stat status;

	free(path);
	if (fd < 0 || (!fstat(fd, &status) && is_as_recorded(fd, file) &&
		       (status.st_ino == file->identity.inode || file->flags & RECORD_LAYERED)))
		return fd;
	close(fd);
	return -1;
}

/* The kernel may not hold it, and then the process had better be alive or the path good. */
static int open_original(const struct keeper *keeper, const struct file *file, __u32 pid)
{
	int fd = device_open_file(keeper->device, &file->identity);

	if (fd < 0)
		fd = open_if_same(must_have(strdup(file->name)), file);
	if (fd < 0)
		fd = open_if_same(format_string("/proc/%u/exe", pid), file);
	if (fd < 0)
		fd = open_if_same(format_string("/proc/%u/root%s", pid, file->name), file);
	return fd;
}

static void drop_kept(struct keeper *keeper, struct kept *kept)
{
	if (kept->path)
		keeper->used -= kept->size;
	free(kept->path);
	kept->path = NULL;
}

/* Ends the newest copy. Under its own name it appears whole, or not at all. */
static void end_copy(struct keeper *keeper, const char *fault)
{
	struct copy *copy = keeper->copies;

	if (!fault && !is_as_recorded(copy->from, copy->file))
		fault = "it has been written over";
	if ((close(copy->to) && !fault) || (!fault && rename(copy->draft, copy->kept->path)))
		fault = strerror(errno);
	if (fault) {
		miss(keeper, copy->file, fault);
		kept_remove(copy->draft);
		drop_kept(keeper, copy->kept);
	}
	keeper->count += !fault;
	close(copy->from);
	file_release(copy->file);
	keeper->copies = copy->next;
	keeper->copy_count--;
	free(copy->draft);
	free(copy);
}

static void copy_chunk(struct keeper *keeper)
{
	static char chunk[CHUNK_SIZE];
	struct copy *copy = keeper->copies;
	ssize_t size = read(copy->from, chunk, sizeof(chunk));

	if (size < 0 || !write_all(copy->to, chunk, size)) {
		end_copy(keeper, strerror(errno));
		return;
	}
	copy->done += size;
	if (!size || copy->done >= copy->kept->size)
		end_copy(keeper, NULL);
}

/* Takes @from over, and @path. */
static void begin_copy(struct keeper *keeper, struct kept *kept, struct file *file, int from,
		       char *path)
{
	struct copy *copy = zalloc(sizeof(*copy));

	while (keeper->copy_count == COPIES_MAX)
		copy_chunk(keeper);
	kept->path = path;
	kept->size = file->identity.size;
	keeper->used += kept->size;
	*copy = (struct copy){
		.next = keeper->copies,
		.kept = kept,
		.file = file_hold(file),
		.draft = format_string("%.*s.part", (int)(last_name(path) - path), path),
		.from = from,
	};
	keeper->copies = copy;
	keeper->copy_count++;
	copy->to = kept_make_place(path) ?
		   open(copy->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
	if (copy->to < 0)
		end_copy(keeper, strerror(errno));
}

static bool is_elf(int fd)
{
	char magic[SELFMAG];

	return pread(fd, magic, SELFMAG, 0) == SELFMAG && !memcmp(magic, ELFMAG, SELFMAG);
}

static void fetch(struct keeper *keeper, struct kept *kept, struct file *file, __u32 pid)
{
	int from = open_original(keeper, file, pid);

	/* Anonymous memory that is shared passes for a deleted file, and has no symbols. */
	if (from < 0) {
		if (file->identity.build_id_size || !(file->flags & RECORD_DELETED))
			miss(keeper, file, "it had gone, or we may not read it");
		return;
	}
	if (!is_elf(from)) {
		close(from);
	} else if (file->identity.size > keeper->limit - keeper->used) {
		miss(keeper, file, "the limit on kept files is reached; see --files-limit");
		close(from);
	} else {
		begin_copy(keeper, kept, file, from, kept_path(keeper->folder, file));
	}
}

/* Returns false if the last recording's copy cannot be linked to. */
static bool link_again(struct keeper *keeper, struct kept *kept, const struct file *file)
{
	char *path = kept_path(keeper->folder, file);

	if (!kept_make_place(path) || link(kept->path, path)) {
		free(path);
		return false;
	}
	free(kept->path);
	kept->path = path;
	return true;
}

static void keep(struct keeper *keeper, const struct image *image, __u32 pid)
{
	struct file *file = image ? image->file : NULL;
	struct kept *kept;
	__u64 key;

	if (!file || file->kind != FILE_MAPPED || (uintptr_t)file->user == keeper->turn)
		return;
	file->user = (void *)(uintptr_t)keeper->turn;

	key = kept_key(file);
	kept = table_find(&keeper->kept, key);
	if (kept && kept->turn == keeper->turn)
		return;

	/* A copy that cannot be shared counts until its own recording goes. */
	if (!kept || !kept->path || !link_again(keeper, kept, file)) {
		if (kept) {
			table_remove(&keeper->kept, &kept->entry);
			table_add(&keeper->kept, &kept->entry, (uintptr_t)kept);
		}
		kept = zalloc(sizeof(*kept));
		table_add(&keeper->kept, &kept->entry, key);
		fetch(keeper, kept, file, pid);
	}
	kept->turn = keeper->turn;
}

static void take_sample(struct keeper *keeper, const struct record *sample)
{
	const struct task *task = model_sampled_task(keeper->model, sample);
	struct space *space = task ? model_space(keeper->model, task->space) : NULL;
	const struct stack *stack = sample->stack;
	const struct image *image = NULL;

	if (!space || (uintptr_t)space->user == keeper->turn)
		return;

	/* Only an unwinder can tell where the callers in a snapshot are. */
	if (sample->snapshot) {
		while ((image = images_next(&space->images, image ? image->end : 0)))
			keep(keeper, image, sample->pid);
		space->user = (void *)(uintptr_t)keeper->turn;
		return;
	}
	if (!(sample->flags & RECORD_IN_KERNEL))
		keep(keeper, images_find(&space->images, sample->start), sample->pid);
	for (unsigned int i = stack ? stack->kernel_depth : 0; stack && i < stack->depth; i++)
		keep(keeper, images_find(&space->images, stack->callers[i]), sample->pid);
}

void keeper_update(struct keeper *keeper, const struct record *record)
{
	if (record->type == RECORD_SAMPLE)
		take_sample(keeper, record);
	else if (record->type == RECORD_LOAD_USER && record->file)
		model_space(keeper->model, record->space)->user = NULL;
}

void keeper_finish_copies(struct keeper *keeper)
{
	while (keeper->copies)
		copy_chunk(keeper);
}

void keeper_work(struct keeper *keeper, __u64 now)
{
	bool unmounting = keeper->device->unmount_may_wait;

	if (unmounting)
		keeper_finish_copies(keeper);
	else if (keeper->copies)
		copy_chunk(keeper);

	if (unmounting || now - keeper->released_at >= RELEASE_INTERVAL) {
		device_release_files(keeper->device, now);
		keeper->released_at = now;
	}
}

struct cutoff {
	struct keeper *keeper;
	unsigned long turn;	/* of the last recording that has gone */
};

static void drop_if_unneeded(void *context, void *entry)
{
	const struct cutoff *cutoff = context;
	struct kept *kept = entry;

	if (kept->turn > cutoff->turn && (kept->path || kept->turn == cutoff->keeper->turn))
		return;
	drop_kept(cutoff->keeper, kept);
	table_remove(&cutoff->keeper->kept, entry);
	free(kept);
}

int keeper_turn_to(struct keeper *keeper, const char *recording)
{
	free(keeper->folder);
	keeper->folder = kept_folder(recording);
	keeper->turn++;
	table_for_each(&keeper->kept, drop_if_unneeded, &(struct cutoff){ keeper, 0 });
	kept_clear(keeper->folder);
	return mkdir(keeper->folder, 0700) && errno != EEXIST ? errno : 0;
}

void keeper_forget(struct keeper *keeper, unsigned long turn, const char *recording)
{
	char *folder = kept_folder(recording);

	kept_clear(folder);
	table_for_each(&keeper->kept, drop_if_unneeded, &(struct cutoff){ keeper, turn });
	free(folder);
}

void keeper_sum_up(const struct keeper *keeper)
{
	if (keeper->turn == 1)
		complain("kept %zu file%s, of %lluK, in %s", keeper->count,
			 keeper->count == 1 ? "" : "s", (keeper->used + 1023) >> 10,
			 keeper->folder);
	if (keeper->missed > WARNINGS_SHOWN)
		complain("warning: %zu more files were not kept", keeper->missed - WARNINGS_SHOWN);
}

void keeper_free(struct keeper *keeper)
{
	table_for_each(&keeper->kept, drop_if_unneeded, &(struct cutoff){ keeper, ~0UL });
	table_clear(&keeper->kept, free);
	free(keeper->folder);
}
