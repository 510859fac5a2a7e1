// SPDX-License-Identifier: GPL-2.0
/* DO_EXECVE, and the images of the new program. */
#include <pthread.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#include "../suite.h"

#define EXEC_EVENTS (ON(DO_EXECVE) | USER_IMAGES)

/* Takes the child's inherited images and its exec, which must come next. */
static const struct probe_event *expect_exec(pid_t child, const char *path)
{
	const struct probe_event *event;

	expect_images(CAUSE_FORK, child);
	event = expect_task(DO_EXECVE, child);
	check_eq(event->pid, child);
	check_eq(event->caller_tid, child);
	if (has_part(PART_MORE_EVENTS))
		check_eq(event->from_tid, child);
	if (path)
		check_file(event, path, 0);
	/* The old image is gone, and the new one has a stack at most. */
	check(event->nr_vmas <= 1);
	return event;
}

/* Whether stack and bss are executable, and if there is a vdso, varies. */
static void pass_anonymous_images(void)
{
	while (peek() && peek()->type == LOAD_USER_IMAGE && !(peek()->flags & EVENT_FILE))
		expect(LOAD_USER_IMAGE);
}

static const struct probe_event *expect_text(const char *path, unsigned int page)
{
	const struct probe_event *event;

	pass_anonymous_images();
	event = expect_load(CAUSE_MMAP, page + 1, PROGRAM_TEXT);
	if (path)
		check_file(event, path, 1);
	return event;
}

static void expect_exec_end(pid_t child)
{
	pass_anonymous_images();
	expect_end();
	check_maps(MAIN_LISTENER, child);
}

static pid_t watch_exec(const char *path)
{
	watch(EXEC_EVENTS);
	return trace_exec(path);
}

static const struct probe_event *only_image_with_cause(enum event_cause cause)
{
	const struct probe_event *event = NULL, *found = NULL;

	while ((event = event_after(event))) {
		if (event->type != LOAD_USER_IMAGE || event->cause != cause)
			continue;
		check(!found);
		found = event;
	}
	check(found);
	return found;
}

TEST(exec_of_an_elf_file_comes_before_its_images)
{
	pid_t child;

	write_program("program", (struct program){});
	child = watch_exec("./program");
	expect_exec(child, "program");
	expect_text("program", 0);
	expect_exec_end(child);
}

TEST(exec_with_an_interpreter)
{
	pid_t child;

	write_program("loader", (struct program){ .page = 32 });
	write_program("program", (struct program){ .interpreter = "./loader" });
	child = watch_exec("./program");
	expect_exec(child, "program");
	expect_text("program", 0);
	expect_text("loader", 32);
	expect_exec_end(child);
}

TEST(exec_of_a_script_is_one_event_for_its_interpreter)
{
	static const char script[] = "#!./shell\n";
	pid_t child;

	write_program("shell", (struct program){});
	make_program("script", script, strlen(script));
	child = watch_exec("./script");
	expect_exec(child, "shell");
	expect_text("shell", 0);
	expect_exec_end(child);
}

static void exec_self(void)
{
	must(execl(own_path(), own_path(), PARK_OPTION, NULL));
}

TEST(exec_of_a_real_program)
{
	pid_t child;

	watch(EXEC_EVENTS);
	child = spawn(exec_self);
	wait_parked(child);
	expect_exec(child, own_path());
	only_event(DO_EXECVE, DO_EXECVE, child);
	check_maps(MAIN_LISTENER, child);
}

static void exec_self_by_descriptor(void)
{
	static const char *const argv[] = { "profile_events", PARK_OPTION, NULL };

	must(syscall(SYS_execveat, must(open(own_path(), O_RDONLY)), "", argv, &argv[2],
		     AT_EMPTY_PATH));
}

TEST(exec_by_descriptor)
{
	pid_t child;

	if (syscall(SYS_execveat, AT_FDCWD, "missing", NULL, NULL, 0) && errno != ENOENT)
		skip("no execveat");
	watch(EXEC_EVENTS);
	child = spawn(exec_self_by_descriptor);
	wait_parked(child);
	expect_exec(child, own_path());
	check_maps(MAIN_LISTENER, child);
}

TEST(exec_that_fails_is_silent)
{
	static const char junk[] = "neither a binary nor a script\n";

	make_program("junk", junk, strlen(junk));
	write_program("orphan", (struct program){ .interpreter = "./missing" });
	watch(ALL_EVENTS & ~ON(EXIT_MMAP));
	check(execl("./missing", "missing", NULL) && errno == ENOENT);
	check(execl("./junk", "junk", NULL) && errno == ENOEXEC);
	check(execl("./orphan", "orphan", NULL) && errno == ENOENT);
	expect_end();
}

TEST(exec_announces_an_executable_stack_where_it_ends_up)
{
	const struct probe_event *event;
	pid_t child;

	write_program("program", (struct program){ .executable_stack = true });
	child = watch_exec("./program");
	/* Its first page, and then the room that exec makes below that. */
	for (event = peek(); event && event->cause != CAUSE_STACK; event = event_after(event))
		continue;
	check(event);
	check(event > only_event(DO_EXECVE, DO_EXECVE, child));
	check(event->flags & EVENT_GROWS_DOWN);
	check_anonymous(event);
	check_eq(count_events(UNLOAD_USER_IMAGE, UNLOAD_USER_IMAGE, child), 0);
	check_maps(MAIN_LISTENER, child);
}

