// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the files that were recorded. Left to itself, perf would read whatever
 * has that path today, and say nothing.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "../lib/build-id.h"
#include "../lib/util.h"
#include "find.h"

/* No vDSO is larger, and only its own headers say which bytes of it are read. */
#define VDSO_SIZE_MAX	0x100000

struct build_id build_id_of(const struct elf_file *elf)
{
	struct build_id id = {};

	id.size = elf_build_id(elf, id.bytes, sizeof(id.bytes));
	return id;
}

/* perf pads a short one with zeroes, and so do we. */
bool same_build_id(const struct build_id *a, const struct build_id *b)
{
	return !memcmp(a->bytes, b->bytes, sizeof(a->bytes));
}

static struct build_id recorded_id(const struct identity *identity)
{
	struct build_id id = { .size = identity->build_id_size };

	memcpy(id.bytes, identity->build_id, id.size);
	return id;
}

char *build_id_path(const char *folder, const struct build_id *id, const char *suffix)
{
	char text[2 * BUILD_ID_MAX + 1];

	for (unsigned int i = 0; i < id->size; i++)
		sprintf(text + 2 * i, "%02x", id->bytes[i]);
	return id->size ? format_string("%s/.build-id/%.2s/%s%s", folder, text, text + 2, suffix) :
			  NULL;
}

char *cache_path(const struct build_id *id, const char *suffix)
{
	char *cache = format_string("%s/.debug", or_empty(getenv("HOME")));
	char *path = build_id_path(cache, id, suffix);

	free(cache);
	return path;
}

void note_no_symbols(struct binaries *binaries, const struct binary *binary, const char *reason)
{
	if (binaries->warning_count < WARNINGS_SHOWN)
		binaries->warnings[binaries->warning_count] =
			format_string("%s: %s", binary->file->label, reason);
	binaries->warning_count++;
}

void note_unproven(struct binaries *binaries, const struct binary *binary)
{
	if (!binaries->unproven++)
		binaries->first_unproven = binary->file->label;
}

struct binary *binary_of(struct binaries *binaries, const struct image *image)
{
	struct file *file = image->file;
	struct binary *binary = file->user;

	if (binary)
		return binary;
	binary = zalloc(sizeof(*binary));
	binary->file = file_hold(file);
	binary->build_id = recorded_id(&file->identity);
	binary->next = binaries->list;
	binaries->list = binary;
	file->user = binary;

	if (file->kind == FILE_MAPPED)
		find_program(binaries, binary, image);
	else
		find_kernel_code(binaries, binary, image);
	return binary;
}

void binaries_meet_kernel(struct binaries *binaries, const struct identity *identity)
{
	struct build_id ours = {}, theirs = recorded_id(identity);

	ours.size = build_id_running(NULL, ours.bytes, sizeof(ours.bytes));
	binaries->same_kernel = theirs.size && same_build_id(&ours, &theirs);
}

struct build_id binaries_vdso_id(const struct binaries *binaries)
{
	struct elf_file vdso = { (const char *)getauxval(AT_SYSINFO_EHDR), VDSO_SIZE_MAX };
	struct build_id unmatched = { .size = BUILD_ID_MAX };

	if (binaries->same_kernel && vdso.data && build_id_of(&vdso).size)
		return build_id_of(&vdso);
	memset(unmatched.bytes, 0xff, sizeof(unmatched.bytes));
	return unmatched;
}

void binaries_warn(const struct binaries *binaries)
{
	size_t count = binaries->warning_count;

	for (size_t i = 0; i < count && i < WARNINGS_SHOWN; i++)
		complain("warning: no symbols for %s", binaries->warnings[i]);
	if (count > WARNINGS_SHOWN)
		complain("warning: nor for %zu more files", count - WARNINGS_SHOWN);
	if (count)
		complain("if you have what was recorded, say where with --search");
	if (binaries->unproven)
		complain("warning: no build id was recorded, so symbols may be wrong, for %s%s",
			 binaries->first_unproven, binaries->unproven > 1 ? " and others" : "");
	if (binaries->symbol_files.missed)
		pr_warning("there can be no folder of symbols beside this output, so hotspot may misname the kernel's functions, and any viewer a JIT's; write to a file with a plain name");
}

void binaries_free(struct binaries *binaries)
{
	for (size_t i = 0; i < WARNINGS_SHOWN; i++)
		free(binaries->warnings[i]);
	symbol_files_free(&binaries->symbol_files);
	while (binaries->list) {
		struct binary *binary = binaries->list;

		binaries->list = binary->next;
		binary->file->user = NULL;
		file_release(binary->file);
		elf_close(&binary->elf);
		free(binary->functions);
		free(binary->segments);
		free(binary->name);
		free(binary);
	}
}
