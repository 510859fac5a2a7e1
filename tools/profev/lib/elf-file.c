// SPDX-License-Identifier: GPL-2.0
/* The little that export needs of ELF. A static profev, for any guest, cannot have libelf. */
#include <linux/elf.h>
#include <endian.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "build-id.h"
#include "elf-file.h"
#include "io.h"
#include "util.h"

/* The member that is named last, of the elf32_@type or elf64_@type at @offset. */
#define MEMBER(elf, offset, type, ...) \
	number_at(elf, offset, (struct place[]){ PLACE(struct elf32_##type, __VA_ARGS__), \
						 PLACE(struct elf64_##type, __VA_ARGS__) })
#define PLACE(type, ...)	{ offsetof(type, __VA_ARGS__), sizeof(((type *)0)->__VA_ARGS__) }

struct place {
	size_t offset, size;
};

/* All of its bytes are within the file, unless it is of SHT_NOBITS. */
struct section {
	__u64 name, type, flags, address, offset, size, link;
};

static bool holds(const struct elf_file *elf, __u64 offset, __u64 size)
{
	return offset <= elf->size && size <= elf->size - offset;
}

static bool we_are_big_endian(void)
{
	return htobe16(1) == 1;
}

static bool is_wide(const struct elf_file *elf)
{
	return elf->data[EI_CLASS] == ELFCLASS64;
}

bool elf_is_elf(const struct elf_file *elf)
{
	return elf->size >= EI_NIDENT && !memcmp(elf->data, ELFMAG, SELFMAG) &&
	       elf->data[EI_DATA] == (we_are_big_endian() ? ELFDATA2MSB : ELFDATA2LSB);
}

/* Whatever lies outside the file reads as 0. */
static __u64 number_at(const struct elf_file *elf, __u64 base, const struct place places[2])
{
	const struct place *place = &places[is_wide(elf)];
	__u64 number = 0;

	if (holds(elf, base, place->offset + place->size))
		memcpy((char *)&number + (we_are_big_endian() ? 8 - place->size : 0),
		       elf->data + base + place->offset, place->size);
	return number;
}

static unsigned int section_count(const struct elf_file *elf)
{
	return elf_is_elf(elf) ? MEMBER(elf, 0, hdr, e_shnum) : 0;
}

static struct section section_at(const struct elf_file *elf, __u64 index)
{
	__u64 at = MEMBER(elf, 0, hdr, e_shoff) + index * MEMBER(elf, 0, hdr, e_shentsize);
	struct section section = {
		.name = MEMBER(elf, at, shdr, sh_name),
		.type = MEMBER(elf, at, shdr, sh_type),
		.flags = MEMBER(elf, at, shdr, sh_flags),
		.address = MEMBER(elf, at, shdr, sh_addr),
		.offset = MEMBER(elf, at, shdr, sh_offset),
		.size = MEMBER(elf, at, shdr, sh_size),
		.link = MEMBER(elf, at, shdr, sh_link),
	};

	if (section.type == SHT_NOBITS || holds(elf, section.offset, section.size))
		return section;
	return (struct section){};
}

static unsigned int segment_count(const struct elf_file *elf)
{
	return elf_is_elf(elf) ? MEMBER(elf, 0, hdr, e_phnum) : 0;
}

/* Returns where its header is. */
static __u64 segment_at(const struct elf_file *elf, __u64 index)
{
	return MEMBER(elf, 0, hdr, e_phoff) + index * MEMBER(elf, 0, hdr, e_phentsize);
}

static const char *string_at(const struct elf_file *elf, const struct section *strings, __u64 index)
{
	if (strings->type == SHT_NOBITS || index >= strings->size ||
	    elf->data[strings->offset + strings->size - 1])
		return "";
	return elf->data + strings->offset + index;
}

/* Returns its index, or 0. */
static unsigned int find_section(const struct elf_file *elf, const char *name)
{
	for (unsigned int i = 1; i < section_count(elf); i++) {
		struct section names = section_at(elf, MEMBER(elf, 0, hdr, e_shstrndx));

		if (!strcmp(name, string_at(elf, &names, section_at(elf, i).name)))
			return i;
	}
	return 0;
}

bool elf_map(struct elf_file *elf, int fd)
{
	struct stat status;
	void *data;

	if (fstat(fd, &status) || (__u64)status.st_size > SIZE_MAX)
		return false;
	data = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (data == MAP_FAILED)
		return false;
	*elf = (struct elf_file){ .data = data, .size = status.st_size };
	return true;
}

bool elf_open(struct elf_file *elf, const char *path)
{
	int fd = open_regular(path);

	*elf = (struct elf_file){};
	if (fd >= 0) {
		elf_map(elf, fd);
		close(fd);
	}
	return elf->data;
}

void elf_close(struct elf_file *elf)
{
	if (elf->data)
		munmap((void *)elf->data, elf->size);
	*elf = (struct elf_file){};
}

/* A module has no segments, and a program needs no sections. */
unsigned int elf_build_id(const struct elf_file *elf, __u8 *id, unsigned int room)
{
	unsigned int size = 0;

	for (unsigned int i = 1; !size && i < section_count(elf); i++) {
		struct section notes = section_at(elf, i);

		if (notes.type == SHT_NOTE)
			size = build_id_in_notes(elf->data + notes.offset, notes.size, id, room);
	}
	for (unsigned int i = 0; !size && i < segment_count(elf); i++) {
		__u64 at = segment_at(elf, i), offset = MEMBER(elf, at, phdr, p_offset);
		__u64 length = MEMBER(elf, at, phdr, p_filesz);

		if (MEMBER(elf, at, phdr, p_type) == PT_NOTE && holds(elf, offset, length))
			size = build_id_in_notes(elf->data + offset, length, id, room);
	}
	return size;
}

unsigned int elf_build_id_size(const struct elf_file *elf)
{
	__u8 id[256];

	return elf_build_id(elf, id, sizeof(id));
}

bool elf_next_segment(const struct elf_file *elf, unsigned int *index, struct elf_segment *segment)
{
	while (*index < segment_count(elf)) {
		__u64 at = segment_at(elf, (*index)++);

		if (MEMBER(elf, at, phdr, p_type) != PT_LOAD)
			continue;
		segment->address = MEMBER(elf, at, phdr, p_vaddr);
		segment->offset = MEMBER(elf, at, phdr, p_offset);
		segment->is_code = MEMBER(elf, at, phdr, p_flags) & PF_X;

		/* A debug file keeps only the size in memory, and data has zeroes at its end. */
		segment->size = segment->is_code ? MEMBER(elf, at, phdr, p_memsz) :
						   MEMBER(elf, at, phdr, p_filesz);
		return true;
	}
	return false;
}

bool elf_next_code(const struct elf_file *elf, unsigned int *index, struct elf_segment *segment)
{
	struct elf_segment next;

	while (elf_next_segment(elf, index, &next)) {
		if (next.is_code) {
			*segment = next;
			return true;
		}
	}
	return false;
}

bool elf_has_section(const struct elf_file *elf, const char *name)
{
	unsigned int index = find_section(elf, name);

	return index && section_at(elf, index).type != SHT_NOBITS;
}

bool elf_has_build_id_in(const struct elf_file *elf, const char *name)
{
	struct section notes = section_at(elf, find_section(elf, name));
	__u8 byte;

	return elf_has_section(elf, name) &&
	       build_id_in_notes(elf->data + notes.offset, notes.size, &byte, sizeof(byte));
}

bool elf_is_debug_file(const struct elf_file *elf)
{
	return find_section(elf, ".text") && !elf_has_section(elf, ".text");
}

const char *elf_debug_link(const struct elf_file *elf)
{
	struct section link;

	if (!elf_has_section(elf, ".gnu_debuglink"))
		return NULL;
	link = section_at(elf, find_section(elf, ".gnu_debuglink"));
	return memchr(elf->data + link.offset, 0, link.size) ? elf->data + link.offset : NULL;
}

__u64 elf_section_size(const struct elf_file *elf, const char *name)
{
	unsigned int index = find_section(elf, name);

	return index ? section_at(elf, index).size : 0;
}

struct symbols {
	struct section table, names;
	size_t step, count;
};

static struct symbols symbols_of(const struct elf_file *elf)
{
	const char *name = elf_has_section(elf, ".symtab") ? ".symtab" : ".dynsym";
	struct symbols symbols = {};

	if (elf_has_section(elf, name)) {
		symbols.table = section_at(elf, find_section(elf, name));
		symbols.names = section_at(elf, symbols.table.link);
		symbols.step = is_wide(elf) ? sizeof(struct elf64_sym) : sizeof(struct elf32_sym);
		symbols.count = symbols.table.size / symbols.step;
	}
	return symbols;
}

__u64 elf_symbol_value(const struct elf_file *elf, const char *name)
{
	struct symbols symbols = symbols_of(elf);

	for (size_t i = 0; i < symbols.count; i++) {
		__u64 at = symbols.table.offset + i * symbols.step;

		if (!strcmp(name, string_at(elf, &symbols.names, MEMBER(elf, at, sym, st_name))))
			return MEMBER(elf, at, sym, st_value);
	}
	return 0;
}

/* Of aliases, the one with a size comes first, and then the one with the shorter name. */
static int compare_functions(const void *left, const void *right)
{
	const struct elf_function *a = left, *b = right;
	int longer;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	if (a->end != b->end)
		return a->end > b->end ? -1 : 1;
	longer = (int)strlen(a->name) - (int)strlen(b->name);
	return longer ? longer : strcmp(a->name, b->name);
}

/* Drops aliases and inner labels. A symbol without a size, from assembly, runs up to the next. */
static size_t separate(struct elf_function *functions, size_t count)
{
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		struct elf_function *last = kept ? &functions[kept - 1] : NULL;

		if (last && (functions[i].start == last->start || functions[i].start < last->end))
			continue;
		functions[kept++] = functions[i];
	}
	for (size_t i = 0; i < kept; i++) {
		struct elf_function *function = &functions[i];

		if (function->end != function->start)
			continue;
		function->end = function->section_end;
		if (i + 1 < kept && function[1].start < function->end)
			function->end = function[1].start;
	}
	return kept;
}

size_t elf_functions(const struct elf_file *elf, const char *name, struct elf_function **functions)
{
	unsigned int wanted = name ? find_section(elf, name) : 0;
	struct symbols symbols = symbols_of(elf);
	size_t count = 0;

	*functions = NULL;
	if ((name && !wanted) || !symbols.count)
		return 0;
	*functions = must_have(calloc(symbols.count, sizeof(**functions)));

	for (size_t i = 0; i < symbols.count; i++) {
		__u64 at = symbols.table.offset + i * symbols.step;
		unsigned int type = ELF64_ST_TYPE(MEMBER(elf, at, sym, st_info));
		unsigned int index = MEMBER(elf, at, sym, st_shndx);
		struct elf_function *function = &(*functions)[count];
		struct section section;

		if ((name && index != wanted) || index >= section_count(elf) ||
		    (type != STT_FUNC && type != STT_NOTYPE))
			continue;
		section = section_at(elf, index);
		function->start = MEMBER(elf, at, sym, st_value);
		function->end = function->start + MEMBER(elf, at, sym, st_size);
		function->section_end = section.address + section.size;
		function->name = string_at(elf, &symbols.names, MEMBER(elf, at, sym, st_name));

		/* Arm marks the kind of its instructions with names like "$x". */
		if (*function->name && *function->name != '$' && function->end >= function->start &&
		    section.flags & SHF_EXECINSTR &&
		    function->start - section.address < section.size)
			count++;
	}
	qsort(*functions, count, sizeof(**functions), compare_functions);
	return separate(*functions, count);
}
