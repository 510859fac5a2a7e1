// SPDX-License-Identifier: GPL-2.0
/* The layout of a sample with the fields that we ask for; see perf_event_open(2). */
#include <string.h>

#include "perf-sample.h"

/* Perf's chain has a marker before the kernel's part and the user's, and starts at the sample. */
static const __u64 *take_stack(struct stack *stack, const __u64 *at, __u64 ip)
{
	const __u64 *end = at + 1 + (*at < STACK_DEPTH_MAX ? *at : STACK_DEPTH_MAX);
	unsigned int depth = 0, kernel_depth = 0;
	bool in_kernel = false, first = true;

	for (const __u64 *entry = at + 1; entry < end; entry++) {
		if (*entry >= (__u64)PERF_CONTEXT_MAX) {
			in_kernel = *entry == (__u64)PERF_CONTEXT_KERNEL;
			continue;
		}
		if (!first || *entry != ip) {
			stack->callers[depth++] = *entry;
			kernel_depth += in_kernel;
		}
		first = false;
	}
	stack->depth = depth;
	stack->kernel_depth = kernel_depth;
	return at + 1 + *at;
}

/* Returns false for a kernel thread. The stack's room is followed by how much of it is filled. */
static bool take_snapshot(struct snapshot *snapshot, const __u64 *at, const struct registers *asked)
{
	__u64 room;

	snapshot->abi = *at++;
	if (!snapshot->abi)
		return false;
	snapshot->register_count = asked->count;
	snapshot->registers = at;
	snapshot->address = at[asked->stack_pointer];
	at += snapshot->register_count;
	room = *at++;
	snapshot->bytes = at;
	snapshot->size = room ? at[room / sizeof(*at)] : 0;
	return true;
}

void perf_sample_decode(const struct perf_event_header *raw, const struct perf_event_attr *attr,
			bool hide_kernel, struct perf_sample *sample, struct record *record)
{
	int mode = raw->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	bool in_kernel = mode != PERF_RECORD_MISC_USER;
	struct { __u64 ip; __u32 pid, tid; __u64 time; } fixed;
	const __u64 *words = (const void *)raw, *at = words + 1;

	memcpy(&fixed, at, sizeof(fixed));
	at += sizeof(fixed) / sizeof(*at);
	record_clear(record);
	record->time = fixed.time;
	record->type = RECORD_SAMPLE;
	record->flags = in_kernel ? RECORD_IN_KERNEL : 0;
	record->pid = fixed.pid;
	record->tid = fixed.tid;
	record->start = in_kernel && hide_kernel ? 0 : fixed.ip;

	/* Of all that we ask for, it comes last. */
	if (attr->sample_type & PERF_SAMPLE_CGROUP)
		record->value = words[raw->size / sizeof(*words) - 1];
	if (mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER) {
		record->start = GUEST_ADDRESS;
		return;
	}
	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN) {
		at = take_stack(&sample->stack, at, fixed.ip);
		record->stack = &sample->stack;
	}
	if (attr->sample_regs_user && take_snapshot(&sample->snapshot, at, &sample->registers))
		record->snapshot = &sample->snapshot;
}
