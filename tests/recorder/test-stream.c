// SPDX-License-Identifier: GPL-2.0
/* Version 2 of the stream: how it starts, what it says of tasks, and when it wakes. */
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#include "stream.h"

#define KPROBE_EVENTS	"/sys/kernel/tracing/kprobe_events"
#define TURNS		200

TEST(a_stream_says_where_it_comes_from)
{
	struct stream *stream = open_stream((struct profev_start){});
	const struct profev_info *info = (const void *)stream->batch;
	struct utsname system;

	must(uname(&system));
	check_text(info, PROFEV_KIND_RELEASE, system.release);
	check_text(info, PROFEV_KIND_MACHINE, system.machine);
	check_eq(info->version, 2);
	check_eq(info->page_size, PAGE);
	check_eq(info->address_bits, is_64_bit_kernel() ? 64 : 32);
	/* 2.6.0-test2 counts ticks, which drift from its monotonic clock. */
	if (!is_linux_2_6())
		check_eq(info->clock_offset, 0);
	check(info->clock_step);
	check_eq(info->sample_period != 0, is_linux_2_6());
	check_eq(info->types, PROFEV_MASK_EVENTS_2 | is_linux_2_6() << PROFEV_SAMPLE);

	check_eq(next_header(stream)->type, PROFEV_REPLAY_BEGIN);
	check_eq(next_header(stream)->type, PROFEV_REPLAY_END);
	check_eq(drain_stream(stream), 0);
}

TEST(a_start_that_fails_leaves_version_1_running)
{
	struct reader *reader = open_quiet_reader(LOAD_MASK);
	pid_t gone = run_child(do_nothing);
	struct {
		struct profev_start known;
		__u32 later;
	} start = { { .size = sizeof(start), .version = PROFEV_VERSION_2 }, 1 };

	drain(reader);
	raise_mark(1);
	check_error(start_version_2(reader->fd, (struct profev_start){ .pid = gone }), ESRCH);
	check_error(start_version_2(reader->fd, (struct profev_start){ .mask = 4 }), EINVAL);
	check_error(start_version_2(reader->fd, (struct profev_start){ .reserved = 1 }), E2BIG);
	check_error(ioctl(reader->fd, PROFEV_IOC_START, MARKS), EFAULT);
	check_error(ioctl(reader->fd, PROFEV_IOC_START, &start), E2BIG);
	start.later = 0;
	start.known.version = 3;
	check_error(ioctl(reader->fd, PROFEV_IOC_START, &start), EINVAL);
	start.known.version = PROFEV_VERSION_2;
	start.known.size = 8;
	check_error(ioctl(reader->fd, PROFEV_IOC_START, &start), EINVAL);
	raise_mark(2);
	check_eq(mark_of(next_record(reader)), 1);
	check_eq(mark_of(next_record(reader)), 2);

	start.known.size = sizeof(start);
	must(ioctl(reader->fd, PROFEV_IOC_START, &start));
	check_error(ioctl(reader->fd, PROFEV_IOC_START, &start), EBUSY);
}

TEST(a_start_discards_what_version_1_has_queued_or_lost)
{
	struct stream stream = { .fd = open_quiet_reader(LOAD_MASK)->fd };
	struct profev_stats stats;

	must(ioctl(stream.fd, PROFEV_IOC_SET_BUFFER, PROFEV_BUFFER_MIN));
	for (int i = 0; i < 200; i++)
		raise_mark(i);
	must(start_version_2(stream.fd, (struct profev_start){}));
	check_eq(drain_stream(&stream), 3);
	must(ioctl(stream.fd, PROFEV_IOC_STATS, &stats));
	check_eq(stats.raised, 3);
	check_eq(stats.lost, 0);
}

