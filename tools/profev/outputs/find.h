/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_FIND_H
#define PROFEV_FIND_H

/* What binaries.c shares with the search for each kind of code. */
#include "binaries.h"

#define DEBUG_ROOT	"/usr/lib/debug"

/* These fill in @binary. */
void find_program(struct binaries *binaries, struct binary *binary, const struct image *image);
void find_kernel_code(struct binaries *binaries, struct binary *binary, const struct image *image);

/* Cut to what perf can hold. */
struct build_id build_id_of(const struct elf_file *elf);
bool same_build_id(const struct build_id *a, const struct build_id *b);

/* @folder/.build-id/xx/xxxx@suffix, to be freed; NULL if there is no @id. */
char *build_id_path(const char *folder, const struct build_id *id, const char *suffix);

/* The same in the cache of "perf record" and "perf buildid-cache". */
char *cache_path(const struct build_id *id, const char *suffix);

void note_no_symbols(struct binaries *binaries, const struct binary *binary, const char *reason);
void note_unproven(struct binaries *binaries, const struct binary *binary);

#endif
