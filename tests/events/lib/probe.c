// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "check.h"
#include "part.h"
#include "probe.h"
#include "system.h"

static int probe_fd = -1;

/* Ends are registered before beginnings, so no beginning is heard without its end. */
static const enum event_type attach_order[NR_EVENT_TYPES] = {
	EXIT_TASK, EXIT_MMAP, EXEC_UNMAP, UNLOAD_KERNEL_IMAGE, UNLOAD_USER_IMAGE,
	DO_EXECVE, DO_FORK, LOAD_KERNEL_IMAGE, LOAD_USER_IMAGE,
};

void probe_load(void)
{
	int err = load_module(PROBE_MODULE, "");

	if (err && err != -EEXIST)
		fail("cannot load %s.ko: %s", PROBE_MODULE, strerror(-err));
	probe_fd = must(open("/proc/" PROBE_FILE, O_RDWR | O_CLOEXEC));
}

void probe_unload(void)
{
	close(probe_fd);
	unload_watched_modules();
	check_eq(unload_module(PROBE_MODULE), 0);
}

/* A plain write() that blocks would hold the lock on the shared file position. */
int probe_send(const struct probe_command *command)
{
	if (command->op == PROBE_REPLAY || command->op >= PROBE_FOLLOW)
		need_part(PART_REPLAY);
	else if (command->slot >= PROBE_TYPED)
		need_part(PART_MORE_EVENTS);
	return pwrite(probe_fd, command, sizeof(*command), 0) < 0 ? -errno : 0;
}

int probe_call(enum probe_op op, unsigned int slot, int type)
{
	return probe_send(&(struct probe_command){ .op = op, .slot = slot, .type = type });
}

void probe_setup(struct probe_command setup)
{
	setup.op = PROBE_SETUP;
	check_eq(probe_send(&setup), 0);
}

void probe_listen(struct probe_command setup)
{
	need_event(setup.type);
	probe_setup(setup);
	check_eq(probe_call(PROBE_REGISTER, setup.slot, setup.type), 0);
}

void probe_attach(enum slot listener, unsigned int options)
{
	for (int i = 0; i < NR_EVENT_TYPES; i++)
		if (has_event(attach_order[i]))
			LISTEN(.slot = listener + attach_order[i], .type = attach_order[i],
			       .options = options);
}

void probe_replay(enum slot listener)
{
	check_eq(probe_call(PROBE_REPLAY, listener + LOAD_KERNEL_IMAGE, LOAD_KERNEL_IMAGE), 0);
	check_eq(probe_call(PROBE_REPLAY, listener + DO_FORK, DO_FORK), 0);
	check_eq(probe_call(PROBE_REPLAY, listener + LOAD_USER_IMAGE, LOAD_USER_IMAGE), 0);
}

void probe_detach(enum slot listener)
{
	for (int type = 0; type < NR_EVENT_TYPES; type++)
		if (has_event(type))
			check_eq(probe_call(PROBE_UNREGISTER, listener + type, type), 0);
}

void typed_call(enum probe_op op, unsigned int argument)
{
	check_eq(probe_call(op, TYPED_LISTENER, argument), 0);
}

/* Finishes the replay that has been begun, in steps of @budget events. */
void typed_replay(unsigned int budget)
{
	int result;

	while ((result = probe_call(PROBE_REPLAY_STEP, TYPED_LISTENER, budget))) {
		if (result != -EAGAIN) {
			check_eq(result, -EBUSY);
			nap();
		}
	}
}

void probe_reset(enum slot first)
{
	check_eq(probe_call(PROBE_RESET, first, 0), 0);
}

void open_gate(void)
{
	check_eq(probe_call(PROBE_OPEN_GATE, 0, 0), 0);
}

void note(const char *name)
{
	struct probe_command command = { .op = PROBE_NOTE };

	snprintf(command.name, sizeof(command.name), "%s", name);
	check_eq(probe_send(&command), 0);
}

const struct probe_event *probe_read(void)
{
	static struct probe_event batch[128];
	static size_t count, used;

	if (used == count) {
		count = must(read(probe_fd, batch, sizeof(batch))) / sizeof(*batch);
		used = 0;
	}
	return used < count ? &batch[used++] : NULL;
}

bool heard_by(const struct probe_event *event, enum slot listener)
{
	if (listener >= TYPED_LISTENER)
		return event->slot == listener;
	return event->type != PROBE_MARK && event->slot == listener + event->type;
}

const char *type_name(unsigned int type)
{
	static const char *const names[NR_TYPED_EVENTS] = {
		"EXIT_TASK", "EXIT_MMAP", "EXEC_UNMAP", "DO_FORK", "DO_EXECVE",
		"LOAD_KERNEL_IMAGE", "LOAD_USER_IMAGE", "UNLOAD_KERNEL_IMAGE", "UNLOAD_USER_IMAGE",
		"COPY_MMAP", "RENAME_TASK", "LOAD_KERNEL_TEXT", "UNLOAD_KERNEL_TEXT",
	};

	return type < NR_TYPED_EVENTS ? names[type] : "note";
}

void print_event(const char *prefix, const struct probe_event *event)
{
	static const char *const causes[NR_CAUSES] = {
		"-", "module-load", "mmap", "mprotect", "mremap", "brk", "stack", "special",
		"fork", "unmap", "init-done", "module-failed", "module-unload", "replay",
		"exec-failed", "bpf", "kprobe", "ftrace",
	};

	comment("%s%s %s slot %u tid %d in %d space %llx %llx-%llx+%llx flags %x val %llx %s %s",
		prefix, type_name(event->type),
		event->cause < NR_CAUSES ? causes[event->cause] : "?", event->slot, event->tid,
		event->caller_tid, event->space, event->start, event->end, event->offset,
		event->flags, event->val, event->name, event->section);
}
