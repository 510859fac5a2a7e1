/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_UNPACK_H
#define PROFEV_UNPACK_H

#include "elf-file.h"

/* The program that unpacks a file of this name, or NULL if it is not compressed. */
const char *unpacker_of(const char *path);

/* As elf_open(), for what that program makes of the file. */
bool elf_open_packed(struct elf_file *elf, const char *path);

#endif
