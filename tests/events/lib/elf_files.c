// SPDX-License-Identifier: GPL-2.0
#include <linux/elf.h>
#include <string.h>
#include <sys/ptrace.h>

#include "check.h"
#include "elf_files.h"
#include "system.h"

#ifdef __LP64__
#define native_hdr	elf64_hdr
#define native_phdr	elf64_phdr
#else
#define native_hdr	elf32_hdr
#define native_phdr	elf32_phdr
#endif

struct headers {
	struct native_hdr file;
	struct native_phdr segments[5];
	char interpreter[64];
};

static struct native_phdr *add_segment(struct headers *headers, unsigned int type,
				       unsigned int flags)
{
	struct native_phdr *segment = &headers->segments[headers->file.e_phnum++];

	segment->p_type = type;
	segment->p_flags = flags;
	return segment;
}

static struct native_phdr *add_load(struct headers *headers, unsigned int flags,
				    unsigned int base, unsigned int page, unsigned int count)
{
	struct native_phdr *segment = add_segment(headers, PT_LOAD, flags);

	segment->p_offset = pages(page);
	segment->p_vaddr = arena(base + page);
	segment->p_filesz = pages(count);
	segment->p_memsz = pages(count);
	segment->p_align = pages(1);
	return segment;
}

void write_program(const char *name, struct program program)
{
	struct headers headers = {};
	struct native_phdr *segment;
	size_t size;

	/* Our own header names the right machine, word size and ABI. */
	headers.file = *(const struct native_hdr *)map_whole_file(own_path(), &size);
	headers.file.e_type = ET_EXEC;
	headers.file.e_entry = arena(program.page + 1);
	headers.file.e_phoff = offsetof(struct headers, segments);
	headers.file.e_phnum = 0;
	headers.file.e_shoff = 0;
	headers.file.e_shnum = 0;
	headers.file.e_shstrndx = 0;

	if (program.interpreter) {
		segment = add_segment(&headers, PT_INTERP, PF_R);
		segment->p_offset = offsetof(struct headers, interpreter);
		segment->p_filesz = strlen(program.interpreter) + 1;
		check(segment->p_filesz <= sizeof(headers.interpreter));
		memcpy(headers.interpreter, program.interpreter, segment->p_filesz);
	}
	add_load(&headers, PF_R, program.page, 0, 1);
	add_load(&headers, PF_R | PF_X, program.page, 1, PROGRAM_TEXT);
	segment = add_load(&headers, PF_R | PF_W, program.page, 1 + PROGRAM_TEXT, 1);
	segment->p_memsz += pages(program.bss);
	if (program.executable_bss)
		segment->p_flags |= PF_X;
	add_segment(&headers, PT_GNU_STACK, PF_R | PF_W | (program.executable_stack ? PF_X : 0));

	make_program(name, &headers, sizeof(headers));
	must(truncate(name, pages(PROGRAM_TEXT + 2)));
}

pid_t trace_exec(const char *path)
{
	pid_t pid = must(fork());

	if (!pid) {
		must(ptrace(PTRACE_TRACEME, 0, NULL, NULL));
		must(execl(path, path, NULL));
	}
	wait_parked(pid);
	return pid;
}

/* A 32-bit program may be reading a 64-bit kernel's module. */
static struct elf64_shdr section_header(const char *image, unsigned int index)
{
	const struct elf64_hdr *wide = (const void *)image;
	const struct elf32_hdr *narrow = (const void *)image;
	const struct elf32_shdr *section;

	if (image[EI_CLASS] == ELFCLASS64)
		return ((const struct elf64_shdr *)(image + wide->e_shoff))[index];
	section = (const struct elf32_shdr *)(image + narrow->e_shoff) + index;
	return (struct elf64_shdr){ .sh_name = section->sh_name, .sh_flags = section->sh_flags,
				    .sh_offset = section->sh_offset, .sh_size = section->sh_size };
}

/* arm64's loader fills these with stubs for far calls. In the file they are one byte of data. */
static bool is_for_stubs(const char *section)
{
	return kernel_is_arm64() &&
	       (strstr(section, ".plt") || strstr(section, ".ftrace_trampoline"));
}

unsigned int read_code_sections(const char *module, struct code_section *sections,
				unsigned int room)
{
	size_t size;
	const char *image = map_module(module, &size), *names;
	const struct elf64_hdr *wide = (const void *)image;
	const struct elf32_hdr *narrow = (const void *)image;
	unsigned int total, found = 0;
	bool is_wide;

	check(image);
	is_wide = image[EI_CLASS] == ELFCLASS64;
	total = is_wide ? wide->e_shnum : narrow->e_shnum;
	names = image + section_header(image, is_wide ? wide->e_shstrndx :
							narrow->e_shstrndx).sh_offset;

	for (unsigned int i = 1; i < total; i++) {
		struct elf64_shdr header = section_header(image, i);
		const char *name = names + header.sh_name;

		if (is_for_stubs(name))
			header.sh_size = 0;
		else if (!(header.sh_flags & SHF_EXECINSTR) || !header.sh_size)
			continue;
		check(found < room);
		sections[found++] = (struct code_section){ i, header.sh_size, name };
	}
	return found;
}