TEST(a_fork_is_two_records_however_much_code_it_inherits)
{
	const struct profev_copy_space *copy;
	const struct profev_fork *birth;
	struct stream *stream;
	__u64 own, copied;
	pid_t child;

	for (int i = 1; i <= 50; i++)
		generate_code((void *)(MARKS + 2 * i * PAGE), 0, 1);
	stream = open_quiet_stream(PROFEV_MASK_EVENTS_2);
	own = expect_load(stream, getpid(), generate_code((void *)MARKS, 0, 1))->space;

	child = start_sleeper(do_nothing);
	copy = (const void *)next_header(stream);
	check_eq(copy->header.type, PROFEV_COPY_SPACE);
	check_eq(copy->header.tid, getpid());
	check_eq(copy->from_space, own);
	copied = copy->space;
	check(copied && copied != own);

	birth = (const void *)next_header(stream);
	check_eq(birth->header.type, PROFEV_FORK);
	check_eq(birth->header.tid, child);
	check_eq(birth->from_tid, getpid());
	check_eq(birth->space, copied);
	check_eq(drain_stream(stream), 0);
}

TEST(a_reader_that_copies_no_spaces_is_told_what_a_child_inherits)
{
	const void *code = generate_code((void *)MARKS, 0, 1);
	struct stream *stream = open_quiet_stream(LOAD_MASK);

	check_eq(expect_load(stream, run_child(do_nothing), code)->header.cause, PROFEV_CAUSE_FORK);
}

TEST(code_that_is_not_inherited_is_taken_from_the_copy)
{
	struct stream *stream = open_quiet_stream(PROFEV_MASK_EVENTS_2);
	const struct profev_unload_user *unload;
	const struct profev_copy_space *copy;
	__u64 space;

	if (is_linux_2_6())
		skip("2.6.0-test2 has no MADV_DONTFORK");
	must(madvise(generate_code((void *)MARKS, 0, 1), PAGE, MADV_DONTFORK));
	run_child(do_nothing);

	copy = expect(stream, PROFEV_COPY_SPACE, getpid());
	space = copy->space;
	unload = (const void *)next_header(stream);
	check_eq(unload->header.type, PROFEV_UNLOAD_USER);
	check_eq(unload->header.cause, PROFEV_CAUSE_FORK);
	check_eq(unload->space, space);
	check_eq(unload->start, MARKS);
	check_eq(unload->end, MARKS + PAGE);
}

TEST(an_exec_gives_the_new_name_and_then_the_program)
{
	struct stream *stream = open_quiet_stream(PROFEV_MASK_EVENTS_2);
	const char *program = beside_program("subject");
	pid_t child = start_program(ARGV(program, "exit", "0"), NULL);
	const struct profev_load_user *load;
	const struct profev_exit *end;
	struct profev_exec exec;

	check_eq(wait_for(child), 0);
	check_text(expect(stream, PROFEV_RENAME_TASK, child), PROFEV_KIND_NAME, "subject");
	exec = *(const struct profev_exec *)expect(stream, PROFEV_EXEC, child);
	check_eq(exec.from_tid, child);
	check(!strcmp(file_of(stream, exec.file)->path, program));

	do {
		load = expect(stream, PROFEV_LOAD_USER, child);
		check_eq(load->space, exec.space);
	} while (!load->file);
	check(is_same_file(file_of(stream, load->file), file_of(stream, exec.file)));

	end = expect(stream, PROFEV_EXIT_TASK, child);
	check_eq(end->space, exec.space);
}

static void *rename_thread(void *tid)
{
	*(pid_t *)tid = syscall(SYS_gettid);
	must(prctl(PR_SET_NAME, "renderer-of-everything"));
	return NULL;
}

TEST(a_thread_s_new_name_is_told_in_version_2_alone)
{
	struct stream *stream = open_quiet_stream(PROFEV_MASK_EVENTS_2);
	struct reader *old = open_quiet_reader(PROFEV_MASK_EVENTS);
	const struct profev_header *rename;
	pthread_t thread;
	pid_t tid;

	if (is_linux_2_6())
		skip("2.6.0-test2 has no PR_SET_NAME");
	check_eq(pthread_create(&thread, NULL, rename_thread, &tid), 0);
	check_eq(pthread_join(thread, NULL), 0);

	rename = expect(stream, PROFEV_RENAME_TASK, getpid());
	check_eq(rename->tid, tid);
	check_text(rename, PROFEV_KIND_NAME, "renderer-of-eve");
	check(drain(old));
}

