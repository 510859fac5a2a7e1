// SPDX-License-Identifier: GPL-2.0
/* A recording of version 2 or 3: checksummed blocks of records, each told as a difference. */
#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "../lib/crc32.h"
#include "../lib/util.h"
#include "reader.h"

#define IMPOSSIBLE	"impossible record"

/* Bytes being parsed. Past their end they give 0, and set @fault. */
struct bytes {
	const __u8 *at, *end;
	const char **fault;
};

struct file2 {
	__u32 checksum;
	bool has_origin;
	struct history history;

	/* The attachments of the record being read. */
	char name[NAME_SIZE_MAX], section[NAME_SIZE_MAX];
	struct identity identity;
	struct stack stack;
	struct snapshot snapshot;
	__u64 registers[REGISTERS_MAX];
	struct loss loss;
	struct origin origin;

	__u8 block[1 << 16];
};

static __u64 get_number(struct bytes *bytes)
{
	__u64 number = 0;

	for (int shift = 0; shift < 64 && bytes->at < bytes->end; shift += 7) {
		number |= (__u64)(*bytes->at & 0x7f) << shift;
		if (*bytes->at++ < 0x80)
			return number;
	}
	*bytes->fault = IMPOSSIBLE;
	return 0;
}

static __u64 get_word(struct bytes *bytes)
{
	__le64 word = 0;

	if ((size_t)(bytes->end - bytes->at) < sizeof(word)) {
		*bytes->fault = IMPOSSIBLE;
		bytes->at = bytes->end;
	} else {
		memcpy(&word, bytes->at, sizeof(word));
		bytes->at += sizeof(word);
	}
	return le64toh(word);
}

static struct bytes get_bytes(struct bytes *bytes)
{
	__u64 size = get_number(bytes);
	struct bytes part = *bytes;

	if (size > (size_t)(bytes->end - bytes->at))
		*bytes->fault = IMPOSSIBLE;
	else
		bytes->at += size;
	part.end = bytes->at;
	return part;
}

/* Returns how many bytes there were, or 0 with a fault if there were over @room. */
static size_t copy_bytes(struct bytes *bytes, void *to, size_t room)
{
	size_t size = bytes->end - bytes->at;

	if (size > room) {
		*bytes->fault = "attachment too long";
		return 0;
	}
	memcpy(to, bytes->at, size);
	return size;
}

static const char *get_text(struct bytes *bytes, char *text, size_t room)
{
	text[copy_bytes(bytes, text, room - 1)] = '\0';
	return text;
}

/* An older writer gives fewer numbers than we know, and a newer one more. */
static void get_numbers(struct bytes *bytes, void *structure, const size_t *places, size_t count)
{
	for (size_t i = 0; i < count && bytes->at < bytes->end; i++)
		*number_at(structure, places[i]) = get_number(bytes);
}

static void get_stack(struct bytes *bytes, struct stack *stack, __u64 address)
{
	__u64 kernel_depth = get_number(bytes);

	for (stack->depth = 0; bytes->at < bytes->end && stack->depth < STACK_DEPTH_MAX;) {
		address += unfold_sign(get_number(bytes));
		stack->callers[stack->depth++] = address;
	}
	stack->kernel_depth = kernel_depth < stack->depth ? kernel_depth : stack->depth;
}

static void get_registers(struct file2 *file, struct bytes *bytes)
{
	struct snapshot *snapshot = &file->snapshot;

	*snapshot = (struct snapshot){ .abi = get_number(bytes), .registers = file->registers };
	while (bytes->at < bytes->end && snapshot->register_count < REGISTERS_MAX)
		file->registers[snapshot->register_count++] = get_number(bytes);
}

/* Returns how many. */
static unsigned int get_words(struct bytes *bytes, __u64 *words, size_t room)
{
	__u64 count = get_number(bytes);

	if (count > room) {
		*bytes->fault = "attachment too long";
		return 0;
	}
	for (size_t i = 0; i < count; i++)
		words[i] = get_word(bytes);
	return count;
}

static void get_snapshot(struct file2 *file, struct bytes *bytes)
{
	struct snapshot *snapshot = &file->snapshot;
	struct history *history = &file->history;
	struct stack *stack = &file->stack;
	__u64 kernel_depth, place, size;

	*snapshot = (struct snapshot){ .abi = get_number(bytes), .registers = file->registers };
	snapshot->register_count = get_words(bytes, file->registers, REGISTERS_MAX);
	kernel_depth = get_number(bytes);
	stack->depth = get_words(bytes, stack->callers, STACK_DEPTH_MAX);
	stack->kernel_depth = kernel_depth < stack->depth ? kernel_depth : stack->depth;

	place = get_number(bytes);
	size = get_number(bytes);
	if (place >= STORE_PLACES || size > SNAPSHOT_SIZE_MAX) {
		*bytes->fault = IMPOSSIBLE;
		return;
	}
	if (!history->store)
		history->store = zalloc(STORE_SIZE);
	copy_bytes(bytes, history->store + place, size);
	snapshot->bytes = history->store + place;
	snapshot->size = size;
}

