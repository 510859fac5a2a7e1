// SPDX-License-Identifier: GPL-2.0
/* Works out where a running process's files have had their code, from what is left of them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "../lib/elf-file.h"
#include "../lib/io.h"
#include "../lib/util.h"
#include "system.h"
#include "text-places.h"

#define DELETED		" (deleted)"

static bool parse_mapping(char *line, struct mapping *mapping)
{
	struct place *place = &mapping->place;
	unsigned int major, minor;
	int name = 0;

	if (sscanf(line, "%llx-%llx %*s %llx %x:%x %llu %n", &place->start, &place->end,
		   &place->offset, &major, &minor, &mapping->inode, &name) != 6 ||
	    line[name] != '/')
		return false;
	mapping->device = makedev(major, minor);
	mapping->name = must_have(strndup(line + name, strcspn(line + name, "\n")));
	return true;
}

static int by_file(const void *left, const void *right)
{
	const struct mapping *a = left, *b = right;

	if (a->device != b->device)
		return a->device < b->device ? -1 : 1;
	return a->inode < b->inode ? -1 : a->inode > b->inode;
}

static FILE *open_maps(pid_t pid)
{
	char *path = format_string("/proc/%d/maps", pid);
	FILE *maps = fopen(path, "re");

	free(path);
	return maps;
}

/* Those of files, with each file's together. */
static size_t read_mappings(pid_t pid, struct mapping **mappings)
{
	size_t count = 0, room = 0, line_room = 0;
	FILE *maps = open_maps(pid);
	char *line = NULL;

	if (!maps)
		return 0;
	while (getline(&line, &line_room, maps) > 0) {
		if (count == room) {
			room = 2 * room + 64;
			*mappings = must_have(reallocarray(*mappings, room, sizeof(**mappings)));
		}
		count += parse_mapping(line, *mappings + count);
	}
	free(line);
	fclose(maps);
	if (count)
		qsort(*mappings, count, sizeof(**mappings), by_file);
	return count;
}

/* Only the first way reaches a deleted file, and it takes a privilege. */
static int open_mapped(pid_t pid, const struct mapping *mapping)
{
	char *path = format_string("/proc/%d/map_files/%llx-%llx", pid, mapping->place.start,
				   mapping->place.end);
	int fd = open_regular(path);

	free(path);
	if (fd >= 0)
		return fd;
	path = format_string("/proc/%d/root%s", pid, mapping->name);
	fd = open_regular(path);
	free(path);
	return fd;
}

static unsigned int path_flags(char *name, const struct stat *status)
{
	size_t length = strlen(name), mark = strlen(DELETED);
	struct stat ours;

	if (!stat(name, &ours) && ours.st_dev == status->st_dev && ours.st_ino == status->st_ino)
		return 0;
	if (length <= mark || strcmp(name + length - mark, DELETED))
		return RECORD_FOREIGN;
	name[length - mark] = '\0';
	return RECORD_DELETED;
}

/* The file's code, if its addresses are off by @bias. */
static void give_code(const struct elf_file *elf, __u64 bias, const struct mapped_file *file,
		      place_fn *take, void *context)
{
	__u64 page = getpagesize();
	struct elf_segment code;

	for (unsigned int i = 0; elf_next_code(elf, &i, &code);) {
		__u64 start = code.address + bias;

		take(context, file, &(struct place){
			.start = start & -page,
			.end = (start + code.size + page - 1) & -page,
			.offset = code.offset & -page,
		});
	}
}

/* Two segments can share a page of the file, so a mapping may be either's. */
static void give_places(const struct elf_file *elf, const struct mapped_file *file,
			place_fn *take, void *context)
{
	__u64 page = getpagesize(), last_bias = 1;
	struct elf_segment segment;

	for (size_t m = 0; m < file->mapping_count; m++) {
		const struct place *mapped = &file->mappings[m].place;

		for (unsigned int i = 0; elf_next_segment(elf, &i, &segment);) {
			__u64 bias = mapped->start - mapped->offset + segment.offset -
				     segment.address;

			if (mapped->offset < (segment.offset & -page) ||
			    mapped->offset >= segment.offset + segment.size || bias == last_bias)
				continue;
			last_bias = bias;
			give_code(elf, bias, file, take, context);
		}
	}
}

static void look_at_file(pid_t pid, struct mapping *mappings, size_t count, place_fn *take,
			 void *context)
{
	struct identity identity = {};
	struct record record = {
		.type = RECORD_FILE, .name = mappings->name, .identity = &identity,
	};
	struct mapped_file file = { open_mapped(pid, mappings), &record, mappings, count };
	struct elf_file elf = {};
	struct stat status;

	if (file.fd < 0)
		return;
	if (!fstat(file.fd, &status) && elf_map(&elf, file.fd) && elf_is_elf(&elf)) {
		identity.dev_major = major(status.st_dev);
		identity.dev_minor = minor(status.st_dev);
		identity.inode = status.st_ino;
		identity.size = status.st_size;
		identity.mtime_sec = status.st_mtim.tv_sec;
		identity.mtime_nsec = status.st_mtim.tv_nsec;
		identity.build_id_size = elf_build_id(&elf, identity.build_id, BUILD_ID_MAX);
		record.flags = path_flags(mappings->name, &status);
		give_places(&elf, &file, take, context);
	}
	elf_close(&elf);
	close(file.fd);
}

void find_text_places(pid_t pid, place_fn *take, void *context)
{
	struct mapping *mappings = NULL;
	struct process_facts facts;
	size_t count = process_facts(pid, &facts) ? read_mappings(pid, &mappings) : 0;
	size_t end = 0;

	for (size_t first = 0; first < count; first = end) {
		while (end < count && !by_file(mappings + first, mappings + end))
			end++;
		look_at_file(pid, mappings + first, end - first, take, context);
	}
	for (size_t i = 0; i < count; i++)
		free(mappings[i].name);
	free(mappings);
}

bool is_read_only(pid_t pid, const struct place *place)
{
	__u64 start, end, covered_to = place->start;
	FILE *maps = open_maps(pid);
	char rights[5];

	if (!maps)
		return false;
	while (fscanf(maps, "%llx-%llx %4s%*[^\n]", &start, &end, rights) == 3 &&
	       start <= covered_to && covered_to < place->end)
		if (end > covered_to && rights[1] != 'w')
			covered_to = end;
	fclose(maps);
	return covered_to >= place->end;
}
