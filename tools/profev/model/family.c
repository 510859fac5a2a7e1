// SPDX-License-Identifier: GPL-2.0
/* Follows forks and exits, to tell which processes descend from one. */
#include <stdlib.h>

#include "../lib/util.h"
#include "family.h"

/* We may not be told when a stranger gets a dead member's id, so membership lapses. */
#define AFTERLIFE	NSEC_PER_SEC

struct process {
	struct entry entry;
	unsigned int threads;
	bool dead;
	__u64 last_seen;	/* while dead */
};

struct thread {
	struct entry entry;
	struct process *process;
	__u64 replays;		/* that had begun when we last heard of it */
};

struct moment {
	struct family *family;
	__u64 time;
};

static struct process *get_process(struct family *family, __u32 pid)
{
	struct process *process = table_find(&family->processes, pid);

	if (!process) {
		process = must_have(malloc(sizeof(*process)));
		*process = (struct process){};
		table_add(&family->processes, &process->entry, pid);
	}
	return process;
}

static void forget(struct table *table, void *entry)
{
	if (!entry)
		return;
	table_remove(table, entry);
	free(entry);
}

static void remove_thread(struct family *family, struct thread *thread, __u64 time)
{
	struct process *process;

	if (!thread)
		return;
	process = thread->process;
	table_remove(&family->threads, &thread->entry);
	if (family->spare_thread)
		free(thread);
	else
		family->spare_thread = thread;
	if (--process->threads)
		return;
	process->dead = true;
	process->last_seen = time;
	family->root_ended |= process->entry.key == family->root;
}

static void add_thread(struct family *family, __u32 pid, __u32 tid, __u64 time)
{
	struct thread *old = table_find(&family->threads, tid);
	struct thread *thread = family->spare_thread ?: zalloc(sizeof(*thread));

	family->spare_thread = NULL;
	thread->process = get_process(family, pid);
	thread->process->threads++;
	thread->process->dead = false;
	thread->replays = family->replays;
	remove_thread(family, old, time);
	table_add(&family->threads, &thread->entry, tid);
}

void family_start(struct family *family, __u32 root)
{
	family->root = root;
	get_process(family, root);
}

bool family_has(const struct family *family, __u32 pid)
{
	return table_find(&family->processes, pid);
}

static bool has_living(const struct family *family, __u32 pid)
{
	const struct process *process = table_find(&family->processes, pid);

	return process && !process->dead;
}

static void find_root(struct family *family, const struct record *fork)
{
	struct process *supposed = table_find(&family->processes, family->root);

	if (family->root_seen || (fork->tid != family->root && fork->pid != family->root))
		return;
	family->root_seen = true;
	if (fork->pid == family->root)
		return;

	/* We were given a thread. Its leader has gone by, perhaps as a stranger. */
	if (supposed && !supposed->threads)
		forget(&family->processes, supposed);
	family->root = fork->pid;
	if (!family->told_alone)
		add_thread(family, fork->pid, fork->pid, fork->time);
}

static bool is_born_to_us(const struct family *family, const struct record *fork)
{
	if (family->told_alone)
		return fork->pid != family->outsider;
	if (has_living(family, fork->from_pid))
		return true;

	/* A replay shows an orphan as init's child. */
	return has_living(family, fork->pid) &&
	       (record_is_replay(fork) || fork->pid == family->root || fork->tid != fork->pid);
}

static void take_fork(struct family *family, const struct record *fork)
{
	struct process *namesake;

	find_root(family, fork);
	if (is_born_to_us(family, fork)) {
		add_thread(family, fork->pid, fork->tid, fork->time);
		return;
	}
	remove_thread(family, table_find(&family->threads, fork->tid), fork->time);
	namesake = table_find(&family->processes, fork->pid);
	if (namesake && !namesake->threads)
		forget(&family->processes, namesake);
}

/* A thread that takes its leader's id. */
static void take_exec(struct family *family, const struct record *exec)
{
	if (exec->from_tid == exec->tid || !family_has(family, exec->pid))
		return;
	add_thread(family, exec->pid, exec->tid, exec->time);
	remove_thread(family, table_find(&family->threads, exec->from_tid), exec->time);
}

static void remove_if_unlisted(void *context, void *entry)
{
	const struct moment *now = context;
	struct thread *thread = entry;

	if (thread->replays != now->family->replays)
		remove_thread(now->family, thread, now->time);
}

static bool has_lapsed(const struct process *process, __u64 time)
{
	return process->dead && time - process->last_seen > AFTERLIFE;
}

static void forget_if_lapsed(void *context, void *entry)
{
	const struct moment *now = context;

	if (has_lapsed(entry, now->time))
		forget(&now->family->processes, entry);
}

static void take_exit(struct family *family, const struct record *exit)
{
	struct moment now = { family, exit->time };

	remove_thread(family, table_find(&family->threads, exit->tid), exit->time);
	if (exit->time < family->next_sweep)
		return;
	table_for_each(&family->processes, forget_if_lapsed, &now);
	family->next_sweep = exit->time + AFTERLIFE;
}

void family_update(struct family *family, const struct record *record)
{
	struct moment now = { family, record->time };

	switch (record->type) {
	case RECORD_FORK:
		take_fork(family, record);
		break;
	case RECORD_EXEC:
		take_exec(family, record);
		break;
	case RECORD_EXIT_TASK:
		take_exit(family, record);
		break;
	case RECORD_REPLAY_BEGIN:
		family->replays++;
		family->replay_is_whole = true;
		break;
	case RECORD_LOST:
		family->replay_is_whole &= !loss_hits(record, RECORDS_OF_TASKS);
		break;
	case RECORD_REPLAY_STALLED:
	case RECORD_REPLAY_END:
		/* Whoever it did not list has exited during a loss. */
		if (family->replay_is_whole)
			table_for_each(&family->threads, remove_if_unlisted, &now);
		break;
	}
}

bool family_has_sample(struct family *family, const struct record *sample)
{
	struct process *process = table_find(&family->processes, sample->pid);

	if (!process || !process->dead)
		return process;
	if (has_lapsed(process, sample->time) || !(sample->flags & RECORD_IN_KERNEL)) {
		forget(&family->processes, process);
		return false;
	}
	process->last_seen = sample->time;
	return true;
}

/* Spaces are followed too, since a stranger may share one and change it. */
bool family_needs(struct family *family, const struct record *record)
{
	struct entry *space = table_find(&family->spaces, record->space);

	switch (record->type) {
	case RECORD_FORK:
	case RECORD_EXEC:
		if (!family_has(family, record->pid))
			return false;
		if (!space && record->space)
			table_add(&family->spaces, zalloc(sizeof(*space)), record->space);
		return true;
	case RECORD_EXIT_TASK:
		return family_has(family, record->pid);
	case RECORD_LOAD_USER:
	case RECORD_UNLOAD_USER:
		return space || family_has(family, record->pid);
	case RECORD_EXIT_SPACE:
		if (!space)
			return false;
		forget(&family->spaces, space);
		return true;
	case RECORD_LOST:
		table_clear(&family->spaces, free);
		return true;
	default:
		return true;
	}
}

void family_free(struct family *family)
{
	table_clear(&family->processes, free);
	table_clear(&family->threads, free);
	free(family->spare_thread);
	family->spare_thread = NULL;
	table_clear(&family->spaces, free);
}