/* Makes the history's file the one that @bytes tell of. */
static void get_file(struct history *last, struct bytes *bytes)
{
	struct identity *identity = &last->file;
	__u64 changed = get_number(bytes), shared;
	struct bytes id;

	for (size_t i = 0; i < ARRAY_SIZE(file_numbers); i++)
		if (changed >> i & 1)
			*number_at(identity, file_numbers[i]) += unfold_sign(get_number(bytes));
	for (changed >>= ARRAY_SIZE(file_numbers); changed; changed &= changed - 1)
		get_number(bytes);
	identity->fingerprint = get_word(bytes);

	id = get_bytes(bytes);
	memset(identity->build_id, 0, BUILD_ID_MAX);
	identity->build_id_size = id.end - id.at > BUILD_ID_MAX ? 0 :
				  copy_bytes(&id, identity->build_id, BUILD_ID_MAX);

	shared = get_number(bytes);
	if (shared > last->path_length)
		*bytes->fault = IMPOSSIBLE;
	else
		last->path_length = shared + strlen(get_text(bytes, last->path + shared,
							     sizeof(last->path) - shared));
}

static struct identity *identity_of(struct file2 *file, struct record *record)
{
	if (!record->identity)
		file->identity = (struct identity){};
	record->identity = &file->identity;
	return &file->identity;
}

static void get_attachment(struct file2 *file, struct record *record, __u64 kind,
			   struct bytes *bytes)
{
	struct origin *origin = &file->origin;
	struct identity *identity;

	switch (kind) {
	case ATTACHED_NAME:
		record->name = get_text(bytes, file->name, sizeof(file->name));
		break;
	case ATTACHED_SECTION:
		record->section = get_text(bytes, file->section, sizeof(file->section));
		break;
	case ATTACHED_BUILD_ID:
		identity = identity_of(file, record);
		if (bytes->end - bytes->at <= BUILD_ID_MAX)
			identity->build_id_size = copy_bytes(bytes, identity->build_id,
							     BUILD_ID_MAX);
		break;
	case ATTACHED_IDENTITY:
		get_numbers(bytes, identity_of(file, record), identity_numbers,
			    ARRAY_SIZE(identity_numbers));
		break;
	case ATTACHED_STACK:
		get_stack(bytes, &file->stack, record->start);
		record->stack = &file->stack;
		break;
	case ATTACHED_REGISTERS:
		get_registers(file, bytes);
		record->snapshot = &file->snapshot;
		break;
	case ATTACHED_SNAPSHOT:
		get_snapshot(file, bytes);
		record->stack = &file->stack;
		record->snapshot = &file->snapshot;
		break;
	case ATTACHED_FILE:
		get_file(&file->history, bytes);
		*identity_of(file, record) = file->history.file;
		record->name = file->history.path;
		break;
	case ATTACHED_STACK_BYTES:
		file->snapshot.bytes = bytes->at;
		file->snapshot.size = bytes->end - bytes->at;
		if (file->snapshot.size > SNAPSHOT_SIZE_MAX)
			file->snapshot.size = SNAPSHOT_SIZE_MAX;
		break;
	case ATTACHED_LOSS:
		memset(&file->loss, 0xff, sizeof(file->loss));
		get_numbers(bytes, &file->loss, loss_numbers, ARRAY_SIZE(loss_numbers));
		record->loss = &file->loss;
		break;
	case ATTACHED_ORIGIN:
		get_numbers(bytes, origin, origin_numbers, ARRAY_SIZE(origin_numbers));
		break;
	case ATTACHED_RELEASE:
		get_text(bytes, origin->release, sizeof(origin->release));
		break;
	case ATTACHED_MACHINE:
		get_text(bytes, origin->machine, sizeof(origin->machine));
		break;
	case ATTACHED_CLOCK:
		get_text(bytes, origin->clock, sizeof(origin->clock));
		break;
	}
}

static bool is_known(__u64 type)
{
	const __u64 known = RECORDS_OF_TASKS | RECORDS_OF_SPACES | RECORDS_OF_CODE |
			    RECORDS_OF_REPLAY | RECORD_BIT(RECORD_SAMPLE) |
			    RECORD_BIT(RECORD_LOST) | RECORD_BIT(RECORD_SAMPLES_LOST) |
			    RECORD_BIT(RECORD_ORIGIN) | RECORD_BIT(RECORD_FILE) |
			    RECORD_BIT(RECORD_END) | RECORD_BIT(RECORD_JIT_NAME) |
			    RECORD_BIT(RECORD_CGROUP) | RECORD_BIT(RECORD_UNKNOWN);

	return type < RECORD_TYPES && RECORD_BIT(type) & known;
}

