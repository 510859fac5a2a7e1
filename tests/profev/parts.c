// SPDX-License-Identifier: GPL-2.0
/* parts SEED: checks the parts of profev that no recording and no short run can reach. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "../../tools/profev/lib/crc32.h"
#include "../../tools/profev/lib/util.h"
#include "../../tools/profev/outputs/writer.h"
#include "../../tools/profev/sources/jit-file.h"
#include "../../tools/profev/sources/perf-ring.h"
#include "../../tools/profev/sources/perf-sample.h"
#include "../../tools/profev/sources/recording.h"
#include "../../tools/profev/sources/recovery.h"
#include "../../tools/profev/sources/stream2.h"

#define check(condition) \
	((condition) ? (void)0 : errx(EXIT_FAILURE, "line %d: not %s", __LINE__, #condition))

static void both_ways_to_a_checksum_agree(void)
{
	__u8 bytes[64];

	check(crc32c_by_table(0, "123456789", 9) == 0xe3069283);
	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = random();
	for (size_t size = 0; size < sizeof(bytes); size++)
		check(crc32c(7, bytes + 1, size) == crc32c_by_table(7, bytes + 1, size));
}

/* Plays a kernel whose head has only the bits in @mask, and is about to pass 4 GiB. */
static void a_ring_goes_on_past_4_gib(__u64 mask)
{
	static struct {
		struct perf_event_mmap_page control;
		struct perf_event_header slots[8];
	} memory;
	struct perf_ring ring = { .control = &memory.control };
	__u64 head = (1ULL << 32) - 3 * sizeof(*memory.slots);
	const struct perf_event_header *taken;

	memory.control.data_offset = sizeof(memory.control);
	memory.control.data_size = sizeof(memory.slots);
	memory.control.data_tail = head;
	for (__u32 type = 1; type < 20; type++) {
		memory.slots[head / sizeof(*taken) % 8] =
			(struct perf_event_header){ .type = type, .size = sizeof(*taken) };
		head += sizeof(*taken);
		memory.control.data_head = head & mask;
		taken = perf_ring_take(&ring, NULL);
		check(taken && taken->type == type);
		check(memory.control.data_tail == head - sizeof(*taken));
		check(!perf_ring_take(&ring, NULL));
		check((memory.control.data_tail & mask) == (head & mask));
	}
}

static void a_record_that_wraps_is_put_together(void)
{
	static struct {
		struct perf_event_mmap_page control;
		struct perf_event_header slots[4];
	} memory = { .slots = { { .type = 2 }, { .type = 3 }, [3] = { .type = 1, .size = 24 } } };
	struct perf_ring ring = { .control = &memory.control };
	struct perf_event_header spare[3];

	memory.control.data_offset = sizeof(memory.control);
	memory.control.data_size = sizeof(memory.slots);
	memory.control.data_tail = 3 * sizeof(*spare);
	memory.control.data_head = 6 * sizeof(*spare);
	check(perf_ring_take(&ring, spare) == spare);
	check(spare[0].type == 1 && spare[1].type == 2 && spare[2].type == 3);
}

/* A fork, as a later kernel might tell it. */
static const struct grown_fork {
	struct profev_fork fork;
	__u64 new_field;
	struct profev_attachment new_kind;
	char new_data[8];
	struct profev_attachment name_kind;
	char name[8];
} grown = {
	.fork = {
		.header = {
			.size = sizeof(grown),
			.fixed_size = offsetof(struct grown_fork, new_kind),
			.type = PROFEV_FORK,
		},
		.from_pid = 7,
	},
	.new_field = ~0ULL,
	.new_kind = { .kind = 99, .size = 3 },
	.name_kind = { .kind = PROFEV_KIND_NAME, .size = sizeof("child") },
	.name = "child",
};

static void the_stream_can_grow(void)
{
	struct grown_fork unknown = grown;
	struct stream2 stream = {};
	struct record record;

	check(!stream2_decode(&stream, &grown.fork.header, &record));
	check(record.type == RECORD_FORK && record.from_pid == 7 && !strcmp(record.name, "child"));

	unknown.fork.header.type = 100;
	check(!stream2_decode(&stream, &unknown.fork.header, &record));
	check(record.type == RECORD_UNKNOWN && record.value == 100);
}

/* The sanitizers judge the reading; a name that is let through must end within the record. */
static void a_damaged_stream_is_not_overrun(void)
{
	__u8 *bytes = zalloc(sizeof(grown));
	struct stream2 stream = {};
	struct record record;
	int refused = 0;

	for (int round = 0; round < 100000; round++) {
		memcpy(bytes, &grown, sizeof(grown));
		for (int i = 0; i < 8; i++)
			bytes[2 + random() % (sizeof(grown) - 2)] = random() % 64;
		if (stream2_decode(&stream, (void *)bytes, &record))
			refused++;
		else if (record.name)
			check(record.name + strlen(record.name) < (char *)bytes + sizeof(grown));
	}
	check(refused > 1000 && refused < 99000);
	free(bytes);
}

