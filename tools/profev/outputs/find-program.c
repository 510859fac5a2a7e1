// SPDX-License-Identifier: GPL-2.0
/*
 * Finds a program or a library. A sample is known by its offset in the file, and
 * a file that is split or rewritten keeps its build id but not its offsets.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../lib/escape.h"
#include "../lib/util.h"
#include "find.h"
#include "kept-files.h"

#define PATHLESS	(RECORD_DELETED | RECORD_SHORT_NAME | RECORD_FOREIGN)
#define SEGMENTS_MAX	16

struct hunt {
	const struct image *image;
	struct build_id id;	/* the recorded one, or else that of @program */

	char *program;		/* has the code at the recorded offsets */
	char *debug;		/* has the symbols of that build, and no code */
	char *rewritten;	/* of that build, with the code at other offsets */
};

/* Whether @image is just the pages that loading @segment maps, of any usual size. */
static bool maps_segment(const struct image *image, const struct elf_segment *segment,
			 bool check_offset, __u64 *page_start)
{
	for (__u64 page = 4096; page <= 65536; page *= 4) {
		__u64 skip = segment->address % page;

		*page_start = segment->address - skip;
		if (image->end - image->start == ((skip + segment->size + page - 1) & -page) &&
		    (!check_offset || image->offset == segment->offset - skip))
			return true;
	}
	return false;
}

/* Finds the only segment that @image can be, and says where it was in the file that ran. */
static bool find_segment(const struct elf_file *elf, const struct image *image,
			 struct elf_segment *found)
{
	bool has_offsets = !elf_is_debug_file(elf);
	struct elf_segment segment;
	unsigned int count = 0;
	__u64 page_start;

	for (unsigned int i = 0; elf_next_code(elf, &i, &segment);) {
		if (!maps_segment(image, &segment, has_offsets, &page_start))
			continue;
		*found = segment;
		found->offset = image->offset + (segment.address - page_start);
		count++;
	}
	return count == 1;
}

/* Returns where in @hunt the file belongs, or NULL if it is some other. */
static char **judge(struct hunt *hunt, const struct elf_file *elf)
{
	__u64 size = hunt->image->file->identity.size;
	struct build_id id = build_id_of(elf);
	bool same_size = !size || size == elf->size;
	struct elf_segment segment;

	if (hunt->id.size ? !same_build_id(&id, &hunt->id) : !same_size)
		return NULL;
	if (elf_is_debug_file(elf))
		return &hunt->debug;
	if (!same_size && !find_segment(elf, hunt->image, &segment))
		return &hunt->rewritten;
	if (!hunt->program)
		hunt->id = id;
	return &hunt->program;
}

/* Frees @path, which may be NULL. The first file of each kind is kept. */
static void consider(struct hunt *hunt, char *path)
{
	struct elf_file elf;

	if (path && elf_open(&elf, path)) {
		char **kind = judge(hunt, &elf);

		if (kind && !*kind)
			*kind = realpath(path, NULL);
		elf_close(&elf);
	}
	free(path);
}

/* @place is the file itself, or holds it under some tail of its path; the longest wins. */
static void search(struct hunt *hunt, const char *place)
{
	const char *tail = hunt->image->file->name;

	if (hunt->id.size || !strcmp(last_name(place), last_name(tail)))
		consider(hunt, must_have(strdup(place)));
	for (; tail; tail = *tail ? strchr(tail + 1, '/') : NULL) {
		consider(hunt, format_string("%s/%s", place, tail));
		if (hunt->id.size)
			consider(hunt, format_string("%s/%s.debug", place, tail));
	}
	consider(hunt, build_id_path(place, &hunt->id, ".debug"));
}

/* For lack of a build id. A recording of version 1 has not even a size or a time. */
static bool looks_unchanged(const struct binaries *binaries, const struct file *file)
{
	const struct identity *was = &file->identity;
	struct stat now;

	if (file->flags & PATHLESS || stat(file->name, &now))
		return false;
	if (was->size)
		return (__u64)now.st_mtim.tv_sec == (__u64)was->mtime_sec &&
		       (__u64)now.st_mtim.tv_nsec == was->mtime_nsec;
	return now.st_ino == was->inode &&
	       (!binaries->recorded || (__u64)now.st_ctime <= binaries->recorded);
}

static void follow_debug_link(struct hunt *hunt, const char *path)
{
	int length = last_name(path) - path;
	struct elf_file elf;
	const char *link;

	if (!elf_open(&elf, path))
		return;
	link = elf_debug_link(&elf);
	if (link) {
		consider(hunt, format_string("%.*s%s", length, path, link));
		consider(hunt, format_string("%.*s.debug/%s", length, path, link));
		consider(hunt, format_string(DEBUG_ROOT "%.*s%s", length, path, link));
	}
	elf_close(&elf);
}

