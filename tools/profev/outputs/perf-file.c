// SPDX-License-Identifier: GPL-2.0
/* The layout of tools/perf/Documentation/perf.data-file-format.txt, in Linux. */
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include "../lib/escape.h"
#include "../lib/util.h"
#include "perf-file.h"

#define MAGIC			0x32454c4946524550ULL	/* "PERFILE2" */
#define RECORD_FINISHED_ROUND	68
#define MISC_BUILD_ID_SIZE	0x8000
#define KERNEL_IDS		((struct perf_ids){ .pid = -1 })

/* A reader sorts a round's records in memory, so it is given short ones. */
#define ROUND_SIZE		0x100000

/* For a recording that does not say: both kernels' default, near enough. */
#define USUAL_PERIOD		NSEC_PER_MSEC

/* What fits the buffers that perf copies names into, and their NUL. */
#define USER_NAME_SIZE		4096
#define KERNEL_NAME_SIZE	256

enum feature {
	FEATURE_BUILD_ID	= 2,
	FEATURE_OSRELEASE	= 4,
	FEATURE_ARCH		= 6,
	FEATURE_NRCPUS		= 7,
	FEATURE_CMDLINE		= 11,
	FEATURE_EVENT_DESC	= 12,
	FEATURE_SAMPLE_TIME	= 21,
};

static const enum feature features[] = {
	FEATURE_BUILD_ID, FEATURE_OSRELEASE, FEATURE_ARCH, FEATURE_NRCPUS, FEATURE_CMDLINE,
	FEATURE_EVENT_DESC, FEATURE_SAMPLE_TIME,
};

struct section {
	__u64 offset, size;
};

/* The file's start. The attributes have a size that every reader since Linux 4.1 knows. */
struct head {
	__u64 magic, header_size, event_size;
	struct section events, data, event_types;
	__u64 features[4];
	struct {
		char attributes[PERF_ATTR_SIZE_VER5];
		struct section ids;
	} event;
};

static char *add_32(char *at, __u32 number)
{
	return mempcpy(at, &number, sizeof(number));
}

static char *add_64(char *at, __u64 number)
{
	return mempcpy(at, &number, sizeof(number));
}

static char *add_ids(char *at, struct perf_ids ids)
{
	return add_32(add_32(at, ids.pid), ids.tid);
}

/* perf prints names as they are, so one that could drive a terminal is escaped here. */
static char *add_name(char *at, const char *name, size_t room)
{
	char *escaped = is_plain_text(name) ? NULL : escaped_text(name);
	size_t length = strnlen(escaped ? escaped : name, room - 1);
	size_t padding;

	name = escaped ? escaped : name;
	while (length && (name[length] & 0xc0) == 0x80)
		length--;
	padding = 8 - length % 8;
	memset(mempcpy(at, name, length), 0, padding);
	free(escaped);
	return at + length + padding;
}

static char *begin_record(struct perf_file *file)
{
	return (char *)draft_room(file->draft) + sizeof(struct perf_event_header);
}

static void end_record(struct perf_file *file, char *end, __u32 type, __u16 misc)
{
	char *start = draft_room(file->draft);
	struct perf_event_header header = { .type = type, .misc = misc, .size = end - start };

	memcpy(start, &header, sizeof(header));
	draft_advance(file->draft, end);
}

/* All records but samples end with their task and time. */
static void end_event(struct perf_file *file, char *at, __u32 type, __u16 misc, struct perf_ids ids)
{
	end_record(file, add_64(add_ids(at, ids), file->time), type, misc);
}

static __u64 period_of(const struct perf_file *file)
{
	return file->origin.period ? file->origin.period : USUAL_PERIOD;
}

static bool has_stacks(const struct perf_file *file)
{
	return file->origin.flags & ORIGIN_STACKS;
}

void perf_file_begin(struct perf_file *file)
{
	struct head room = {};

	draft_write(file->draft, &room, sizeof(room));
}

static void put_task(struct perf_file *file, __u32 type, __u16 misc, struct perf_ids ids,
		     struct perf_ids parent, __u64 time)
{
	char *at = begin_record(file);

	at = add_32(add_32(at, ids.pid), parent.pid);
	at = add_32(add_32(at, ids.tid), parent.tid);
	end_event(file, add_64(at, time), type, misc, ids);
}

void perf_put_fork(struct perf_file *file, struct perf_ids child, struct perf_ids parent)
{
	put_task(file, PERF_RECORD_FORK, PERF_RECORD_MISC_FORK_EXEC, child, parent, file->time);
}

void perf_put_exit(struct perf_file *file, struct perf_ids ids, __u64 time)
{
	put_task(file, PERF_RECORD_EXIT, 0, ids, ids, time);
}

