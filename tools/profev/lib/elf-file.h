/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_ELF_FILE_H
#define PROFEV_ELF_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

/* An ELF file of either class, in our byte order. Nothing in it is trusted. */
struct elf_file {
	const char *data;
	size_t size;
};

struct elf_function {
	__u64 start, end;
	const char *name;	/* lasts until the file is closed */
	__u64 section_end;
};

struct elf_segment {
	__u64 address, offset, size;
	bool is_code;
};

/* Returns false unless @path is a regular file that can be read. */
bool elf_open(struct elf_file *elf, const char *path);
bool elf_map(struct elf_file *elf, int fd);
void elf_close(struct elf_file *elf);

bool elf_is_elf(const struct elf_file *elf);

/* Whether it has that section, with its contents. A debug file has a .text without. */
bool elf_has_section(const struct elf_file *elf, const char *name);
bool elf_is_debug_file(const struct elf_file *elf);

/* The name of its debug file, or NULL. */
const char *elf_debug_link(const struct elf_file *elf);

/* These give each segment that is loaded, or each executable one, in turn. @index starts at 0. */
bool elf_next_segment(const struct elf_file *elf, unsigned int *index, struct elf_segment *segment);
bool elf_next_code(const struct elf_file *elf, unsigned int *index, struct elf_segment *segment);

/* Copies up to @room bytes of the build id to @id, and returns how many; 0 if there is none. */
unsigned int elf_build_id(const struct elf_file *elf, __u8 *id, unsigned int room);
unsigned int elf_build_id_size(const struct elf_file *elf);
bool elf_has_build_id_in(const struct elf_file *elf, const char *name);

/* Both give 0 for what the file does not have. */
__u64 elf_symbol_value(const struct elf_file *elf, const char *name);
__u64 elf_section_size(const struct elf_file *elf, const char *name);

/*
 * Returns how many functions @section has or, if that is NULL, a linked file.
 * They come sorted, never overlap, and are to be freed.
 */
size_t elf_functions(const struct elf_file *elf, const char *section,
		     struct elf_function **functions);

#endif