TEST(a_module_s_sections_are_attached_by_name)
{
	struct stream *stream = open_quiet_stream(PROFEV_MASK_EVENTS_2);
	const struct profev_kernel *section;

	must(load_module(beside_program("modules/spin.ko"), ""));
	must(unload_module("spin"));
	do {
		section = expect(stream, PROFEV_LOAD_KERNEL, getpid());
		check_text(section, PROFEV_KIND_NAME, "spin");
	} while (!(section->flags & PROFEV_FLAG_INIT));
	check_text(section, PROFEV_KIND_SECTION, ".init.text");
	check(section->index && section->start < section->end);

	section = expect(stream, PROFEV_UNLOAD_KERNEL, getpid());
	check_eq(section->header.cause, PROFEV_CAUSE_INIT_DONE);
}

/* Past the first instruction, where ftrace would do the work, and at the start of another. */
static void add_kprobe(void)
{
	int fd = must(open(KPROBE_EVENTS, O_WRONLY | O_APPEND));
	int offset = 9;

	while (dprintf(fd, "p:profev_test vfs_statfs+%d\n", offset) < 0)
		check(++offset < 32);
	must(close(fd));
}

TEST(generated_kernel_text_is_told_in_version_2_alone)
{
	const struct profev_kernel *text;
	struct stream *stream;
	struct reader *old;

	if (access(KPROBE_EVENTS, W_OK))
		skip("this kernel has no kprobe events");

	/* Its page is new, or else is there for the replay. */
	old = open_reader();
	stream = open_stream((struct profev_start){ .mask = PROFEV_MASK(PROFEV_LOAD_TEXT) });
	add_kprobe();
	write_text(KPROBE_EVENTS, "-:profev_test");

	do {
		text = expect(stream, PROFEV_LOAD_TEXT, 0);
	} while (strncmp(attachment(text, PROFEV_KIND_NAME, NULL), "kprobe_", strlen("kprobe_")));
	check_eq(text->end - text->start, PAGE);
	check(drain(old));
}

TEST(samples_have_a_record_of_their_own)
{
	const struct profev_sample *sample = NULL;
	struct stream *stream;
	__u64 space;
	char *code;

	if (!is_linux_2_6())
		skip("this kernel leaves sampling to perf");
	stream = open_quiet_stream(LOAD_MASK | PROFEV_MASK(PROFEV_SAMPLE));
	code = generate_code((void *)MARKS, 0, 1000000);
	space = expect_load(stream, getpid(), code)->space;

	while (!sample || sample->address - MARKS >= LOOP_SIZE) {
		sample = (const void *)next_header(stream);
		if (!sample)
			run_code(code);
	}
	check_eq(sample->header.type, PROFEV_SAMPLE);
	check_eq(sample->header.tid, getpid());
	check_eq(sample->space, space);
	check_eq(sample->flags, 0);
}

static void raise_ten_marks_once_asleep(void)
{
	wait_until(process_state(getppid()) == 'S');
	for (int i = 0; i < 10; i++) {
		raise_mark(i);
		usleep(2000);
	}
}

TEST(a_reader_is_woken_at_its_watermark)
{
	const int mark = sizeof(struct profev_unload_user);
	struct stream *stream = open_stream((struct profev_start){
		.mask = PROFEV_MASK(PROFEV_UNLOAD_USER), .pid = getpid(), .watermark = 10 * mark,
	});
	struct pollfd device = { .fd = stream->fd, .events = POLLIN };

	finish_replay(stream);
	for (int i = 0; i < 9; i++)
		raise_mark(i);
	check_eq(poll(&device, 1, 0), 0);
	raise_mark(9);
	check_eq(poll(&device, 1, 0), 1);
	check_eq(drain_stream(stream), 10);

	/* One who does not wait gets what there is. */
	raise_mark(0);
	check_eq(drain_stream(stream), 1);

	must(fcntl(stream->fd, F_SETFL, 0));
	spawn(raise_ten_marks_once_asleep);
	check_eq(read(stream->fd, stream->batch, sizeof(stream->batch)), 10 * mark);
}

