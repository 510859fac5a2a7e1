// SPDX-License-Identifier: GPL-2.0
/* Finds the kernel or a module: as built, as installed, or as a debug file. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "../lib/unpack.h"
#include "../lib/util.h"
#include "find.h"

struct hunt {
	struct binary *binary;	/* its @elf is open once the file is found */
	const struct image *image;
	char *path;		/* of that */
	char *fault;		/* of one that may have been it */
};

/* Without a build id, only the length of the text can speak against a file. */
static bool is_the_code(const struct binary *binary, const struct image *image)
{
	const struct elf_file *elf = &binary->elf;
	__u64 length = image->offset + (image->end - image->start);
	__u64 section_size = elf_section_size(elf, binary->file->section);
	struct build_id id = build_id_of(elf);

	if (binary->build_id.size)
		return same_build_id(&id, &binary->build_id);
	if (binary->file->kind == FILE_KERNEL)
		return elf_symbol_value(elf, "_etext") - elf_symbol_value(elf, "_stext") == length;
	return section_size && section_size <= length;
}

static bool open_code(struct hunt *hunt, const char *path)
{
	struct elf_file *elf = &hunt->binary->elf;

	if (!unpacker_of(path))
		return elf_open(elf, path);
	if (!elf_open_packed(elf, path) && !hunt->fault)
		hunt->fault = format_string("%s could not unpack %s; is that program installed?",
					    unpacker_of(path), path);
	return elf->data;
}

/* Frees @path, which may be NULL. */
static void consider(struct hunt *hunt, char *path)
{
	struct binary *binary = hunt->binary;

	if (path && !hunt->path && open_code(hunt, path)) {
		if (is_the_code(binary, hunt->image) && elf_has_section(&binary->elf, ".symtab")) {
			hunt->path = path;
			return;
		}
		elf_close(&binary->elf);
	}
	free(path);
}

/* Returns what follows NAME.ko in @file_name, or NULL. A dash may stand for an underscore. */
static const char *after_module_name(const char *file_name, const char *name)
{
	for (; *name; name++, file_name++)
		if (*file_name != *name && !(*file_name == '-' && *name == '_'))
			return NULL;
	return strncmp(file_name, ".ko", 3) ? NULL : file_name + 3;
}

static void search_folder(struct hunt *hunt, const char *path)
{
	DIR *folder = hunt->path ? NULL : opendir(path);
	const struct dirent *entry;

	if (!folder)
		return;
	while (!hunt->path && (entry = readdir(folder))) {
		if (after_module_name(entry->d_name, hunt->binary->file->name))
			consider(hunt, format_string("%s/%s", path, entry->d_name));

		/* A link to a folder is not followed: /lib/modules has one to the source. */
		if (*entry->d_name != '.' &&
		    (entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN)) {
			char *inside = format_string("%s/%s", path, entry->d_name);

			search_folder(hunt, inside);
			free(inside);
		}
	}
	closedir(folder);
}

static void search(struct hunt *hunt, const char *place)
{
	const struct binary *binary = hunt->binary;
	bool is_kernel = binary->file->kind == FILE_KERNEL;

	if (is_kernel)
		consider(hunt, format_string("%s/vmlinux", place));
	else
		search_folder(hunt, place);

	/* A file of any other name may be it, but is not worth unpacking. */
	if (after_module_name(last_name(place), binary->file->name) ||
	    ((is_kernel || binary->build_id.size) && !unpacker_of(place)))
		consider(hunt, must_have(strdup(place)));
	consider(hunt, build_id_path(place, &binary->build_id, ".debug"));
}

/* Returns whether perf finds that file too. Only a build id keeps it from taking another. */
static bool find_installed(struct hunt *hunt, const char *release)
{
	const struct binary *binary = hunt->binary;
	bool is_kernel = binary->file->kind == FILE_KERNEL;
	char *debug_folder;

	consider(hunt, cache_path(&binary->build_id, "/elf"));
	if (hunt->path || !binary->build_id.size || !*release || strchr(release, '/'))
		return hunt->path;

	debug_folder = format_string(DEBUG_ROOT "/lib/modules/%s", release);
	if (is_kernel)
		consider(hunt, format_string(DEBUG_ROOT "/boot/vmlinux-%s", release));
	else
		search_folder(hunt, debug_folder + strlen(DEBUG_ROOT));
	if (hunt->path) {
		free(debug_folder);
		return strcmp(or_empty(unpacker_of(hunt->path)), "zstd");
	}
	search(hunt, debug_folder);
	consider(hunt, build_id_path(DEBUG_ROOT, &binary->build_id, ".debug"));
	free(debug_folder);
	return false;
}

static void read_functions(struct binary *binary)
{
	bool is_kernel = binary->file->kind == FILE_KERNEL;
	__u64 base = is_kernel ? elf_symbol_value(&binary->elf, "_stext") : 0;
	size_t count = elf_functions(&binary->elf, binary->file->section, &binary->functions);

	for (size_t i = 0; i < count; i++) {
		struct elf_function function = binary->functions[i];

		if (function.start < base)
			continue;
		function.start -= base;
		function.end -= base;
		binary->functions[binary->function_count++] = function;
	}
}

/* perf knows a module by a path that ends in its name, even if it reads the cache. */
static char *name_for_perf(const struct file *file, const char *installed)
{
	if (file->kind == FILE_KERNEL)
		return must_have(strdup("[kernel.kallsyms]"));
	if (installed && after_module_name(last_name(installed), file->name))
		return must_have(strdup(installed));
	return format_string("/%s.ko", file->name);
}

void find_kernel_code(struct binaries *binaries, struct binary *binary, const struct image *image)
{
	struct hunt hunt = { .binary = binary, .image = image };
	const struct file *file = binary->file;
	bool is_text = !strcmp(file->section, ".text"), installed = false, given;
	bool is_kernel = file->kind == FILE_KERNEL;

	/* Also the vsyscall page of Linux 2.6, or the stand-in for hidden addresses. */
	if (file->kind == FILE_KERNEL_TEXT || (is_kernel && !is_text))
		return;

	for (const char * const *place = binaries->search; *place; place++)
		search(&hunt, *place);
	given = hunt.path;
	if (!given)
		installed = find_installed(&hunt, binaries->origin->release) &&
			    !elf_is_debug_file(&binary->elf);
	binary->perf_finds_it = is_text && !given &&
				(installed || (is_kernel && binaries->same_kernel));
	read_functions(binary);
	binary->name = name_for_perf(file, installed ? hunt.path : NULL);

	if (given && !binary->build_id.size)
		note_unproven(binaries, binary);
	if (hunt.path && !binary->function_count)
		note_no_symbols(binaries, binary, "its file names no function in that section");
	else if (!hunt.path && !binary->perf_finds_it)
		note_no_symbols(binaries, binary, hunt.fault ? hunt.fault :
				is_kernel ? "its vmlinux is not here" : "its .ko is not here");
	free(hunt.path);
	free(hunt.fault);
}
