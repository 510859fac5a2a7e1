// SPDX-License-Identifier: GPL-2.0
/* The layout of a sample with the fields that we ask for; see perf_event_open(2). */
#include <string.h>

#include "perf-sample.h"

/* Perf's chain has a marker before the kernel's part and the user's, and starts at the sample. */
static const __u64 *take_stack(struct stack *stack, const __u64 *at, __u64 ip)
{
	bool in_kernel = false, first = true;
	__u64 depth = *at++;

	stack->depth = 0;
	stack->kernel_depth = 0;
	for (__u64 i = 0; i < depth && i < STACK_DEPTH_MAX; i++) {
		if (at[i] >= (__u64)PERF_CONTEXT_MAX) {
			in_kernel = at[i] == (__u64)PERF_CONTEXT_KERNEL;
			continue;
		}
		if (!first || at[i] != ip) {
			stack->callers[stack->depth++] = at[i];
			stack->kernel_depth += in_kernel;
		}
		first = false;
	}
	return at + depth;
}

/* Returns false for a kernel thread. The stack's room is followed by how much of it is filled. */
static bool take_snapshot(struct snapshot *snapshot, const __u64 *at, __u64 register_mask)
{
	__u64 room;

	snapshot->abi = *at++;
	if (!snapshot->abi)
		return false;
	snapshot->register_count = __builtin_popcountll(register_mask);
	memcpy(snapshot->registers, at, snapshot->register_count * sizeof(*at));
	at += snapshot->register_count;
	room = *at++;
	snapshot->bytes = at;
	snapshot->size = room ? at[room / sizeof(*at)] : 0;
	return true;
}

void perf_sample_decode(struct perf_sample *sample, const struct perf_event_attr *attr,
			bool hide_kernel, struct record *record)
{
	int mode = sample->raw.header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	bool in_kernel = mode != PERF_RECORD_MISC_USER;
	struct { __u64 ip; __u32 pid, tid; __u64 time; } fixed;
	const __u64 *at = sample->raw.words + 1;

	memcpy(&fixed, at, sizeof(fixed));
	at += sizeof(fixed) / sizeof(*at);
	*record = (struct record){
		.time = fixed.time,
		.type = RECORD_SAMPLE,
		.flags = in_kernel ? RECORD_IN_KERNEL : 0,
		.pid = fixed.pid,
		.tid = fixed.tid,
		.start = in_kernel && hide_kernel ? 0 : fixed.ip,
	};

	/* Of all that we ask for, it comes last. */
	if (attr->sample_type & PERF_SAMPLE_CGROUP)
		record->value = sample->raw.words[sample->raw.header.size / sizeof(*at) - 1];
	if (mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER) {
		record->start = GUEST_ADDRESS;
		return;
	}
	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN) {
		at = take_stack(&sample->stack, at, fixed.ip);
		record->stack = &sample->stack;
	}
	if (attr->sample_regs_user && take_snapshot(&sample->snapshot, at, attr->sample_regs_user))
		record->snapshot = &sample->snapshot;
}
