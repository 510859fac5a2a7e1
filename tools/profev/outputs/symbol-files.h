/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_SYMBOL_FILES_H
#define PROFEV_SYMBOL_FILES_H

#include "../lib/elf-file.h"
#include "../lib/table.h"
#include "perf-file.h"

/* An ELF file that holds nothing but names. Its functions are given by their offsets. */
struct symbol_file {
	struct entry entry;
	char *path;
	char *target;		/* unless NULL, it is only a link to this program */
	struct build_id build_id;

	/* The caller's, to be read when the files are written. */
	__u64 size;
	const struct elf_function *functions;
	size_t function_count;
};

/* Those of one export, in OUTPUT.symbols. Zeroed, it can have none. */
struct symbol_files {
	char *parent, *folder;
	__u64 stamp;		/* no other export has it */
	struct table files;
	struct table names;	/* the last components that viewers have been given */
	bool missed;		/* one was wanted, and there is no folder */
};

/* @output is the path of the perf.data, or NULL if that is no file. */
void symbol_files_begin(struct symbol_files *files, const char *output);

/* Viewers will call it @name, or much like that. Returns NULL if there is no folder. */
struct symbol_file *symbol_files_add(struct symbol_files *files, const char *name, __u64 size);

/*
 * perf adds up the functions at one address in all files of one name, under the
 * name of either. Returns @path, or if another file has its name, a link to it.
 */
const char *symbol_files_tell_apart(struct symbol_files *files, const char *path,
				    const struct build_id *id);

/* Writes them, publishes @draft, and removes those of the output that it replaces. Or dies. */
void symbol_files_publish(struct symbol_files *files, struct draft *draft);
void symbol_files_free(struct symbol_files *files);

#endif
