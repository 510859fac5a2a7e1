// SPDX-License-Identifier: GPL-2.0
/* The kernel's own account of where code is, to hold a model against. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "check.h"
#include "model.h"
#include "system.h"

#define TEST_MODULE_PREFIX	"test_profile_"
#define LATE_EXIT_SECONDS	10

/* Not on the heap, which on some kernels is executable and would show up. */
static char text[128 * 1024];

static char *first_line_of_maps(pid_t pid)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/maps", pid);
	check(read_text(path, text, sizeof(text)));
	return strtok(text, "\n");
}

/* Returns whether the line is of an executable mapping. */
static bool parse_mapping(const char *line, struct range *range)
{
	unsigned int major, minor;
	char access[5];

	*range = (struct range){};
	if (sscanf(line, "%llx-%llx %4s %llx %x:%x %llu", &range->start, &range->end, access,
		   &range->offset, &major, &minor, &range->inode) != 7)
		fail("cannot read this mapping: %s", line);
	range->device = makedev(major, minor);
	if (!range->device)
		range->offset = 0;
	/* The gate area is listed, but is not a mapping of the process. arm64 has none. */
	if (strstr(line, "[vsyscall]") || (strstr(line, "[vectors]") && !kernel_is_arm64()))
		return false;
	return access[2] == 'x';
}

void read_code_of(pid_t pid, struct ranges *code)
{
	struct range range;

	for (char *line = first_line_of_maps(pid); line; line = strtok(NULL, "\n"))
		if (parse_mapping(line, &range))
			ranges_add(code, range);
}

bool is_executable(unsigned long address)
{
	struct range range;

	for (char *line = first_line_of_maps(getpid()); line; line = strtok(NULL, "\n"))
		if (parse_mapping(line, &range) && range.start <= address && address < range.end)
			return true;
	return false;
}

/* Finds the first executable mapping with @name in its line. */
bool find_mapping(pid_t pid, const char *name, struct range *found)
{
	for (char *line = first_line_of_maps(pid); line; line = strtok(NULL, "\n"))
		if (parse_mapping(line, found) && strstr(line, name))
			return true;
	return false;
}

static bool same_range(const struct range *known, const struct range *real)
{
	return known->start == real->start && known->end == real->end &&
	       known->offset == real->offset && known->device == real->device &&
	       known->inode == real->inode;
}

bool model_matches_maps(const struct model *model, pid_t pid)
{
	const struct ranges *known = model_code_of(model, pid);
	struct ranges real = {};
	bool same;

	if (!known) {
		comment("process %d was never announced", pid);
		return false;
	}
	read_code_of(pid, &real);
	same = real.count && known->count == real.count;
	for (size_t i = 0; same && i < real.count; i++)
		same = same_range(&known->items[i], &real.items[i]);
	if (!same) {
		comment("the code of process %d differs", pid);
		ranges_print("from events", known);
		ranges_print("from /proc", &real);
	}
	ranges_clear(&real);
	return same;
}

bool model_matches_name(const struct model *model, pid_t pid)
{
	const struct task *task = model_task(model, pid);
	char path[32], *name;

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	check(task && read_text(path, text, sizeof(text)));
	name = strchr(text, '(') + 1;
	*strrchr(name, ')') = '\0';
	if (!strcmp(name, task->name))
		return true;
	comment("process %d is called \"%s\", not \"%s\"", pid, name, task->name);
	return false;
}

/* /proc/modules gives the start of the core text, and a size that includes data. */
static bool module_matches(const struct space *module, const char *line)
{
	const struct ranges *code = &module->code;
	__u64 size, base;

	if (sscanf(line, "%*s %llu %*s %*s %*s %llx", &size, &base) != 2)
		fail("cannot read this module: %s", line);
	if (code->items[0].start == base && code->items[code->count - 1].end <= base + size)
		return true;
	comment("in /proc/modules: %s", line);
	ranges_print("from events", code);
	return false;
}

static const struct space *module_of_line(const struct model *model, const char *line)
{
	size_t length = strcspn(line, " ");

	for (const struct space *module = model->modules; module; module = module->next)
		if (strlen(module->name) == length && !strncmp(module->name, line, length))
			return module;
	return NULL;
}

bool model_matches_modules(const struct model *model)
{
	unsigned int listed = 0, known = 0;
	const struct space *module;

	check(read_text("/proc/modules", text, sizeof(text)));
	for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n")) {
		module = module_of_line(model, line);
		if (module && !module_matches(module, line))
			return false;
		listed += !!module;
		/* A module that is not ours may have no code. */
		if (!module && !strncmp(line, TEST_MODULE_PREFIX, strlen(TEST_MODULE_PREFIX))) {
			comment("never announced: %s", line);
			return false;
		}
	}

	for (module = model->modules; module; module = module->next)
		known += !!module->id;
	if (known == listed)
		return true;
	comment("only %u of these are in /proc/modules:", listed);
	for (module = model->modules; module; module = module->next)
		if (module->id)
			ranges_print(module->name, &module->code);
	return false;
}

static bool is_in_use(const struct model *model, const struct space *space)
{
	for (const struct task *task = model->tasks; task; task = task->next)
		if (task->space == space->id)
			return true;
	return false;
}

/* Looks for a task or an address space that has outlived the real one. */
static bool find_ghost(const struct model *model, bool report)
{
	for (const struct task *task = model->tasks; task; task = task->next) {
		if (task->tid && kill(task->tid, 0)) {
			if (report)
				comment("task %d is gone, with no exit event", task->tid);
			return true;
		}
	}
	for (const struct space *space = model->spaces; space; space = space->next) {
		if (space->code.count && !is_in_use(model, space)) {
			if (report)
				ranges_print("code of no task was never retired", &space->code);
			return true;
		}
	}
	return false;
}

/*
 * Tasks that are not ours may be exiting, and EXIT_MMAP may come from a worker
 * thread, so a ghost has some time to leave. @update feeds the model meanwhile.
 */
bool model_has_no_ghosts(const struct model *model, bool (*update)(void))
{
	long deadline = seconds() + LATE_EXIT_SECONDS;

	while (find_ghost(model, false)) {
		nap();
		if (!update() || (seconds() > deadline && find_ghost(model, true)))
			return false;
	}
	return true;
}
