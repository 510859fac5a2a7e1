// SPDX-License-Identifier: GPL-2.0
/*
 * samply has one map of the kernel for all time, so each piece of code gets one
 * place in the perf.data: where it was first sampled or, if other code has been
 * there, at a spare address. hotspot takes names from the running kernel unless
 * a place has an ELF file, so each gets one.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../lib/util.h"
#include "perf-kernel.h"

/* No kernel has code at these. The first stretch is for what is unattributed. */
#define NOWHERE		0xfe00000000000000ULL
#define PLACE_SIZE_MAX	0x80000000ULL

struct place {
	struct place *next;
	__u64 start, size;
	struct symbol_file *symbols;	/* may be NULL */
	struct elf_function whole;	/* of generated code, which is one function */
};

/* The last mapping of an address wins, and so this follows each that is for perf. */
static void tell_others(struct perf_kernel *kernel, __u64 start, const struct symbol_file *symbols)
{
	if (symbols)
		perf_put_kernel_file(kernel->file, &(struct perf_mapping){
			start, start + symbols->size, 0, symbols->path, NULL });
}

static __u64 prepare_nowhere(struct perf_kernel *kernel, __u64 address)
{
	if (!kernel->has_nowhere)
		tell_others(kernel, NOWHERE, symbol_files_add(&kernel->binaries->symbol_files,
							      "[unattributed]", PLACE_SIZE_MAX));
	kernel->has_nowhere = true;
	return NOWHERE + address % PLACE_SIZE_MAX;
}

/* The same kernel lies elsewhere after each boot. */
static bool runs_here_now(const struct perf_kernel *kernel, const struct binary *binary,
			  __u64 start)
{
	char line[512], *rest;
	bool found = false;
	FILE *symbols;

	if (binary->file->kind != FILE_KERNEL || !kernel->binaries->same_kernel)
		return false;
	symbols = fopen("/proc/kallsyms", "re");
	if (!symbols)
		return false;
	while (!found && fgets(line, sizeof(line), symbols))
		found = strtoull(line, &rest, 16) == start && !strcmp(rest, " T _stext\n");
	fclose(symbols);
	return found;
}

static void add_symbols(struct perf_kernel *kernel, struct place *place,
			const struct binary *binary)
{
	const struct file *file = binary->file;

	if (!binary->function_count && runs_here_now(kernel, binary, place->start))
		return;
	place->symbols = symbol_files_add(&kernel->binaries->symbol_files, file->label,
					  place->size);
	if (!place->symbols)
		return;
	place->symbols->functions = binary->functions;
	place->symbols->function_count = binary->function_count;
	if (file->kind == FILE_KERNEL_TEXT) {
		place->whole = (struct elf_function){ .end = place->size, .name = file->name };
		place->symbols->functions = &place->whole;
		place->symbols->function_count = 1;
	}
}

/* Returns the place of what @image is a piece of, or NULL if that is absurdly large. */
static struct place *place_of(struct perf_kernel *kernel, struct binary *binary,
			      const struct image *image)
{
	struct image whole = { image->start - image->offset, image->end, .file = image->file };
	__u64 size = whole.end - whole.start;
	struct place *place = binary->place;

	if (whole.start >= whole.end || size > PLACE_SIZE_MAX)
		return NULL;
	if (place && size <= place->size)
		return place;

	if (images_overlap(&kernel->taken, whole.start, whole.end)) {
		whole.start = NOWHERE + PLACE_SIZE_MAX * ++kernel->spare_used;
		whole.end = whole.start + size;
	}
	images_add(&kernel->taken, &whole);
	place = zalloc(sizeof(*place));
	*place = (struct place){ .next = kernel->places, .start = whole.start, .size = size };
	kernel->places = place;
	binary->place = place;
	add_symbols(kernel, place, binary);
	return place;
}

static void tell_text(struct perf_kernel *kernel, const struct image *image)
{
	struct perf_mapping text = {
		image->start, image->end, image->start, "[kernel.kallsyms]_stext", NULL
	};
	/* If all of its modules are loaded, perf turns to /proc/kcore and ignores our maps. */
	struct perf_mapping absent_module = { 2, 3, 0, "[profev.export]", NULL };

	perf_put_kernel_mapping(kernel->file, &text);
	perf_put_kernel_mapping(kernel->file, &absent_module);
	kernel->has_text = true;
}

/*
 * perf reads the symbols of a module's .text, and of no other section. It gets
 * them right only for the first mapping of that name.
 */