static void replays_that_are_lost_come_ever_more_seldom(void)
{
	struct recovery recovery = { .wants_map = true, .at_limit = true };
	struct record lost = { .type = RECORD_LOST };
	int replays = 0;

	for (; lost.time < 600 * NSEC_PER_SEC; lost.time = recovery.not_before + 1) {
		recovery.replaying = true;
		recovery_update(&recovery, &lost);
		check(recovery.needs_replay && ++replays < 20);
	}
}

/* No test guest can run a virtual machine. */
static void a_virtual_machine_s_address_is_not_taken_for_ours(void)
{
	static struct perf_sample sample;
	struct {
		struct perf_event_header header;
		__u64 words[4];
	} raw = { .words = { 0xffffffff81000000, 7, 9, 0 } };
	struct perf_event_attr attr = { .sample_type = PERF_SAMPLE_CALLCHAIN };
	struct record record;

	raw.header.misc = PERF_RECORD_MISC_KERNEL;
	perf_sample_decode(&raw.header, &attr, false, &sample, &record);
	check(record.start == 0xffffffff81000000 && record.time == 9 && record.stack);
	for (int mode = PERF_RECORD_MISC_GUEST_KERNEL;
	     mode <= PERF_RECORD_MISC_GUEST_USER; mode++) {
		raw.header.misc = mode;
		perf_sample_decode(&raw.header, &attr, false, &sample, &record);
		check(record.start == GUEST_ADDRESS && record.flags & RECORD_IN_KERNEL);
		check(!record.stack);
	}
}

/* Each a little unlike the last, since that is what the file makes use of. */
static struct series {
	unsigned int seed, count;
	char path[NAME_SIZE_MAX];
	struct identity identity;
	__u8 stacks[3][SNAPSHOT_SIZE_MAX];
	__u64 registers[3];
	struct stack callers;
	struct snapshot snapshot;
} series;

static size_t pick(size_t choices)
{
	return rand_r(&series.seed) % choices;
}

static struct record next_file(void)
{
	struct identity *identity = &series.identity;
	size_t length = pick(strlen(series.path) + 1);

	for (size_t more = pick(pick(50) ? 20 : 9000); more-- && length < NAME_SIZE_MAX - 1;)
		series.path[length++] = "/ab\xff"[pick(4)];
	series.path[length] = '\0';
	for (size_t changes = pick(4); changes--;)
		*number_at(identity, identity_numbers[pick(ARRAY_SIZE(identity_numbers))]) ^=
			1ULL << pick(64);
	identity->build_id_size = pick(BUILD_ID_MAX + 1);
	for (size_t i = 0; i < BUILD_ID_MAX; i++)
		identity->build_id[i] = i < identity->build_id_size ? pick(256) : 0;
	return (struct record){ .type = RECORD_FILE, .name = series.path, .identity = identity };
}

/* Of three threads, whose stacks all have the last place of the store. */
static struct record next_sample(void)
{
	size_t thread = pick(ARRAY_SIZE(series.stacks)), depth = pick(SNAPSHOT_SIZE_MAX);
	__u8 *stack = series.stacks[thread];

	stack[pick(SNAPSHOT_SIZE_MAX)] = pick(256);
	series.registers[pick(ARRAY_SIZE(series.registers))] ^= 1ULL << pick(64);
	series.callers.depth = pick(STACK_DEPTH_MAX + 1);
	series.callers.callers[pick(STACK_DEPTH_MAX)] ^= 1ULL << pick(64);
	depth *= pick(2);
	series.snapshot = (struct snapshot){
		.abi = 2,
		.register_count = ARRAY_SIZE(series.registers),
		.registers = series.registers,
		.address = (thread + 1) * STORE_PLACES - 1 + depth,
		.size = SNAPSHOT_SIZE_MAX - depth,
		.bytes = stack + depth,
	};
	return (struct record){
		.type = RECORD_SAMPLE, .stack = &series.callers, .snapshot = &series.snapshot,
	};
}

static struct record next_record(void)
{
	return series.count++ % 2 ? next_sample() : next_file();
}

static void compare_with_next(void *context, const struct record *got)
{
	struct record wanted;

	(void)context;
	if (got->type == RECORD_ORIGIN)
		return;
	wanted = next_record();
	check(got->type == wanted.type);
	if (wanted.type == RECORD_FILE) {
		check(!strcmp(got->name, wanted.name));
		check(!memcmp(got->identity, wanted.identity, sizeof(*got->identity)));
		return;
	}
	check(got->stack->depth == wanted.stack->depth);
	check(!memcmp(got->stack->callers, wanted.stack->callers, 8 * got->stack->depth));
	check(!memcmp(got->snapshot->registers, series.registers, sizeof(series.registers)));
	check(got->snapshot->size == wanted.snapshot->size);
	check(!memcmp(got->snapshot->bytes, wanted.snapshot->bytes, got->snapshot->size));
}

static void files_and_snapshots_are_read_as_they_were_written(void)
{
	static struct writer writer;
	unsigned int seed = random();

	series.seed = seed;
	writer_begin(&writer, creat("recording", 0600));
	writer_add(&writer, &(struct record){ .type = RECORD_ORIGIN });
	while (series.count < 2000) {
		struct record record = next_record();

		writer_add(&writer, &record);
	}
	check(!writer_end(&writer) && !close(writer.fd));

	memset(&series, 0, sizeof(series));
	series.seed = seed;
	check(recording_read("recording", compare_with_next, NULL) == RECORDING_WHOLE);
	check(series.count == 2000);
}

