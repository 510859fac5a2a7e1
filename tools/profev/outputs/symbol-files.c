// SPDX-License-Identifier: GPL-2.0
/*
 * An ELF file is the one source of names that perf, hotspot and samply all read.
 * Each export has a folder of its own, since hotspot would not notice another's.
 */
#include <dirent.h>
#include <elf.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../lib/escape.h"
#include "../lib/util.h"
#include "../sources/system.h"
#include "symbol-files.h"

#define STAMP_DIGITS	16
#define NAME_LENGTH_MAX	200
#define BASE		0x10000		/* samply passes over a symbol at address 0 */

enum { TEXT = 1, NOTE, SYMBOLS, STRINGS, SECTIONS };

/* The table of strings starts with these. */
struct section_names {
	char none[1], text[6], note[19], symbols[8], strings[8];
};

/* The symbols and the strings follow. */
struct head {
	Elf64_Ehdr file;
	Elf64_Phdr segments[2];
	Elf64_Shdr sections[SECTIONS];
	struct {
		Elf64_Nhdr header;
		char owner[4];
		__u8 bytes[16];
	} note;
};

/* Viewers may choose an unwinder by it, so it is that of this program. */
static Elf64_Half our_machine(void)
{
	unsigned long first_page = getauxval(AT_PHDR) & -getauxval(AT_PAGESZ);

	return ((const Elf32_Ehdr *)first_page)->e_machine;
}

void symbol_files_begin(struct symbol_files *files, const char *output)
{
	char *copy, *folder;

	if (!output)
		return;
	copy = must_have(strdup(output));
	folder = realpath(dirname(copy), NULL);
	files->stamp = clock_now(CLOCK_REALTIME) ^ (__u64)getpid() << 40;

	/* perf takes any path that starts with "/tmp/perf-" for a JIT's map. */
	if (folder && is_plain_text(folder) && is_plain_text(last_name(output))) {
		files->parent = format_string("%s%s/%s.symbols",
					      strncmp(folder, "/tmp/perf-", 10) &&
					      strcmp(folder, "/tmp") ? "" : "/.",
					      folder[1] ? folder : "", last_name(output));
		files->folder = format_string("%s/%0*llx", files->parent, STAMP_DIGITS,
					      files->stamp);
	}
	free(folder);
	free(copy);
}

struct taken_name {
	struct entry entry;
	struct build_id id;
};

static struct taken_name *find_name(const struct symbol_files *files, const char *path)
{
	return table_find(&files->names, hash_text(0, last_name(path)));
}

static struct taken_name *take_name(struct symbol_files *files, const char *path)
{
	struct taken_name *name = zalloc(sizeof(*name));

	table_add(&files->names, &name->entry, hash_text(0, last_name(path)));
	return name;
}

/* No brackets, or perf would take it for the kernel's object of that name. */
static char *unused_path(const struct symbol_files *files, const char *name)
{
	char plain[NAME_LENGTH_MAX + 1] = "_", *path;

	for (size_t length = 0; *name && length < NAME_LENGTH_MAX; name++) {
		bool fit = *name >= ' ' && *name <= '~' && *name != '/' && (length || *name != '.');

		if (*name != '[' && *name != ']')
			plain[length++] = fit ? *name : '_';
	}
	path = format_string("%s/%s", files->folder, plain);
	for (size_t n = files->files.count ? files->files.count : 1; find_name(files, path); n++) {
		free(path);
		path = format_string("%s/%s #%zu", files->folder, plain, n + 1);
	}
	return path;
}

struct symbol_file *symbol_files_add(struct symbol_files *files, const char *name, __u64 size)
{
	__u64 id[] = { files->stamp, files->files.count };
	struct symbol_file *file;

	files->missed = !files->folder;
	if (files->missed)
		return NULL;
	file = zalloc(sizeof(*file));
	file->path = unused_path(files, name);
	file->size = size;
	file->build_id.size = sizeof(id);
	memcpy(file->build_id.bytes, id, sizeof(id));
	table_add(&files->files, &file->entry, hash_text(0, file->path));
	take_name(files, file->path);
	return file;
}

const char *symbol_files_tell_apart(struct symbol_files *files, const char *path,
				    const struct build_id *id)
{
	const struct taken_name *name = find_name(files, path);
	struct symbol_file *link;

	if (!name) {
		take_name(files, path)->id = *id;
		return path;
	}
	if (id->size && !memcmp(name->id.bytes, id->bytes, sizeof(id->bytes)))
		return path;
	if (!files->folder) {
		pr_warning("perf report may mix up %s and another file of that name", path);
		return path;
	}
	link = symbol_files_add(files, last_name(path), 0);
	link->target = must_have(strdup(path));
	return link->path;
}

