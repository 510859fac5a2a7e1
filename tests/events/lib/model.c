// SPDX-License-Identifier: GPL-2.0
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "check.h"
#include "model.h"
#include "part.h"

static struct task **find_task(struct task **link, pid_t tid)
{
	while (*link && (*link)->tid != tid)
		link = &(*link)->next;
	return link;
}

static struct space **find_space(struct space **link, __u64 id)
{
	while (*link && (*link)->id != id)
		link = &(*link)->next;
	return link;
}

static void drop_task(struct task **link)
{
	struct task *task = *link;

	if (!task)
		return;
	*link = task->next;
	free(task);
}

static void drop_space(struct space **link)
{
	struct space *space = *link;

	if (!space)
		return;
	*link = space->next;
	ranges_clear(&space->code);
	free(space);
}

static struct space *get_space(struct space **list, __u64 id)
{
	struct space **link = find_space(list, id);

	if (!*link) {
		*link = calloc(1, sizeof(**link));
		check(*link);
		(*link)->id = id;
	}
	return *link;
}

static const char *add_task(struct model *model, const struct probe_event *event)
{
	struct task **link = find_task(&model->tasks, event->tid);
	bool known = *link;

	if (!known) {
		*link = calloc(1, sizeof(**link));
		check(*link);
	}
	(*link)->tid = event->tid;
	(*link)->space = event->space;
	memcpy((*link)->name, event->name, sizeof(event->name));
	return known && model->strict ? "the task exists already" : NULL;
}

static const char *start_space(struct model *model, __u64 id)
{
	struct space *space = get_space(&model->spaces, id);
	bool in_use = space->code.count;

	ranges_clear(&space->code);
	space->seen_from_birth = true;
	return in_use && model->strict ? "the new address space holds code already" : NULL;
}

static void rename_task(struct model *model, const struct probe_event *event)
{
	struct task *task = *find_task(&model->tasks, event->tid);

	if (task)
		memcpy(task->name, event->name, sizeof(task->name));
}

static void copy_space(struct model *model, const struct probe_event *event)
{
	const struct space *parent = *find_space(&model->spaces, event->val);
	struct space *child = get_space(&model->spaces, event->space);

	ranges_clear(&child->code);
	for (size_t i = 0; parent && i < parent->code.count; i++)
		ranges_add(&child->code, parent->code.items[i]);
}

static const char *load(struct model *model, struct space *space, const struct probe_event *event)
{
	struct range range = {
		.start = event->start,
		.end = event->end,
		.offset = event->offset,
		.inode = event->inode,
		.device = makedev(event->dev_major, event->dev_minor),
	};

	memcpy(space->name, event->name, sizeof(space->name));
	if (ranges_add(&space->code, range) && model->strict)
		return "it overlaps code that was never retired";
	return NULL;
}

static const char *unload_user(struct model *model, const struct probe_event *event)
{
	struct space *space = get_space(&model->spaces, event->space);
	__u64 removed = ranges_remove(&space->code, event->start, event->end);

	if (model->strict && space->seen_from_birth && removed != event->end - event->start)
		return "not all of it had been announced";
	return NULL;
}

static const char *unload_kernel(struct model *model, const struct probe_event *event)
{
	struct space *module = get_space(&model->modules, event->space);
	__u64 removed = ranges_remove(&module->code, event->start, event->end);

	if (!module->code.count)
		drop_space(find_space(&model->modules, event->space));
	return model->strict && !removed ? "none of it had been announced" : NULL;
}

static const char *apply(struct model *model, const struct probe_event *event)
{
	const char *error;

	switch (event->type) {
	case EXIT_TASK:
		drop_task(find_task(&model->tasks, event->tid));
		break;
	case EXIT_MMAP:
		drop_space(find_space(&model->spaces, event->space));
		break;
	case DO_FORK:
		error = add_task(model, event);
		if (error || model->typed || event->cause == CAUSE_REPLAY ||
		    (event->clone_flags & CLONE_VM))
			return error;
		return start_space(model, event->space);
	case DO_EXECVE:
		drop_task(find_task(&model->tasks,
				    has_part(PART_MORE_EVENTS) ? event->from_tid : event->tid));
		error = add_task(model, event);
		if (error || (event->flags & EVENT_NO_SPACE))
			return error;
		return start_space(model, event->space);
	case COPY_MMAP:
		copy_space(model, event);
		break;
	case RENAME_TASK:
		rename_task(model, event);
		break;
	case LOAD_KERNEL_IMAGE:
		return load(model, get_space(&model->modules, event->space), event);
	case LOAD_USER_IMAGE:
		return load(model, get_space(&model->spaces, event->space), event);
	case UNLOAD_KERNEL_IMAGE:
		return unload_kernel(model, event);
	case UNLOAD_USER_IMAGE:
		return unload_user(model, event);
	}
	return NULL;
}

bool model_apply(struct model *model, const struct probe_event *event)
{
	const char *error = apply(model, event);

	model->events++;
	if (error) {
		print_event("", event);
		comment("that event cannot be right: %s", error);
	}
	return !error;
}

bool models_update(struct model *main_model, struct model *late_model, struct model *typed_model)
{
	const struct probe_event *event;

	while ((event = probe_read())) {
		if (event->flags & FAULT_MASK) {
			print_event("the callback found a fault: ", event);
			return false;
		}
		if (late_model && heard_by(event, LATE_LISTENER))
			model_apply(late_model, event);
		if (typed_model && heard_by(event, TYPED_LISTENER))
			model_apply(typed_model, event);
		if (heard_by(event, MAIN_LISTENER) && !model_apply(main_model, event))
			return false;
	}
	return true;
}

void model_start(struct model *model)
{
	*model = (struct model){};
	while (probe_read())
		continue;
	probe_replay(MAIN_LISTENER);
	check(models_update(model, NULL, NULL));
	model->strict = true;
}

void model_clear(struct model *model)
{
	while (model->tasks)
		drop_task(&model->tasks);
	while (model->spaces)
		drop_space(&model->spaces);
	while (model->modules)
		drop_space(&model->modules);
}

const struct task *model_task(const struct model *model, pid_t tid)
{
	struct task *tasks = model->tasks;

	return *find_task(&tasks, tid);
}

/* Returns NULL if the task is not known. */
const struct ranges *model_code_of(const struct model *model, pid_t tid)
{
	static const struct ranges none;
	const struct task *task = model_task(model, tid);
	struct space *spaces = model->spaces;
	const struct space *space;

	if (!task)
		return NULL;
	space = *find_space(&spaces, task->space);
	return space ? &space->code : &none;
}
