/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_BINARIES_H
#define PROFEV_BINARIES_H

#include "../model/images.h"
#include "symbol-files.h"

#define WARNINGS_SHOWN	10

/* Where the symbols of a sampled file are on this machine, if anywhere. */
struct binary {
	struct binary *next;
	struct file *file;
	char *name;		/* for perf: it never leads to some other file */
	struct build_id build_id;
	bool listed;		/* in perf's table of build ids */

	/* If we pass the names on ourselves. They count from the start of the file or section. */
	struct elf_file elf;
	struct elf_function *functions;
	size_t function_count;

	/* If the recording has snapshots, and viewers get a program that perf can unwind. */
	struct elf_segment *segments;
	size_t segment_count;

	/* For the kernel's code. */
	bool perf_finds_it;
	struct place *place;
};

/* Zeroed, there are none. */
struct binaries {
	/* Filled in by the caller. */
	const char * const *search;	/* folders and files, up to a NULL */
	const char *kept;		/* the folder beside the recording, or NULL */
	const struct origin *origin;
	__u64 recorded;			/* seconds since 1970, at the latest; 0: not known */
	struct symbol_files symbol_files;

	struct binary *list;
	bool same_kernel;
	size_t unproven, warning_count;
	const char *first_unproven;
	char *warnings[WARNINGS_SHOWN];
};

/*
 * Looks only the first time. @image is of the kernel's code, or is as much of a
 * file as was mapped in one piece.
 */
struct binary *binary_of(struct binaries *binaries, const struct image *image);

/* What the vDSO's has to be, for perf to take the symbols of this machine's. */
struct build_id binaries_vdso_id(const struct binaries *binaries);

/* Notes whether the recorded kernel is the one that runs here. */
void binaries_meet_kernel(struct binaries *binaries, const struct identity *identity);

/* Says which files perf will have no symbols for, and which could not be proved. */
void binaries_warn(const struct binaries *binaries);
void binaries_free(struct binaries *binaries);

#endif