static void put_head(FILE *out, const struct symbol_file *file, size_t strings_size)
{
	size_t symbols_size = (1 + file->function_count) * sizeof(Elf64_Sym);
	struct head head = {
		.file = {
			.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
				     htobe16(1) == 1 ? ELFDATA2MSB : ELFDATA2LSB, EV_CURRENT },
			.e_type = ET_DYN,
			.e_machine = our_machine(),
			.e_version = EV_CURRENT,
			.e_phoff = offsetof(struct head, segments),
			.e_shoff = offsetof(struct head, sections),
			.e_ehsize = sizeof(head.file),
			.e_phentsize = sizeof(*head.segments),
			.e_phnum = ARRAY_SIZE(head.segments),
			.e_shentsize = sizeof(*head.sections),
			.e_shnum = SECTIONS,
			.e_shstrndx = STRINGS,
		},
		.segments = {
			{ .p_type = PT_LOAD, .p_flags = PF_R | PF_X, .p_vaddr = BASE,
			  .p_align = 1, .p_filesz = file->size, .p_memsz = file->size },
			{ .p_type = PT_NOTE, .p_flags = PF_R, .p_align = 4,
			  .p_offset = offsetof(struct head, note), .p_filesz = sizeof(head.note) },
		},
		.sections = {
			[TEXT] = { offsetof(struct section_names, text), SHT_NOBITS,
				   .sh_flags = SHF_ALLOC | SHF_EXECINSTR, .sh_addr = BASE,
				   .sh_size = file->size },
			[NOTE] = { offsetof(struct section_names, note), SHT_NOTE,
				   .sh_offset = offsetof(struct head, note),
				   .sh_size = sizeof(head.note), .sh_addralign = 4 },
			[SYMBOLS] = { offsetof(struct section_names, symbols), SHT_SYMTAB,
				      .sh_offset = sizeof(head), .sh_size = symbols_size,
				      .sh_link = STRINGS, .sh_info = 1,
				      .sh_entsize = sizeof(Elf64_Sym) },
			[STRINGS] = { offsetof(struct section_names, strings), SHT_STRTAB,
				      .sh_offset = sizeof(head) + symbols_size,
				      .sh_size = strings_size },
		},
		.note = { { sizeof("GNU"), sizeof(head.note.bytes), NT_GNU_BUILD_ID }, "GNU", {} },
	};

	memcpy(head.note.bytes, file->build_id.bytes, sizeof(head.note.bytes));
	fwrite(&head, sizeof(head), 1, out);
}

static void put_file(FILE *out, const struct symbol_file *file)
{
	static const struct section_names names = {
		"", ".text", ".note.gnu.build-id", ".symtab", ".strtab"
	};
	size_t strings_size = sizeof(names);

	/* The first symbol is all zeroes. */
	fseek(out, sizeof(struct head) + sizeof(Elf64_Sym), SEEK_SET);
	for (size_t i = 0; i < file->function_count; i++) {
		const struct elf_function *function = &file->functions[i];
		Elf64_Sym symbol = {
			.st_name = strings_size,
			.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
			.st_shndx = TEXT,
			.st_value = BASE + function->start,
			.st_size = function->end - function->start,
		};

		fwrite(&symbol, sizeof(symbol), 1, out);
		strings_size += strlen(function->name) + 1;
	}
	fwrite(&names, sizeof(names), 1, out);
	for (size_t i = 0; i < file->function_count; i++)
		fwrite(file->functions[i].name, strlen(file->functions[i].name) + 1, 1, out);
	fseek(out, 0, SEEK_SET);
	put_head(out, file, strings_size);
}

/* @context is the first errno, if any. */
static void write_file(void *context, void *entry)
{
	const struct symbol_file *file = entry;
	int *error = context;
	FILE *out = *error || file->target ? NULL : fopen(file->path, "wx");

	if (file->target) {
		if (!*error && symlink(file->target, file->path))
			*error = errno;
	} else if (out) {
		put_file(out, file);
		if (ferror(out) | fclose(out))
			*error = errno;
	} else if (!*error) {
		*error = errno;
	}
}

static void remove_folder(int parent, const char *name)
{
	int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
	DIR *folder = fd < 0 ? NULL : fdopendir(fd);
	const struct dirent *entry;

	if (!folder)
		return;
	while ((entry = readdir(folder)))
		unlinkat(fd, entry->d_name, 0);
	closedir(folder);
	unlinkat(parent, name, AT_REMOVEDIR);
}

static void remove_earlier(const struct symbol_files *files)
{
	DIR *parent = opendir(files->parent);
	const struct dirent *entry;

	if (!parent)
		return;
	while ((entry = readdir(parent)))
		if (strspn(entry->d_name, "0123456789abcdef") == STAMP_DIGITS &&
		    !entry->d_name[STAMP_DIGITS] && strcmp(entry->d_name, last_name(files->folder)))
			remove_folder(dirfd(parent), entry->d_name);
	closedir(parent);
	rmdir(files->parent);
}

static void write_files(struct symbol_files *files)
{
	int error = 0;

	if ((mkdir(files->parent, 0700) && errno != EEXIST) || mkdir(files->folder, 0700))
		error = errno;
	table_for_each(&files->files, write_file, &error);
	if (!error)
		return;
	remove_folder(AT_FDCWD, files->folder);
	rmdir(files->parent);
	die("%s: %s", files->parent, strerror(error));
}

void symbol_files_publish(struct symbol_files *files, struct draft *draft)
{
	sigset_t all, before;

	if (!files->folder) {
		draft_publish(draft);
		return;
	}

	/* A signal must leave both, or neither. */
	draft_flush(draft);
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	if (files->files.count)
		write_files(files);
	draft_publish(draft);
	remove_earlier(files);
	sigprocmask(SIG_SETMASK, &before, NULL);
}

static void free_file(void *entry)
{
	struct symbol_file *file = entry;

	free(file->path);
	free(file->target);
	free(file);
}

void symbol_files_free(struct symbol_files *files)
{
	table_clear(&files->files, free_file);
	table_clear(&files->names, free);
	free(files->folder);
	free(files->parent);
}