static bool tell_as_usual(struct perf_kernel *kernel, struct binary *binary,
			  const struct image *piece)
{
	struct perf_mapping module = { piece->start, piece->end, 0, binary->name, NULL };
	__u64 key = hash_text(0, binary->file->name);

	if (!binary->perf_finds_it || table_find(&kernel->modules, key))
		return false;
	table_add(&kernel->modules, zalloc(sizeof(struct entry)), key);
	binary->listed = true;
	if (binary->file->kind == FILE_KERNEL)
		tell_text(kernel, piece);
	else
		perf_put_kernel_mapping(kernel->file, &module);
	return true;
}

/* Narrows @piece to the function at @address and returns it, or to the gap between two. */
static const char *narrow(struct image *piece, const struct binary *binary, __u64 address)
{
	const struct elf_function *functions = binary->functions, *function = NULL;
	__u64 offset = piece->offset + (address - piece->start), start = 0, end = ~0ULL;
	size_t low = 0, high = binary->function_count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (functions[middle].end <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	if (low < binary->function_count && functions[low].start <= offset) {
		function = &functions[low];
		start = function->start;
		end = function->end;
	} else {
		start = low ? functions[low - 1].end : start;
		end = low < binary->function_count ? functions[low].start : end;
	}

	if (end - offset < piece->end - address)
		piece->end = address + (end - offset);
	if (start > piece->offset) {
		piece->start += start - piece->offset;
		piece->offset = start;
	}
	return function ? function->name : NULL;
}

/* perf puts a symbol at the start of its mapping, so each function needs one, of its own name. */
static void tell_function(struct perf_kernel *kernel, const struct binary *binary,
			  struct image *piece, __u64 address)
{
	const char *function = narrow(piece, binary, address);
	char *name = format_string("%s%s%s", binary->file->label, function ? " " : "",
				   or_empty(function));

	perf_put_kernel_mapping(kernel->file,
				&(struct perf_mapping){ piece->start, piece->end, 0, name, NULL });
	if (function)
		perf_put_kernel_symbol(kernel->file, piece->start, piece->end, function);
	free(name);
}

static void tell_piece(struct perf_kernel *kernel, struct binary *binary, __u64 address)
{
	const struct place *place = binary->place;
	struct image piece = { place->start, place->start + place->size, .file = binary->file };

	if (binary->file->kind == FILE_KERNEL_TEXT)
		perf_put_kernel_symbol(kernel->file, piece.start, piece.end, binary->file->name);
	else if (!tell_as_usual(kernel, binary, &piece))
		tell_function(kernel, binary, &piece, address);
	images_add(&kernel->pieces, &piece);
	tell_others(kernel, place->start, place->symbols);
}

static __u64 prepare_address(struct perf_kernel *kernel, __u64 address)
{
	const struct image *image = model_image(kernel->model, NULL, address, true);
	struct binary *binary = image ? binary_of(kernel->binaries, image) : NULL;
	const struct place *place = image ? place_of(kernel, binary, image) : NULL;
	__u64 shown;

	if (!place)
		return prepare_nowhere(kernel, address);
	shown = place->start + image->offset + (address - image->start);
	if (!images_find(&kernel->pieces, shown))
		tell_piece(kernel, binary, shown);
	if (binary->listed && binary->file->kind == FILE_KERNEL && shown == address)
		kernel->text = *image;
	return shown;
}

__u64 perf_kernel_prepare(struct perf_kernel *kernel, __u64 address)
{
	size_t slot = address % KNOWN_ADDRESSES;

	/* It cannot move, so not even a loss makes it doubtful. */
	if (address >= kernel->text.start && address < kernel->text.end)
		return address;
	if (kernel->known[slot].address != address ||
	    kernel->known[slot].changes != kernel->changes + 1) {
		kernel->known[slot].address = address;
		kernel->known[slot].shown = prepare_address(kernel, address);
		kernel->known[slot].changes = kernel->changes + 1;
	}
	return kernel->known[slot].shown;
}

void perf_kernel_update(struct perf_kernel *kernel, const struct record *record)
{
	if (record_is(record, RECORDS_OF_KERNEL_CODE | RECORD_BIT(RECORD_LOST)))
		kernel->changes++;
	if (record->type == RECORD_LOAD_KERNEL && record->identity &&
	    !strcmp(or_empty(record->name), "[kernel]"))
		binaries_meet_kernel(kernel->binaries, record->identity);
}

void perf_kernel_finish(struct perf_kernel *kernel)
{
	/* Without a kernel, perf warns about kptr_restrict. No sample is in this one. */
	struct perf_mapping no_text = { 1, 2, 1, "[kernel.kallsyms]_stext", NULL };

	if (!kernel->has_text)
		perf_put_kernel_mapping(kernel->file, &no_text);
}

void perf_kernel_free(struct perf_kernel *kernel)
{
	while (kernel->places) {
		struct place *place = kernel->places;

		kernel->places = place->next;
		free(place);
	}
	images_clear(&kernel->taken);
	images_clear(&kernel->pieces);
	table_clear(&kernel->modules, free);
}