static struct record last_name_read;
static char names_read[64];

static void note_name(void *context, const struct record *record)
{
	size_t length = strlen(names_read);

	(void)context;
	snprintf(names_read + length, sizeof(names_read) - length, "%s;", or_empty(record->name));
	last_name_read = *record;
}

/* Writes to the file in the way of @mode, and returns the names that are then read. */
static const char *after_writing(struct jit_file *file, const char *mode, const void *data,
				 size_t size)
{
	FILE *out = fopen(file->path, mode);

	check(out && fwrite(data, 1, size, out) == size && !fclose(out));
	*names_read = '\0';
	jit_file_read(file, &(struct record){}, note_name, NULL);
	return names_read;
}

#define READS(file, mode, text, names) \
	check(!strcmp(after_writing(file, mode, text, sizeof(text) - 1), names))

static void a_perf_map_is_read_as_it_grows(void)
{
	struct jit_file map = { AT_FDCWD, "map", .owner = geteuid() };
	__u64 first_seen;

	READS(&map, "w", "1000 10 f(int, int)\nnonsense\n20 0 empty\n0x30 0x8 g\n",
	      "f(int, int);g;");
	check(last_name_read.start == 0x30 && last_name_read.end == 0x38 && !last_name_read.offset);
	first_seen = last_name_read.value;

	/* A line is newer than the last look, unless the writer seemed to be holding it back. */
	READS(&map, "a", "", "");
	READS(&map, "a", "40 8 h\n50 8 par", "h;");
	check(last_name_read.offset > first_seen);
	first_seen = last_name_read.value;
	READS(&map, "a", "", "");
	READS(&map, "a", "ted\n", "parted;");
	check(last_name_read.offset <= first_seen);

	READS(&map, "w", "1 1 anew\n", "anew;");
	READS(&map, "w", "2 1 and-longer\n", "and-longer;");
}

static void another_process_s_perf_map_is_not_believed(void)
{
	struct jit_file stale = { AT_FDCWD, "stale", .birth_date = time(NULL) + 9 };
	struct jit_file link = { AT_FDCWD, "link", .owner = geteuid() };
	struct jit_file foreign = { AT_FDCWD, "foreign", .owner = 2 };

	stale.owner = geteuid();
	READS(&stale, "w", "1 1 old\n", "");
	stale.birth_date = 0;
	READS(&stale, "a", "1 1 new\n", "new;");

	check(!symlink("stale", "link"));
	READS(&link, "a", "1 1 linked\n", "");

	READS(&foreign, "w", "", "");
	check(geteuid() || !chown("foreign", 1, 1));
	READS(&foreign, "a", "1 1 planted\n", "");
}

static void a_jitdump_is_read_whatever_it_holds(void)
{
	const __u32 good[] = {
		0x4a695444, 1, 40, 0, 0, 0, 0, 0, 0, 0,
		0, 60, 7, 0, 0, 0, 0, 0, 0x1000, 0, 16, 0, 0, 0, 'f',
		1, 64, 8, 0, 0, 0, 0, 0, 0x1000, 0, 0x2000, 0, 16, 0, 0, 0,
	};
	const struct jit_file fresh = { AT_FDCWD, "dump", .is_dump = true, .owner = geteuid() };
	struct jit_file dump = fresh;
	__u32 words[ARRAY_SIZE(good)];

	check(!strcmp(after_writing(&dump, "w", good, 108), "f;"));
	check(last_name_read.offset == 7 && last_name_read.value == 7);
	check(!strcmp(after_writing(&dump, "a", good + 27, sizeof(good) - 108), ";"));
	check(last_name_read.file == 0x1000 && last_name_read.end == 0x2010);

	for (int round = 0; round < 500; round++) {
		dump = fresh;
		memcpy(words, good, sizeof(words));
		for (int i = 0; i < 3; i++)
			words[1 + random() % (ARRAY_SIZE(words) - 1)] = random() % 80 - 8;
		after_writing(&dump, "w", words, sizeof(words));
		check(last_name_read.start < last_name_read.end);
	}
}

int main(int argc, char **argv)
{
	srandom(argc > 1 ? strtoul(argv[1], NULL, 10) : 1);
	both_ways_to_a_checksum_agree();
	a_ring_goes_on_past_4_gib(0xffffffff);
	a_ring_goes_on_past_4_gib(~0ULL);
	the_stream_can_grow();
	a_damaged_stream_is_not_overrun();
	replays_that_are_lost_come_ever_more_seldom();
	a_record_that_wraps_is_put_together();
	a_virtual_machine_s_address_is_not_taken_for_ours();
	files_and_snapshots_are_read_as_they_were_written();
	a_perf_map_is_read_as_it_grows();
	another_process_s_perf_map_is_not_believed();
	a_jitdump_is_read_whatever_it_holds();
	return EXIT_SUCCESS;
}
