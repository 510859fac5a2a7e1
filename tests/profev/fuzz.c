// SPDX-License-Identifier: GPL-2.0
/*
 * fuzz RECORDING SEED ROUNDS: damages a recording at random, again and again.
 *
 * Every reading command reads the result, in this process, for the sanitizers
 * to watch. The input of the round that fails is left in ./fuzz-input.
 */
#include <err.h>
#include <fcntl.h>
#include <locale.h>
#include <sanitizer/common_interface_defs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

#include "../../tools/profev/commands/commands.h"
#include "../../tools/profev/lib/crc32.h"
#include "../../tools/profev/lib/util.h"
#include "../../tools/profev/sources/format.h"

#define INPUT		"fuzz-input"
#define OUTPUT		"fuzz-output"
#define MAX_PARTS	1000

static __u8 original[64 << 10], mutant[sizeof(original)];
static size_t file_size;
static int version;
static FILE *verdict;

/* What a checksum follows: a record of version 1, or a block of a later one. */
static struct part {
	size_t start, size;
} parts[MAX_PARTS];
static size_t part_count;

static size_t pick(size_t choices)
{
	return random() % choices;
}

static void load(const char *path)
{
	FILE *file = fopen(path, "rb");
	size_t at = sizeof(struct file_header);

	if (!file)
		err(EXIT_FAILURE, "%s", path);
	file_size = fread(original, 1, sizeof(original), file);
	fclose(file);
	version = original[offsetof(struct file_header, version)];

	while (at + 2 < file_size && part_count < MAX_PARTS) {
		size_t size = original[at] | original[at + 1] << 8;

		if (version != 1)
			size += sizeof(struct block_header);
		parts[part_count++] = (struct part){ at, size };
		at += size + sizeof(__u32);
	}
	if (at != file_size)
		errx(EXIT_FAILURE, "%s is damaged already, or too long", path);
}

static __u64 edge_value(void)
{
	static const __u64 edges[] = { 0, 8, 4096, 1 << 16, 1 << 22, 1U << 31, 1ULL << 32 };

	return edges[pick(ARRAY_SIZE(edges))] + pick(3) - 1;
}

/* Leaves the framing alone. Fields of version 1 are words; later ones are bytes. */
static void mutate(void)
{
	const struct part *part = &parts[pick(part_count)], *other = &parts[pick(part_count)];
	size_t framing = version == 1 ? 24 : sizeof(struct block_header);
	size_t width = version == 1 && pick(2) ? 8 : 1;
	size_t at = (framing + pick(part->size - framing)) / width * width;
	__u8 *place = mutant + part->start + at;
	__u64 edge = edge_value();

	switch (pick(4)) {
	case 0:
		memcpy(place, &edge, width);
		break;
	case 1:
		if (at < other->size)
			memcpy(place, original + other->start + at, width);
		break;
	case 2:
		if (version == 1)	/* its type, cause or flags */
			place = mutant + part->start + 4 + 2 * pick(3);
		*place = pick(40);
		break;
	default:
		*place ^= 1 << pick(8);
	}
}

/* Damage under valid checksums, so that it gets past the reader's first defence. */
static void write_mutant(int fd)
{
	__u32 (*sum)(__u32 crc, const void *data, size_t size) = version == 1 ? crc32 : crc32c;
	__u32 checksum = sum(0, original, sizeof(struct file_header));

	memcpy(mutant, original, file_size);
	for (int count = 1 << pick(version == 1 ? 7 : 4); count; count--)
		mutate();
	for (const struct part *part = parts; part < parts + part_count; part++) {
		checksum = sum(checksum, mutant + part->start, part->size);
		memcpy(mutant + part->start + part->size, &checksum, sizeof(checksum));
	}
	if (write(fd, mutant, file_size) != (ssize_t)file_size)
		err(EXIT_FAILURE, INPUT);
}

static void damage_bytes(int fd)
{
	off_t size = lseek(fd, 0, SEEK_END);
	off_t where = pick(pick(4) ? size : 40);
	__u64 edge = edge_value();

	if (pick(3) ? pwrite(fd, &edge, 1 + pick(8), where) < 0 : ftruncate(fd, where))
		err(EXIT_FAILURE, INPUT);
}

/* The C library is the judge of what is valid UTF-8 and what is a control. */
static bool output_is_safe(void)
{
	FILE *output = fopen(OUTPUT, "r");
	wint_t character;
	bool safe = true;

	if (!output)
		return false;
	while ((character = fgetwc(output)) != WEOF)
		safe &= character == '\n' || character == '\t' || !iswcntrl(character);
	safe &= !ferror(output);
	fclose(output);
	return safe;
}

/* Returns whether the command took the file for a good one. */
static bool run(int (*command)(int argc, char **argv), char *option)
{
	char **argv = (char *[]){ "fuzz", option, INPUT, "-p2", NULL };
	int status;

	optind = 0;
	if (ftruncate(STDOUT_FILENO, 0))
		err(EXIT_FAILURE, OUTPUT);
	status = command(command == cmd_trace && pick(2) ? 4 : 3, argv);
	fflush(stdout);
	if (!output_is_safe()) {
		fprintf(verdict, "with %s, a control or invalid UTF-8 got through\n", option);
		exit(EXIT_FAILURE);
	}
	return !status;
}

static void divert_output(void)
{
	int fd = open(OUTPUT, O_WRONLY | O_CREAT | O_APPEND, 0600);

	verdict = fdopen(dup(STDOUT_FILENO), "w");
	if (fd < 0 || !verdict)
		err(EXIT_FAILURE, OUTPUT);
	__sanitizer_set_report_fd((void *)(long)fileno(verdict));
	dup2(fd, STDOUT_FILENO);
	dup2(fd, STDERR_FILENO);
}

int main(int argc, char **argv)
{
	long rounds, accepted = 0;

	if (argc != 4)
		errx(EXIT_FAILURE, "usage: fuzz RECORDING SEED ROUNDS");
	load(argv[1]);
	if (!setlocale(LC_CTYPE, "C.UTF-8"))
		errx(EXIT_FAILURE, "there is no C.UTF-8 locale");
	srandom(strtoul(argv[2], NULL, 10));
	rounds = strtol(argv[3], NULL, 10);
	divert_output();

	for (long round = 0; round < rounds; round++) {
		int fd = open(INPUT, O_WRONLY | O_CREAT | O_TRUNC, 0600);

		write_mutant(fd);
		if (!pick(3))
			damage_bytes(fd);
		close(fd);

		accepted += run(cmd_report, "--pids");
		run(cmd_report, "--samples");
		run(cmd_report, "-tj");
		run(cmd_trace, "-ri");
		run(cmd_trace, "-rji");
	}
	fprintf(verdict, "%ld files accepted, %ld refused\n", accepted, rounds - accepted);
	fflush(verdict);

	/* If it is all one or the other, the damage is not reaching what it should. */
	return accepted && accepted < rounds ? EXIT_SUCCESS : EXIT_FAILURE;
}