void perf_put_name(struct perf_file *file, struct perf_ids ids, const char *name, bool exec)
{
	char *at = add_name(add_ids(begin_record(file), ids), name, USER_NAME_SIZE);

	end_event(file, at, PERF_RECORD_COMM, exec ? PERF_RECORD_MISC_COMM_EXEC : 0, ids);
}

/* perf would take an address at the very top for one of the markers. */
static char *add_frames(char *at, const __u64 *addresses, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++)
		at = add_64(at, addresses[i] < (__u64)PERF_CONTEXT_MAX ? addresses[i] :
									 PERF_CONTEXT_MAX - 1);
	return at;
}

static char *add_stack(char *count, const struct record *sample)
{
	const struct stack *stack = sample->stack;
	bool in_kernel = sample->flags & RECORD_IN_KERNEL;
	char *at = count + sizeof(__u64);

	/* An unwinder begins with the user's address itself. */
	if (in_kernel || !sample->snapshot) {
		at = add_64(at, in_kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER);
		at = add_frames(at, &sample->start, 1);
	}
	if (stack) {
		at = add_frames(at, stack->callers, stack->kernel_depth);
		if (in_kernel && stack->depth > stack->kernel_depth)
			at = add_64(at, PERF_CONTEXT_USER);
		at = add_frames(at, stack->callers + stack->kernel_depth,
				stack->depth - stack->kernel_depth);
	}
	add_64(count, (at - count) / sizeof(__u64) - 1);
	return at;
}

static char *add_snapshot(char *at, const struct snapshot *snapshot)
{
	__u64 size = snapshot ? snapshot->size & ~7 : 0;

	if (!size)
		return add_64(add_64(at, PERF_SAMPLE_REGS_ABI_NONE), 0);
	at = mempcpy(add_64(at, snapshot->abi), snapshot->registers,
		     snapshot->register_count * sizeof(*snapshot->registers));
	return add_64(mempcpy(add_64(at, size), snapshot->bytes, size), size);
}

void perf_put_sample(struct perf_file *file, struct perf_ids ids, const struct record *sample)
{
	char *at = add_ids(add_64(begin_record(file), sample->start), ids);

	at = add_64(add_64(at, file->time), period_of(file));
	if (has_stacks(file))
		at = add_stack(at, sample);
	if (file->origin.register_mask)
		at = add_snapshot(at, sample->snapshot);
	end_record(file, at, PERF_RECORD_SAMPLE,
		   sample->flags & RECORD_IN_KERNEL ? PERF_RECORD_MISC_KERNEL :
						      PERF_RECORD_MISC_USER);

	if (!file->first_sample)
		file->first_sample = file->time;
	file->last_sample = file->time;
	if (draft_size(file->draft) - file->round >= ROUND_SIZE) {
		end_record(file, begin_record(file), RECORD_FINISHED_ROUND, 0);
		file->round = draft_size(file->draft);
	}
}

void perf_put_lost_samples(struct perf_file *file, __u64 count)
{
	end_event(file, add_64(begin_record(file), count), PERF_RECORD_LOST_SAMPLES, 0,
		  (struct perf_ids){});
}

static char *begin_mapping(struct perf_file *file, struct perf_ids ids,
			   const struct perf_mapping *mapping)
{
	char *at = add_ids(begin_record(file), ids);

	at = add_64(add_64(at, mapping->start), mapping->end - mapping->start);
	return add_64(at, mapping->offset);
}

static void put_mapping(struct perf_file *file, __u32 pid, const struct perf_mapping *mapping,
			__u32 protection)
{
	struct perf_ids ids = { pid, pid };
	struct { __u8 size, reserved[3], bytes[BUILD_ID_MAX]; } id = {};
	char *at = begin_mapping(file, ids, mapping);

	if (mapping->build_id) {
		id.size = mapping->build_id->size;
		memcpy(id.bytes, mapping->build_id->bytes, id.size);
	}
	at = mempcpy(at, &id, sizeof(id));
	at = add_32(add_32(at, protection), MAP_PRIVATE);
	end_event(file, add_name(at, mapping->name, USER_NAME_SIZE), PERF_RECORD_MMAP2,
		  PERF_RECORD_MISC_USER | (id.size ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0), ids);
}

void perf_put_user_mapping(struct perf_file *file, __u32 pid, const struct perf_mapping *mapping)
{
	put_mapping(file, pid, mapping, PROT_READ | PROT_EXEC);
}

void perf_put_user_data(struct perf_file *file, __u32 pid, const struct perf_mapping *mapping)
{
	put_mapping(file, pid, mapping, PROT_READ);
}

/* samply knows the kernel's only as the older record. Their build ids are in the table. */
static void put_older_mapping(struct perf_file *file, const struct perf_mapping *mapping,
			      size_t name_size, __u16 mode)
{
	char *at = begin_mapping(file, KERNEL_IDS, mapping);

	end_event(file, add_name(at, mapping->name, name_size), PERF_RECORD_MMAP, mode, KERNEL_IDS);
}

