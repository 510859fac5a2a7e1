/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_RECORD_H
#define PROFEV_RECORD_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <linux/profev.h>

/*
 * The one form of record that every source gives and everything else takes.
 * The numbers of types, causes and flags are those of the file format.
 */
enum record_type {
	RECORD_EXIT_TASK	= 0,	/* pid, tid, space */
	RECORD_EXIT_SPACE	= 1,	/* space */
	RECORD_FORK		= 3,	/* pid, tid, space, from_*, name; value: clone flags */
	RECORD_EXEC		= 4,	/* pid, tid, space, from_*, file; name, if it sets one */
	RECORD_LOAD_KERNEL	= 5,	/* start, end, name, section, identity; value: index */
	RECORD_LOAD_USER	= 6,	/* pid, tid, space, start, end, offset; file or name */
	RECORD_UNLOAD_KERNEL	= 7,	/* as RECORD_LOAD_KERNEL */
	RECORD_UNLOAD_USER	= 8,	/* pid, tid, space, start, end */
	RECORD_COPY_SPACE	= 9,	/* space starts as a copy of the space in value */
	RECORD_RENAME		= 10,	/* pid, tid, name */
	RECORD_LOAD_TEXT	= 11,	/* kernel code of no module: start, end, name */
	RECORD_UNLOAD_TEXT	= 12,	/* the same */
	RECORD_SAMPLE		= 16,	/* pid, tid, stack, snapshot; start: ip; value: cgroup */
	RECORD_LOST		= 32,	/* loss; value: how many records */
	RECORD_REPLAY_BEGIN	= 33,
	RECORD_REPLAY_END	= 34,
	RECORD_REPLAY_STALLED	= 35,	/* it is waiting for address spaces that are locked */
	RECORD_ORIGIN		= 36,	/* origin; the first record of every recording */
	RECORD_FILE		= 37,	/* file now stands for name and identity */
	RECORD_SAMPLES_LOST	= 49,	/* cause: an enum sample_loss; value: how many */
	RECORD_END		= 50,	/* of a file; never passed on */
	/*
	 * pid, space, start, end, name; it came into use between the times in offset
	 * and value. Without a name, the code has moved from the address in file.
	 */
	RECORD_JIT_NAME		= 51,
	RECORD_CGROUP		= 52,	/* the cgroup whose id is in value has that name */
	RECORD_UNKNOWN		= 63,	/* value: a type that is newer than we are */
	RECORD_TYPES
};

#define RECORD_DELETED		0x02	/* a file that has been unlinked */
#define RECORD_SHORT_NAME	0x04	/* a file's last component, not its path */
#define RECORD_INIT		0x08	/* a module's init text */
#define RECORD_IN_KERNEL	0x10	/* a sample taken in kernel mode */
#define RECORD_FOREIGN		0x20	/* a path that did not lead there for the recorder */
#define RECORD_LAYERED		0x40	/* in an overlay: the identity is that of the layer below */
#define RECORD_NEW_SPACE	0x80	/* a fork or exec whose space starts empty */

/* A sample's pid or tid, if the task had already given that id back. */
#define ID_RELEASED		0xffffffffU

#define NAME_SIZE_MAX		4096	/* with its NUL */
#define FILE_NUMBERS		65536	/* a file's number ends any that is equal modulo this */
#define BUILD_ID_MAX		20
#define STACK_DEPTH_MAX		1024
#define SNAPSHOT_SIZE_MAX	32768

enum sample_loss {
	SAMPLES_OVERFLOWED,	/* the reader was too slow */
	SAMPLES_THROTTLED,	/* the kernel would not sample that fast */
	SAMPLES_NEW_CPU,	/* at most: a CPU came online between two looks */
	SAMPLES_DOUBTFUL,	/* at most: of tasks that may have been born during a loss */
	SAMPLE_LOSSES
};

static inline __u64 total_samples_lost(const __u64 by_cause[SAMPLE_LOSSES])
{
	__u64 total = 0;

	for (int i = 0; i < SAMPLE_LOSSES; i++)
		total += by_cause[i];
	return total;
}

/* What tells one file from another. Whatever is not known is zero. */
struct identity {
	__u64 dev_major, dev_minor;
	__u64 inode, generation;
	__u64 fingerprint;		/* of its file system's UUID and its handle */
	__u64 size, mtime_sec, mtime_nsec;
	unsigned int build_id_size;
	__u8 build_id[BUILD_ID_MAX];
};

/*
 * What led to a sample, innermost first, without the sample's own address.
 * Each is a return address, except for the first user address of a sample in
 * the kernel: that is where the task entered the kernel.
 */
struct stack {
	unsigned int depth;
	unsigned int kernel_depth;	/* so many come first, and are the kernel's */
	__u64 callers[STACK_DEPTH_MAX];
};

#define REGISTERS_MAX		64

/* What an unwinder needs to find a sample's callers in user space, without frame pointers. */
struct snapshot {
	__u64 abi;			/* a PERF_SAMPLE_REGS_ABI_* */
	unsigned int register_count;
	const __u64 *registers;		/* those in the origin's mask, lowest first */
	__u64 address;			/* of @bytes, if it is known */
	size_t size;
	const void *bytes;		/* from the stack pointer up; not aligned */
};

#define LOSS_BITS		256

/* What lost records can have been about. */
struct loss {
	__u64 types;			/* RECORD_BIT()s */
	__u64 spaces[LOSS_BITS / 64];	/* a bit for each space modulo LOSS_BITS */
	__u64 tasks[LOSS_BITS / 64];	/* and for each tid */
};