TEST(exec_announces_bss_if_it_is_executable)
{
	const struct probe_event *event;
	pid_t child;

	write_program("program", (struct program){ .bss = 3, .executable_bss = true });
	child = watch_exec("./program");
	event = only_image_with_cause(CAUSE_BRK);
	check_eq(event->start, arena(PROGRAM_TEXT + 2));
	check_eq(event->end, arena(PROGRAM_TEXT + 2 + 3));
	check_maps(MAIN_LISTENER, child);
}

/* A 32-bit task on arm64 gets all three. */
TEST(exec_announces_the_vdso_and_its_like)
{
	static const char *const names[] = { "[vectors]", "[vdso]", "[sigpage]" };
	const struct probe_event *event = NULL;
	unsigned int mapped = 0, announced = 0;
	struct range special[ARRAY_SIZE(names)];
	pid_t child;

	write_program("program", (struct program){});
	child = watch_exec("./program");
	for (unsigned int i = 0; i < ARRAY_SIZE(names); i++)
		mapped += find_mapping(child, names[i], &special[mapped]);
	if (!mapped)
		skip("no vdso mapping");

	while ((event = event_after(event))) {
		unsigned int i = 0;

		if (event->type != LOAD_USER_IMAGE || event->cause != CAUSE_SPECIAL)
			continue;
		while (event->start != special[i].start)
			check(++i < mapped);
		check_eq(event->end, special[i].end);
		check_anonymous(event);
		announced++;
	}
	check_eq(announced, mapped);
}

TEST(case_fork_then_exec_at_an_overlapping_address)
{
	const struct probe_event *forked, *event;
	pid_t child;

	must(map_anon(0, 8, PROT_RX));
	write_program("program", (struct program){ .page = 2 });
	watch(ON(DO_FORK) | EXEC_EVENTS);
	child = trace_exec("./program");
	forked = expect_task(DO_FORK, child);
	event = expect_exec(child, "program");
	check(event->space != forked->space);
	check_eq(expect_text("program", 2)->space, event->space);
	expect_exec_end(child);
}

static void *note_and_exec(void *unused)
{
	note("about to exec");
	exec_self();
	return unused;
}

static void exec_from_second_thread(void)
{
	pthread_t thread;

	check_eq(pthread_create(&thread, NULL, note_and_exec, NULL), 0);
	for (;;)
		pause();
}

TEST(case_thread_other_than_the_leader_execs)
{
	const struct probe_event *event;
	struct model model;
	pid_t child, thread;

	need_part(PART_MORE_EVENTS);
	watch(ON(DO_EXECVE) | ON(EXIT_TASK) | NOTES);
	child = spawn(exec_from_second_thread);
	wait_parked(child);
	thread = expect_note("about to exec")->tid;
	check(thread != child);
	expect_task(EXIT_TASK, child);
	event = expect_task(DO_EXECVE, child);
	check_eq(event->pid, child);
	check_eq(event->from_tid, thread);
	expect_end();

	build_model(&model, MAIN_LISTENER, NULL);
	check(!model_code_of(&model, thread));
	check(model_matches_maps(&model, child));
}

TEST(exec_that_fails_after_taking_the_leaders_id_ends_the_threads_own)
{
	const struct probe_event *event;
	pid_t child, thread;

	need_part(PART_MORE_EVENTS);
	watch(ON(DO_FORK) | ON(DO_EXECVE) | ON(EXIT_TASK));
	child = fail_exec_in_thread();
	if (!child)
		skip("no fs.nr_open, with which to make it fail");
	expect_task(DO_FORK, child);
	thread = expect(DO_FORK)->tid;
	expect_task(EXIT_TASK, child);
	event = expect_task(DO_EXECVE, child);
	check_eq(event->cause, CAUSE_EXEC_FAILED);
	check_eq(event->from_tid, thread);
	check(event->flags & EVENT_NO_SPACE);
	expect_task(EXIT_TASK, child);
	expect_end();
}

static void check_identity(const struct probe_event *event, const struct stat *file, bool deleted)
{
	check_eq(event->inode, file->st_ino);
	check_eq(makedev(event->dev_major, event->dev_minor), file->st_dev);
	check_eq(!!(event->flags & EVENT_DELETED), deleted);
}

static void check_run_of(const char *path, bool deleted)
{
	struct stat file;
	pid_t child;

	must(stat(path, &file));
	child = watch_exec(path);
	check_identity(expect_exec(child, NULL), &file, deleted);
	check_identity(expect_text(NULL, 0), &file, deleted);
	pass_anonymous_images();
	expect_end();
}

TEST(case_run_a_deleted_file)
{
	char path[32];

	write_program("program", (struct program){});
	snprintf(path, sizeof(path), "/proc/self/fd/%ld", must(open("program", O_RDONLY)));
	must(unlink("program"));
	check_run_of(path, true);
}

TEST(case_run_a_file_with_a_path_over_4096_bytes)
{
	enter_deep_folder(4096);
	write_program("program", (struct program){});
	check_run_of("./program", false);
}