TEST(moved_code_raises_POLLPRI_once_below_the_watermark)
{
	struct stream *stream = open_stream((struct profev_start){
		.mask = LOAD_MASK, .pid = getpid(), .watermark = ~0U,
	});
	struct pollfd device = { .fd = stream->fd, .events = POLLIN | POLLPRI };
	char *from = (char *)MARKS, *to = from + 2 * PAGE;

	finish_replay(stream);
	check(mmap(from, PAGE, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == from);
	check_eq(poll(&device, 1, 0), 0);
	check(mremap(from, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, to) == to);
	check_eq(poll(&device, 1, 0), 1);
	check_eq(device.revents, POLLPRI);
	check_eq(poll(&device, 1, 0), 0);
	expect_load(stream, getpid(), to);
}

TEST(a_watermark_is_at_most_half_of_the_buffer)
{
	struct stream *stream = open_stream((struct profev_start){
		.mask = LOAD_MASK, .pid = getpid(), .watermark = ~0U,
	});
	struct pollfd device = { .fd = stream->fd, .events = POLLIN };
	unsigned int marks = 0;

	finish_replay(stream);
	must(ioctl(stream->fd, PROFEV_IOC_SET_BUFFER, PROFEV_BUFFER_MIN));
	while (!must(poll(&device, 1, 0)))
		raise_mark(marks++);
	check_eq(marks, PROFEV_BUFFER_MIN / 2 / sizeof(struct profev_load_user));
}

static int turn_of[2][2];	/* a pipe for each player */

/* Best effort: a machine may have one CPU. */
static void move_to_cpu(unsigned int cpu)
{
	unsigned long set = 1UL << cpu;

	syscall(SYS_sched_setaffinity, 0, sizeof(set), &set);
}

static void take_turns(unsigned int player)
{
	char token = 0;

	move_to_cpu(player);
	for (unsigned int mine = player; mine < TURNS; mine += 2) {
		if (mine)
			check_eq(read(turn_of[player][0], &token, 1), 1);
		raise_mark(mine);
		check_eq(write(turn_of[!player][1], &token, 1), 1);
	}
}

static void take_odd_turns(void)
{
	take_turns(1);
}

TEST(cause_comes_before_effect_across_cpus)
{
	struct stream *stream = open_quiet_stream(PROFEV_MASK(PROFEV_UNLOAD_USER));
	pid_t other;

	must(pipe(turn_of[0]));
	must(pipe(turn_of[1]));
	other = spawn(take_odd_turns);
	take_turns(0);
	check_eq(wait_for(other), 0);

	for (unsigned int i = 0; i < TURNS; i++) {
		const struct profev_unload_user *mark = expect(stream, PROFEV_UNLOAD_USER, ANY_PID);

		check_eq(mark->start, MARKS + i * PAGE);
	}
}

TEST(a_cpu_that_comes_online_later_is_heard)
{
	const char *online = "/sys/devices/system/cpu/cpu1/online";
	struct stream *stream;

	if (access(online, W_OK))
		skip("there is no second CPU that can go offline");
	write_text(online, "0");
	stream = open_quiet_stream(LOAD_MASK);
	write_text(online, "1");

	move_to_cpu(1);
	check_eq(sched_getcpu(), 1);
	raise_mark(1);
	move_to_cpu(0);
	write_text(online, "0");
	write_text(online, "1");
	expect_load(stream, getpid(), (void *)(MARKS + PAGE));
}
