// SPDX-License-Identifier: GPL-2.0
/* Kernel images. The modules note the address of each function as it runs. */
#include "../suite.h"

#define MODULE_EVENTS	(KERNEL_IMAGES | NOTES)
#define STUB_SIZE	12

static struct code_section sections[16];
static const struct probe_event *loads[ARRAY_SIZE(sections)];
static unsigned int section_count;

static bool is_init(const char *section)
{
	return !strncmp(section, ".init", strlen(".init"));
}

/* One event for each code section in the module's file, and no other. */
static void expect_sections(const char *module)
{
	section_count = read_code_sections(module, sections, ARRAY_SIZE(sections));
	check(section_count);
	for (unsigned int i = 0; i < section_count; i++) {
		const struct probe_event *event = expect(LOAD_KERNEL_IMAGE);

		check_eq(event->cause, CAUSE_MODULE_LOAD);
		check(!strcmp(event->name, module));
		check(!strcmp(event->section, sections[i].name));
		check_eq(event->val, sections[i].index);
		if (sections[i].size)
			check_eq(event->end - event->start, sections[i].size);
		else
			check(event->end - event->start >= STUB_SIZE);
		check_eq(!!(event->flags & EVENT_INIT), is_init(sections[i].name));
		loads[i] = event;
	}
}

static void expect_function(const char *name, const char *section)
{
	__u64 address = expect_note(name)->val;

	for (unsigned int i = 0; i < section_count; i++)
		if (loads[i]->start <= address && address < loads[i]->end &&
		    !strcmp(loads[i]->section, section))
			return;
	fail("the %s function, at %llx, is not in %s", name, address, section);
}

/* A region holds every section of its kind, and none of the other. */
static void check_region(const struct probe_event *region, bool init)
{
	__u64 lowest = ~0ULL;

	check_eq(region->val, 0);
	check_eq(region->space, loads[0]->space);
	check(!strcmp(region->section, init ? ".init.text" : ".text"));
	check_eq(!!(region->flags & EVENT_INIT), init);
	for (unsigned int i = 0; i < section_count; i++) {
		if (is_init(loads[i]->section) != init) {
			check(loads[i]->end <= region->start || region->end <= loads[i]->start);
			continue;
		}
		check(region->start <= loads[i]->start && loads[i]->end <= region->end);
		if (loads[i]->start < lowest)
			lowest = loads[i]->start;
	}
	check_eq(region->start, lowest);
}

static void expect_retired(enum event_cause cause, bool init)
{
	const struct probe_event *event = expect(UNLOAD_KERNEL_IMAGE);

	check_eq(event->cause, cause);
	check_region(event, init);
}

static void expect_init_runs(void)
{
	expect_function("init", ".init.text");
	expect_function("own section", ".subject.text");
}

TEST(module_sections_are_announced_before_they_run)
{
	watch(MODULE_EVENTS);
	check_eq(load_module(SUBJECT_MODULE, ""), 0);
	expect_sections(SUBJECT_MODULE);
	expect_init_runs();
	expect_retired(CAUSE_INIT_DONE, true);
	expect_end();
}

TEST(module_parameter_code_is_announced_before_it_runs)
{
	watch(MODULE_EVENTS);
	check_eq(load_module(SUBJECT_MODULE, "noted=y"), 0);
	expect_sections(SUBJECT_MODULE);
	expect_function("parameter", ".text");
	expect_init_runs();
}

TEST(module_unload_retires_the_core_after_its_exit_function)
{
	watch(MODULE_EVENTS);
	check_eq(load_module(SUBJECT_MODULE, ""), 0);
	check_eq(unload_module(SUBJECT_MODULE), 0);
	expect_sections(SUBJECT_MODULE);
	expect_init_runs();
	expect_retired(CAUSE_INIT_DONE, true);
	expect_function("exit", ".exit.text");
	expect_retired(CAUSE_MODULE_UNLOAD, false);
	expect_end();
}

TEST(module_without_init_text_retires_none)
{
	watch(MODULE_EVENTS);
	check_eq(load_module(BARE_MODULE, ""), 0);
	expect_sections(BARE_MODULE);
	/* There every module has some: room for the stubs of its init text. */
	if (kernel_is_arm64())
		expect_retired(CAUSE_INIT_DONE, true);
	expect_end();
	check_eq(unload_module(BARE_MODULE), 0);
	expect_retired(CAUSE_MODULE_UNLOAD, false);
	expect_end();
}

static void expect_failure(void)
{
	expect_retired(CAUSE_MODULE_FAILED, true);
	expect_retired(CAUSE_MODULE_FAILED, false);
	expect_end();
}