void perf_put_kernel_mapping(struct perf_file *file, const struct perf_mapping *mapping)
{
	put_older_mapping(file, mapping, KERNEL_NAME_SIZE, PERF_RECORD_MISC_KERNEL);
}

/* They go by the process id, and perf by the mode. */
void perf_put_kernel_file(struct perf_file *file, const struct perf_mapping *mapping)
{
	put_older_mapping(file, mapping, USER_NAME_SIZE, PERF_RECORD_MISC_USER);
}

void perf_put_kernel_symbol(struct perf_file *file, __u64 start, __u64 end, const char *name)
{
	__u16 kind[] = { PERF_RECORD_KSYMBOL_TYPE_UNKNOWN, 0 };
	char *at = add_32(add_64(begin_record(file), start), end - start);

	at = add_name(mempcpy(at, kind, sizeof(kind)), name, KERNEL_NAME_SIZE);
	end_event(file, at, PERF_RECORD_KSYMBOL, 0, KERNEL_IDS);
}

void perf_file_end_records(struct perf_file *file)
{
	struct section room[ARRAY_SIZE(features)] = {};

	file->data_end = draft_size(file->draft);
	draft_write(file->draft, room, sizeof(room));
}

void perf_put_build_id(struct perf_file *file, const char *name, const struct build_id *id,
		       bool in_kernel)
{
	struct { __u8 bytes[BUILD_ID_MAX], size, reserved[3]; } stored = { .size = id->size };
	char *at = add_32(begin_record(file), KERNEL_IDS.pid);

	memcpy(stored.bytes, id->bytes, id->size);
	at = add_name(mempcpy(at, &stored, sizeof(stored)), name, USER_NAME_SIZE - 8);
	end_record(file, at, 0, MISC_BUILD_ID_SIZE |
		   (in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER));
}

static char *add_attributes(char *at, const struct perf_file *file)
{
	struct perf_event_attr attributes = {
		.type = PERF_TYPE_SOFTWARE,
		.size = PERF_ATTR_SIZE_VER5,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = period_of(file),
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_PERIOD | (has_stacks(file) ? PERF_SAMPLE_CALLCHAIN : 0),
		.sample_id_all = 1,
		.task = 1,
		.comm = 1,
		.comm_exec = 1,
		.mmap = 1,
		.mmap2 = 1,
		.ksymbol = 1,
	};

	if (file->origin.register_mask) {
		attributes.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attributes.sample_regs_user = file->origin.register_mask;
		attributes.sample_stack_user = SNAPSHOT_SIZE_MAX;
	}
	return mempcpy(at, &attributes, PERF_ATTR_SIZE_VER5);
}

static char *add_string(char *size, const char *text)
{
	char *start = size + sizeof(__u32);
	char *end = add_name(start, text, KERNEL_NAME_SIZE);

	add_32(size, end - start);
	return end;
}

static char *add_feature(char *at, const struct perf_file *file, enum feature feature)
{
	const struct origin *origin = &file->origin;
	__u32 cpus = origin->cpus ? origin->cpus : 1;
	struct utsname here;

	switch (feature) {
	case FEATURE_OSRELEASE:
		return add_string(at, origin->release);
	case FEATURE_ARCH:
		uname(&here);
		return add_string(at, *origin->machine ? origin->machine : here.machine);
	case FEATURE_NRCPUS:
		return add_32(add_32(at, cpus), cpus);
	case FEATURE_CMDLINE:
		return add_string(add_string(add_32(at, 2), "profev"), "export");
	case FEATURE_EVENT_DESC:
		at = add_attributes(add_32(add_32(at, 1), PERF_ATTR_SIZE_VER5), file);
		return add_string(add_32(at, 0), "cpu-clock");
	case FEATURE_SAMPLE_TIME:
		return add_64(add_64(at, file->first_sample), file->last_sample);
	default:	/* the build ids have been put */
		return at;
	}
}

void perf_file_end(struct perf_file *file)
{
	struct section sections[ARRAY_SIZE(features)];
	__u64 offset = file->data_end + sizeof(sections);
	struct head head = {
		.magic = MAGIC,
		.header_size = offsetof(struct head, event),
		.event_size = sizeof(head.event),
		.events = { offsetof(struct head, event), sizeof(head.event) },
		.data = { sizeof(head), file->data_end - sizeof(head) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(features); i++) {
		draft_advance(file->draft, add_feature(draft_room(file->draft), file, features[i]));
		sections[i] = (struct section){ offset, draft_size(file->draft) - offset };
		offset += sections[i].size;
		head.features[0] |= 1ULL << features[i];
	}
	add_attributes(head.event.attributes, file);
	draft_rewrite(file->draft, file->data_end, sections, sizeof(sections));
	draft_rewrite(file->draft, 0, &head, sizeof(head));
}