static __u64 get_field(struct bytes *bytes, __u64 mask, enum field field)
{
	return mask >> field & 1 ? unfold_sign(get_number(bytes)) : 0;
}

static void get_fields(struct bytes *bytes, __u64 mask, struct record *record)
{
	record->start += get_field(bytes, mask, FIELD_START);
	record->end += get_field(bytes, mask, FIELD_END);
	record->pid += get_field(bytes, mask, FIELD_PID);
	record->tid += get_field(bytes, mask, FIELD_TID);
	record->space += get_field(bytes, mask, FIELD_SPACE);
	record->flags += get_field(bytes, mask, FIELD_FLAGS);
	record->file += get_field(bytes, mask, FIELD_FILE);
	record->cause += get_field(bytes, mask, FIELD_CAUSE);
	record->offset += get_field(bytes, mask, FIELD_OFFSET);
	record->from_pid += get_field(bytes, mask, FIELD_FROM_PID);
	record->from_tid += get_field(bytes, mask, FIELD_FROM_TID);
	record->value += get_field(bytes, mask, FIELD_VALUE);
	for (__u64 newer = mask >> KNOWN_FIELDS; newer; newer &= newer - 1)
		get_number(bytes);
}

static void get_record(struct file2 *file, struct bytes *bytes, struct record *record)
{
	struct history *history = &file->history;
	__u64 type = get_number(bytes);
	__u64 mask = get_number(bytes);
	__u64 delay = get_number(bytes);
	struct record *last = &history->last[type % RECORD_TYPES];

	if (type >= RECORD_TYPES)
		*bytes->fault = IMPOSSIBLE;
	if (history->time + delay < delay)
		*bytes->fault = "time runs backwards";
	history->time += delay;
	last->space = history->space;
	get_fields(bytes, mask, last);
	history->space = last->space;
	*record = *last;
	record->time = history->time;
	record->type = is_known(type) ? type : RECORD_UNKNOWN;
	if (record->type != type)
		record->value = type;

	if (!(mask >> FIELD_ATTACHMENTS & 1))
		return;
	for (__u64 kind; !*bytes->fault && (kind = get_number(bytes));) {
		struct bytes attachment = get_bytes(bytes);

		get_attachment(file, record, kind, &attachment);
	}
}

/* Returns the size of the block's records, or -1. */
static int read_block(struct reader *reader, struct file2 *file)
{
	struct block_header header;
	__le32 stored;
	int size;

	if (!reader_take(reader, &header, sizeof(header)))
		return -1;
	size = le16toh(header.size);
	if ((header.size ^ header.complement) != 0xffff) {
		reader->fault = "impossible block size";
		return -1;
	}
	if (!reader_take(reader, file->block, size) ||
	    !reader_take(reader, &stored, sizeof(stored)))
		return -1;

	file->checksum = crc32c(crc32c(file->checksum, &header, sizeof(header)), file->block, size);
	if (le32toh(stored) == file->checksum)
		return size;
	reader->fault = "wrong checksum";
	return -1;
}

static const char *place_fault(const struct file2 *file, const struct record *record,
			       const struct bytes *rest)
{
	if (record->type == RECORD_ORIGIN ? file->has_origin : !file->has_origin)
		return "the origin is not the first record, or not the only one";
	if (record->type == RECORD_END && rest->at != rest->end)
		return "data after the end of the recording";
	return record_fault(record);
}

/* Returns whether the block ends with the end mark. */
static bool visit_block(struct reader *reader, struct file2 *file, int size)
{
	struct bytes bytes = { file->block, file->block + size, &reader->fault };
	struct record record;

	while (bytes.at < bytes.end) {
		get_record(file, &bytes, &record);
		if (!reader->fault)
			reader->fault = place_fault(file, &record, &bytes);
		if (reader->fault)
			return false;
		if (record.type == RECORD_END)
			return true;
		if (record.type == RECORD_ORIGIN) {
			record.origin = &file->origin;
			file->has_origin = true;
		}
		reader->visit(reader->context, &record);
	}
	return false;
}

bool read_version_2(struct reader *reader)
{
	struct file2 *file = zalloc(sizeof(*file));
	bool ended = false;
	int size;

	file->checksum = crc32c(0, &reader->header, sizeof(reader->header));
	file->origin.format = le32toh(reader->header.version);
	while (!ended && (size = read_block(reader, file)) >= 0) {
		ended = visit_block(reader, file, size);
		if (reader->fault)
			break;
		reader->whole += sizeof(struct block_header) + size + sizeof(file->checksum);
	}
	free(file->history.store);
	free(file);
	return ended;
}