#define ORIGIN_STACKS		0x01	/* samples have call stacks */
#define ORIGIN_KERNEL_HIDDEN	0x02	/* kernel addresses were withheld, and read 0 */
#define ORIGIN_WHOLE_SYSTEM	0x04
#define ORIGIN_JIT_NAMES	0x08	/* there may be a RECORD_JIT_NAME */
#define ORIGIN_KEPT_FILES	0x10	/* so a file that is written over is another one */
#define ORIGIN_CGROUPS		0x20	/* samples have their cgroups */

/* What a recording came from. A file of version 1 says nothing but its format. */
struct origin {
	unsigned int format;		/* the file's version */
	char release[65], machine[65];	/* as uname(2) gives them, or "" */
	char clock[65];			/* "monotonic", or "" */
	__u64 stream;			/* the device's version */
	__u64 period;			/* nanoseconds between one CPU's samples */
	__u64 cpus;			/* online at the start */
	__u64 wall_time;		/* of this record, in nanoseconds since 1970 */
	__u64 flags;
	__u64 register_mask;		/* of snapshots, as perf numbers them; 0: there are none */
};

/* What a type does not use is 0 or NULL. What is pointed to lasts until the next record. */
struct record {
	__u64 time;			/* nanoseconds; never decreases */
	__u16 type;			/* enum record_type */
	__u16 cause;			/* enum profev_cause */
	__u32 flags;
	__u32 pid, tid;
	__u32 from_pid, from_tid;	/* fork: the parent; exec: the ids before it */
	__u64 space;			/* tells live address spaces apart; 0: none */
	__u64 start, end, offset;
	__u64 value;
	__u64 file;			/* as the last RECORD_FILE of that number says; 0: none */
	const char *name, *section;
	size_t path_length;		/* of a RECORD_FILE's name, if it is known; or 0 */
	const struct identity *identity;
	const struct stack *stack;
	const struct snapshot *snapshot;
	const struct loss *loss;	/* NULL: anything */
	const struct origin *origin;
};

typedef void record_fn(void *context, const struct record *record);

#define RECORD_BIT(type)	(1ULL << (type))
#define RECORDS_OF_TASKS	(RECORD_BIT(RECORD_FORK) | RECORD_BIT(RECORD_EXEC) | \
				 RECORD_BIT(RECORD_EXIT_TASK) | RECORD_BIT(RECORD_RENAME))
#define RECORDS_OF_USER_CODE	(RECORD_BIT(RECORD_LOAD_USER) | RECORD_BIT(RECORD_UNLOAD_USER))
#define RECORDS_OF_SPACES	(RECORDS_OF_USER_CODE | RECORD_BIT(RECORD_EXEC) | \
				 RECORD_BIT(RECORD_COPY_SPACE) | RECORD_BIT(RECORD_EXIT_SPACE))
#define RECORDS_OF_KERNEL_CODE	(RECORD_BIT(RECORD_LOAD_KERNEL) | RECORD_BIT(RECORD_LOAD_TEXT) | \
				 RECORD_BIT(RECORD_UNLOAD_KERNEL) | RECORD_BIT(RECORD_UNLOAD_TEXT))
#define RECORDS_OF_CODE		(RECORDS_OF_USER_CODE | RECORDS_OF_KERNEL_CODE)
#define RECORDS_OF_REPLAY	(RECORD_BIT(RECORD_REPLAY_BEGIN) | RECORD_BIT(RECORD_REPLAY_END) | \
				 RECORD_BIT(RECORD_REPLAY_STALLED))

/* A compiler would clear the whole with a string instruction that is slow to start. */
static inline void record_clear(struct record *record)
{
	const size_t half = sizeof(*record) / 32 * 16;

	memset(record, 0, half);
	memset((char *)record + half, 0, sizeof(*record) - half);
}

static inline size_t path_length(const struct record *file)
{
	return file->path_length || !file->name ? file->path_length : strlen(file->name);
}

static inline bool record_is(const struct record *record, __u64 types)
{
	return RECORD_BIT(record->type) & types;
}

static inline bool record_is_replay(const struct record *record)
{
	return record->cause == PROFEV_CAUSE_REPLAY || record_is(record, RECORDS_OF_REPLAY);
}

/* Whether the RECORD_LOST @lost may stand for a record of one of @types. */
static inline bool loss_hits(const struct record *lost, __u64 types)
{
	return !lost->loss || lost->loss->types & types;
}

static inline bool loss_has_bit(const __u64 *bits, __u64 id)
{
	return bits[id % LOSS_BITS / 64] >> id % 64 & 1;
}

static inline bool loss_hits_space(const struct record *lost, __u64 space)
{
	return loss_hits(lost, RECORDS_OF_SPACES) &&
	       (!lost->loss || loss_has_bit(lost->loss->spaces, space));
}

static inline bool loss_hits_task(const struct record *lost, __u32 tid)
{
	return loss_hits(lost, RECORDS_OF_TASKS) &&
	       (!lost->loss || loss_has_bit(lost->loss->tasks, tid));
}

/* What makes @record impossible, or NULL. */
static inline const char *record_fault(const struct record *record)
{
	if (record_is(record, RECORDS_OF_CODE | RECORD_BIT(RECORD_JIT_NAME)) &&
	    record->start >= record->end)
		return "empty or reversed address range";
	return NULL;
}

#endif