TEST(module_whose_init_fails_is_retired_whole)
{
	watch(MODULE_EVENTS);
	check_eq(load_module(SUBJECT_MODULE, "fail=1"), -ENODEV);
	expect_sections(SUBJECT_MODULE);
	expect_init_runs();
	expect_failure();
}

TEST(module_with_a_bad_parameter_is_retired_whole)
{
	watch(MODULE_EVENTS);
	check_eq(load_module(SUBJECT_MODULE, "noted=n"), -EINVAL);
	expect_sections(SUBJECT_MODULE);
	expect_function("parameter", ".text");
	expect_failure();
}

TEST(module_calls_that_are_refused_are_silent)
{
	check_eq(load_module(SUBJECT_MODULE, ""), 0);
	watch(MODULE_EVENTS);
	check_eq(load_module(SUBJECT_MODULE, ""), -EEXIST);
	check_eq(unload_module(BARE_MODULE), -ENOENT);
	check_eq(unload_module(PROBE_MODULE), -EWOULDBLOCK);
	expect_end();
}

static const char *held_parameters;
static int held_result;

static void park_and_load(void)
{
	park();
	check_eq(load_module(SUBJECT_MODULE, held_parameters), held_result);
}

/* Reading /proc/modules takes module_mutex, and so does loading a module. */
static void use_module_mutex_during(enum event_type type, void (*action)(void))
{
	static char list[64 * 1024];
	pid_t child = hold_callback(type, action);

	check(read_text("/proc/modules", list, sizeof(list)));
	check_eq(load_module(BARE_MODULE, ""), 0);
	check_eq(unload_module(BARE_MODULE), 0);
	open_gate();
	reap(child);
	probe_reset(SPARE_SLOT);
}

TEST(module_callbacks_do_not_run_under_module_mutex)
{
	held_parameters = "";
	use_module_mutex_during(LOAD_KERNEL_IMAGE, park_and_load);
	use_module_mutex_during(UNLOAD_KERNEL_IMAGE, park_and_unload);
	use_module_mutex_during(UNLOAD_KERNEL_IMAGE, park_and_load);
	check_eq(unload_module(SUBJECT_MODULE), 0);

	held_parameters = "fail=1";
	held_result = -ENODEV;
	use_module_mutex_during(UNLOAD_KERNEL_IMAGE, park_and_load);
	held_parameters = "noted=n";
	held_result = -EINVAL;
	use_module_mutex_during(UNLOAD_KERNEL_IMAGE, park_and_load);
}

static void load_and_note(void)
{
	int err = load_module(SUBJECT_MODULE, "");

	check(!err || err == -EEXIST || err == -EBUSY);
	note(err ? "refused" : "loaded");
}

static void park_and_race(void)
{
	park();
	load_and_note();
}

/* Not holding module_mutex must not let two copies in. Either may win. */
TEST(module_loaded_twice_at_once_ends_up_once)
{
	pid_t first = hold_callback(LOAD_KERNEL_IMAGE, park_and_race), second;

	check(unload_module(SUBJECT_MODULE) < 0);
	second = spawn(load_and_note);
	wait_asleep(second);
	open_gate();
	reap(first);
	reap(second);
	check(find_note("loaded") && find_note("refused"));
}

static void load_slowly(void)
{
	check_eq(load_module(SUBJECT_MODULE, "hold=1"), 0);
}

static const struct probe_event *expect_replayed_region(void)
{
	while (peek() && strcmp(peek()->name, SUBJECT_MODULE))
		expect(LOAD_KERNEL_IMAGE);
	return expect(LOAD_KERNEL_IMAGE);
}

TEST(case_module_works_long_in_its_init_function)
{
	const struct probe_event *one, *other;
	pid_t loader;

	need_part(PART_REPLAY);
	watch(MODULE_EVENTS);
	loader = spawn(load_slowly);
	wait_for_note("held");
	expect_sections(SUBJECT_MODULE);
	expect_init_runs();
	expect_note("held");
	expect_end();

	/* A listener that attaches meanwhile learns of the init text too. */
	check_eq(probe_call(PROBE_REPLAY, LOAD_KERNEL_IMAGE, LOAD_KERNEL_IMAGE), 0);
	one = expect_replayed_region();
	other = expect_replayed_region();
	check_region(one, one->flags & EVENT_INIT);
	check_region(other, !(one->flags & EVENT_INIT));
	while (peek() && peek()->type == LOAD_KERNEL_IMAGE)
		check(strcmp(expect(LOAD_KERNEL_IMAGE)->name, SUBJECT_MODULE));
	expect_note("replayed");

	open_gate();
	reap(loader);
	expect_note("released");
	expect_retired(CAUSE_INIT_DONE, true);
	expect_end();
}
