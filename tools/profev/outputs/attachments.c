// SPDX-License-Identifier: GPL-2.0
/* Writes what follows a record's fields: names, stacks and descriptions of files. */
#include "../lib/util.h"
#include "attachments.h"
#include "numbers.h"

#define STRIDE		128		/* stacks are compared so many bytes at a time */

static __u8 *attach(__u8 *at, enum attachment kind, const void *data, size_t size)
{
	*at++ = kind;
	return mempcpy(put_number(at, size), data, size);
}

static __u8 *attach_text(__u8 *at, enum attachment kind, const char *text)
{
	return text ? attach(at, kind, text, strlen(text)) : at;
}

static __u8 *attach_numbers(__u8 *at, enum attachment kind, const void *structure,
			    const size_t *places, size_t count)
{
	__u8 *end = at + 3;

	for (size_t i = 0; i < count; i++)
		end = put_long_number(end, *number_at(structure, places[i]));
	*at = kind;
	put_two_bytes(at + 1, end - (at + 3));
	return end;
}

static __u8 *attach_identity(__u8 *at, const struct identity *identity)
{
	if (identity->build_id_size)
		at = attach(at, ATTACHED_BUILD_ID, identity->build_id, identity->build_id_size);
	return attach_numbers(at, ATTACHED_IDENTITY, identity, identity_numbers,
			      ARRAY_SIZE(identity_numbers));
}

static __u8 *attach_stack(__u8 *at, const struct stack *stack, __u64 address)
{
	__u8 *end = put_number(at + 3, stack->kernel_depth);

	for (unsigned int i = 0; i < stack->depth; address = stack->callers[i++])
		end = put_long_number(end, fold_sign(stack->callers[i] - address));
	*at = ATTACHED_STACK;
	put_two_bytes(at + 1, end - (at + 3));
	return end;
}

static __u8 *put_words(__u8 *at, const __u64 *words, size_t count)
{
	if (BYTE_ORDER == LITTLE_ENDIAN)
		return mempcpy(at, words, count * sizeof(*words));
	for (; count--; at += sizeof(*words))
		put_word(at, *words++);
	return at;
}

static bool are_same(const __u8 *a, const __u8 *b)
{
	__u64 __attribute__((__vector_size__(16))) differences = {}, x, y;

#pragma GCC unroll 16
	for (size_t i = 0; i < STRIDE; i += sizeof(x)) {
		memcpy(&x, a + i, sizeof(x));
		memcpy(&y, b + i, sizeof(y));
		differences |= x ^ y;
	}
	return !(differences[0] | differences[1]);
}

/* Beside the stack's bytes, shorter numbers would save too little for their time. */
static __u8 *attach_snapshot(__u8 *start, const struct stack *stack,
			     const struct snapshot *snapshot, struct history *history)
{
	size_t place = snapshot->address % STORE_PLACES, news = snapshot->size;
	const __u8 *bytes = snapshot->bytes;
	__u8 *at = start + 4, *stored;

	if (!history->store)
		history->store = zalloc(STORE_SIZE);
	stored = history->store + place;
	while (news >= STRIDE && are_same(bytes + news - STRIDE, stored + news - STRIDE))
		news -= STRIDE;
	memcpy(stored, bytes, news);

	at = put_number(put_number(at, snapshot->abi), snapshot->register_count);
	at = put_words(at, snapshot->registers, snapshot->register_count);
	at = put_number(put_number(at, stack->kernel_depth), stack->depth);
	at = put_words(at, stack->callers, stack->depth);
	at = put_number(put_number(at, place), snapshot->size);
	at = mempcpy(at, bytes, news);

	start[0] = ATTACHED_SNAPSHOT;
	start[1] = (at - (start + 4)) | 0x80;
	put_two_bytes(start + 2, (at - (start + 4)) >> 7);
	return at;
}

/* How many of the first @length bytes are the same. */
static size_t shared_length(const char *a, const char *b, size_t length)
{
	size_t shared = 0;

	for (; length - shared >= sizeof(__u64); shared += sizeof(__u64)) {
		__u64 x, y;

		memcpy(&x, a + shared, sizeof(x));
		memcpy(&y, b + shared, sizeof(y));
		if (x != y)
			return shared + __builtin_ctzll(le64toh(x ^ y)) / 8;
	}
	while (shared < length && a[shared] == b[shared])
		shared++;
	return shared;
}

/* A program's files tend to lie side by side, and to have been installed together. */
__u8 *put_file_attachment(__u8 *start, const struct record *file, struct history *last)
{
	const struct identity *identity = file->identity;
	const char *path = file->name;
	size_t length = path_length(file);
	size_t shared = shared_length(path, last->path,
				      length < last->path_length ? length : last->path_length);
	__u8 *at = start + 4;
	unsigned int changed = 0;

#pragma GCC unroll 8
	for (size_t i = 0; i < ARRAY_SIZE(file_numbers); i++) {
		__u64 now = *number_at(identity, file_numbers[i]);
		__u64 *before = number_at(&last->file, file_numbers[i]);

		if (now == *before)
			continue;
		changed |= 1 << i;
		at = put_long_number(at, fold_sign(now - *before));
		*before = now;
	}
	put_word(at, identity->fingerprint);
	at += sizeof(__u64);
	*at++ = identity->build_id_size;
	memcpy(at, identity->build_id, sizeof(identity->build_id));
	at = put_number(at + identity->build_id_size, shared);

	for (last->path_length = length; shared < length; shared++)
		*at++ = last->path[shared] = path[shared];
	start[0] = ATTACHED_FILE;
	put_two_bytes(start + 1, at - (start + 3));
	start[3] = changed;
	*at++ = ATTACHED_NO_MORE;
	return at;
}

static __u8 *attach_origin(__u8 *at, const struct origin *origin)
{
	at = attach_numbers(at, ATTACHED_ORIGIN, origin, origin_numbers,
			    ARRAY_SIZE(origin_numbers));
	at = attach_text(at, ATTACHED_RELEASE, origin->release);
	at = attach_text(at, ATTACHED_MACHINE, origin->machine);
	return attach_text(at, ATTACHED_CLOCK, origin->clock);
}

__u8 *put_attachments(__u8 *at, const struct record *record, struct history *history)
{
	at = attach_text(at, ATTACHED_NAME, record->name);
	at = attach_text(at, ATTACHED_SECTION, record->section);
	if (record->identity)
		at = attach_identity(at, record->identity);
	if (record->stack && record->snapshot)
		at = attach_snapshot(at, record->stack, record->snapshot, history);
	else if (record->stack)
		at = attach_stack(at, record->stack, record->start);
	if (record->loss)
		at = attach_numbers(at, ATTACHED_LOSS, record->loss, loss_numbers,
				    ARRAY_SIZE(loss_numbers));
	if (record->origin)
		at = attach_origin(at, record->origin);
	*at++ = ATTACHED_NO_MORE;
	return at;
}