/* perf prefers what it finds there to the @path that it is given, going by the build id alone. */
static void look_where_perf_does(struct hunt *hunt, const char *path)
{
	if (!hunt->id.size)
		return;
	follow_debug_link(hunt, path);
	consider(hunt, cache_path(&hunt->id, "/elf"));
	consider(hunt, cache_path(&hunt->id, "/debug"));
	consider(hunt, build_id_path(DEBUG_ROOT, &hunt->id, ".debug"));
	consider(hunt, format_string(DEBUG_ROOT "%s", path));
	consider(hunt, format_string(DEBUG_ROOT "%s.debug", path));
}

/* Keeps the functions that lie in one of @program's segments, or in @only, by their offsets. */
static void move_to_offsets(struct binary *binary, const struct elf_file *program,
			    const struct elf_segment *only)
{
	size_t count = binary->function_count;

	binary->function_count = 0;
	for (size_t i = 0; i < count; i++) {
		struct elf_function function = binary->functions[i];
		struct elf_segment segment = *only;
		unsigned int next = 0;

		while (function.start - segment.address >= segment.size &&
		       elf_next_code(program, &next, &segment))
			;
		if (function.start - segment.address >= segment.size)
			continue;
		function.start += segment.offset - segment.address;
		function.end += segment.offset - segment.address;
		binary->functions[binary->function_count++] = function;
	}
}

/* Gives viewers a file of our own, with the names in @source. Returns why not, or NULL. */
static const char *stand_in(struct binaries *binaries, struct binary *binary,
			    const struct hunt *hunt, const char *source,
			    const struct elf_file *program)
{
	const struct image *image = hunt->image;
	struct elf_segment segment = {};
	struct symbol_file *file;

	if (!elf_open(&binary->elf, source) ||
	    (!program->data && !find_segment(&binary->elf, image, &segment)))
		return "its debug file does not fit what was mapped; the program itself would help";
	file = symbol_files_add(&binaries->symbol_files, last_name(binary->file->name),
				image->offset + (image->end - image->start));
	if (!file)
		return "they need a folder beside the output";

	binary->function_count = elf_functions(&binary->elf, NULL, &binary->functions);
	move_to_offsets(binary, program, &segment);
	file->functions = binary->functions;
	file->function_count = binary->function_count;
	for (size_t i = 0; i < file->function_count; i++)
		if (file->functions[i].end > file->size)
			file->size = file->functions[i].end;
	binary->name = must_have(strdup(file->path));
	binary->build_id = file->build_id;
	return NULL;
}

static bool was_replaced(const struct file *file)
{
	return !(file->flags & PATHLESS) && !access(file->name, F_OK);
}

static char *name_of_nothing(const struct binary *binary)
{
	const struct file *file = binary->file;

	if (was_replaced(file))
		return format_string("%s (changed)", file->name);
	if (binary->build_id.size || file->flags & PATHLESS)
		return must_have(strdup(file->label));
	return format_string("%s (missing)", file->name);
}

static const char *why_missing(const struct hunt *hunt, const struct hunt *perfs)
{
	if (hunt->rewritten || perfs->rewritten)
		return "the file with its build id has been rewritten, and the code may have moved";
	return was_replaced(hunt->image->file) ? "it has changed since it was recorded" :
						 "it is not here";
}

static bool has_symbols(const struct elf_file *elf)
{
	return elf_has_section(elf, ".symtab") || elf_has_section(elf, ".dynsym");
}

/* perf looks in the first of these that a file has, and takes one without the id for another. */
static bool hides_build_id_from_perf(const struct elf_file *elf)
{
	static const char * const sections[] = { ".note.gnu.build-id", ".notes", ".note" };

	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		if (elf_has_section(elf, sections[i]))
			return !elf_has_build_id_in(elf, sections[i]);
	return true;
}

