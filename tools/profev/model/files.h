/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_FILES_H
#define PROFEV_FILES_H

#include "../lib/table.h"
#include "../sources/record.h"

enum file_kind {
	FILE_MAPPED,		/* name: its path */
	FILE_ANONYMOUS,		/* one for each range that became executable in one call */
	FILE_SPECIAL,		/* name: "[vdso]", "[stack]", "[heap]" and so on */
	FILE_KERNEL,		/* name: "[kernel]"; section */
	FILE_MODULE,		/* name: the module's, without brackets; section */
	FILE_KERNEL_TEXT,	/* name: the symbol of a BPF program, or of kprobe or ftrace code */
	FILE_JIT_FUNCTION,	/* name: what a runtime calls it; its label is escaped if need be */
};

/* Zeroed, there are none. */
struct files {
	bool by_contents;	/* a file of another size or time is never the same */
	struct table all;	/* by their build ids or, for lack of one, their names */
	struct table stamped;	/* the latest with a build id, for each name, size and time */
};

/*
 * What an image is a piece of. While one is held, every image of the same file
 * points to it, so compare pointers. It keeps the name that it was first seen by.
 */
struct file {
	struct entry entry;
	struct entry stamp;		/* its key is 0 unless it is in @files->stamped */
	struct files *files;
	unsigned long holds;

	enum file_kind kind;
	unsigned int flags;		/* those of its record, such as RECORD_DELETED */
	const char *name, *section;	/* "" if it has none */
	const char *label;		/* for people; not escaped, and not always unique */
	struct identity identity;	/* a build id may be learnt later */
	void *user;			/* for the output, which must hold the file to use it */
	char text[];
};

/* Returns, held, the file that a RECORD_FILE, or a load without a file, describes. */
struct file *file_intern(struct files *files, const struct record *record);
struct file *file_hold(struct file *file);
void file_release(struct file *file);
void files_free(struct files *files);

/*
 * What people call the file that @record describes; to be freed. With @exact,
 * or if no path leads to it, the label includes its identity.
 */
char *file_label(const struct record *record, bool exact);

/* Whether it is plain memory, with or without a name. */
bool file_is_anonymous(const struct file *file);

/* The RECORD_FILE that would describe a FILE_MAPPED. */
struct record file_describe(const struct file *file);

/* The build id in hexadecimal, or "". */
const char *build_id_text(const struct identity *identity, char text[2 * BUILD_ID_MAX + 1]);

#endif