/* Gives viewers the program itself. Returns why they will find no symbols, or NULL. */
static const char *point_at(struct binaries *binaries, struct binary *binary,
			    const struct hunt *hunt, const struct hunt *perfs,
			    const struct elf_file *program)
{
	const char *path = hunt->program;

	/* With it, perf will notice a later change. samply would reject one that is cut short. */
	if (elf_build_id_size(program) <= BUILD_ID_MAX)
		binary->build_id = hunt->id;
	if (!path)
		return NULL;

	/* Through a link, perf would miss a debug file that it finds by the path. */
	if (!perfs->debug || strstr(perfs->debug, "/.build-id/"))
		path = symbol_files_tell_apart(&binaries->symbol_files, path, &hunt->id);

	/* perf takes any path that starts like this for a JIT's map. */
	binary->name = format_string("%s%s", strncmp(path, "/tmp/perf-", 10) ? "" : "/.", path);
	if (!is_plain_text(path) && !perfs->program)
		return "perf cannot be given such a name";
	if (!elf_is_elf(program) || perfs->program || has_symbols(program))
		return NULL;
	if (elf_has_section(program, ".text"))
		return "it is stripped; its debug file would help";
	return "it has no section headers; its debug file would help";
}

static void keep_segments(struct binary *binary, const struct elf_file *program)
{
	binary->segments = zalloc(SEGMENTS_MAX * sizeof(*binary->segments));
	for (unsigned int i = 0; binary->segment_count < SEGMENTS_MAX &&
	     elf_next_segment(program, &i, &binary->segments[binary->segment_count]);)
		binary->segment_count++;
}

/* Returns why viewers will have no symbols, or NULL. */
static const char *choose(struct binaries *binaries, struct binary *binary,
			  const struct hunt *hunt, const struct hunt *perfs)
{
	const char *path = hunt->program ? hunt->program : perfs->program;
	const char *debug = hunt->debug ? hunt->debug : perfs->debug, *fault;
	struct elf_file program = {};
	bool unwinding = binaries->origin->register_mask, misleading, stripped;

	if (path)
		elf_open(&program, path);

	/* perf takes the offsets from the debug file unless it has one with dynamic symbols. */
	misleading = perfs->rewritten || (perfs->debug && !elf_has_section(&program, ".dynsym"));
	misleading |= hunt->id.size && has_symbols(&program) && hides_build_id_from_perf(&program);
	stripped = hunt->debug && !perfs->debug && !elf_has_section(&program, ".symtab") &&
		   binaries->symbol_files.folder && !unwinding;

	if (!path && !debug) {
		fault = why_missing(hunt, perfs);
	} else if (!path || misleading || stripped) {
		fault = stand_in(binaries, binary, hunt, debug ? debug : path, &program);
	} else {
		fault = point_at(binaries, binary, hunt, perfs, &program);
		if (unwinding && elf_has_section(&program, ".eh_frame_hdr"))
			keep_segments(binary, &program);
	}
	if (misleading && fault)
		binary->build_id.size = 0;
	elf_close(&program);
	return fault;
}

/* Returns whether "record" has kept it. Such a copy needs no build id to prove it. */
static bool look_among_kept(struct hunt *hunt, const struct binaries *binaries)
{
	const struct file *file = hunt->image->file;

	if (!(binaries->origin->flags & ORIGIN_KEPT_FILES))
		return false;
	if (binaries->kept)
		consider(hunt, kept_find(binaries->kept, file));
	for (const char * const *place = binaries->search; *place; place++)
		consider(hunt, kept_find(*place, file));
	return hunt->program;
}

static void free_hunt(struct hunt *hunt)
{
	free(hunt->program);
	free(hunt->debug);
	free(hunt->rewritten);
}

void find_program(struct binaries *binaries, struct binary *binary, const struct image *image)
{
	struct hunt hunt = { .image = image, .id = binary->build_id }, perfs = { .image = image };
	const struct file *file = binary->file;
	bool unchanged = looks_unchanged(binaries, file), kept = false;
	const char *fault;

	/* The original is better, as its debug file is found by its path. */
	if (!unchanged || !hunt.id.size)
		kept = look_among_kept(&hunt, binaries);
	if (!kept && *file->name == '/' && (hunt.id.size || unchanged))
		consider(&hunt, must_have(strdup(file->name)));

	/* Under the name that was recorded, and not where its links lead. */
	if (!kept && hunt.program) {
		free(hunt.program);
		hunt.program = must_have(strdup(file->name));
	}
	if (!hunt.program)
		kept = look_among_kept(&hunt, binaries);
	for (const char * const *place = binaries->search; *place; place++)
		search(&hunt, *place);
	perfs.id = hunt.id;
	look_where_perf_does(&perfs, hunt.program ? hunt.program : file->name);

	if ((hunt.program || hunt.debug) && !binary->build_id.size && !kept)
		note_unproven(binaries, binary);
	fault = choose(binaries, binary, &hunt, &perfs);
	if (fault)
		note_no_symbols(binaries, binary, fault);
	if (!binary->name)
		binary->name = name_of_nothing(binary);
	binary->listed = binary->build_id.size;
	free_hunt(&hunt);
	free_hunt(&perfs);
}
