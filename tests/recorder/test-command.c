// SPDX-License-Identifier: GPL-2.0
/* profev itself, on the running kernel. */
#include <pthread.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/statfs.h>
#include <sys/syscall.h>

#include "harness.h"

#define FOREVER		"1000000"
#define HOSTILE		"a\n\033[2J\xff"
#define ESCAPED		"a\\n\\x1b[2J\\xff"

#define start_profev(...)	start_logged(ARGV("profev", __VA_ARGS__))
#define profev(...)		wait_for(start_profev(__VA_ARGS__))

static unsigned int count_in(const char *path, const char *text)
{
	char *contents = read_file(path, NULL);
	unsigned int count = 0;

	for (const char *at = contents; (at = strstr(at, text)); at++)
		count++;
	free(contents);
	return count;
}

static unsigned int said(const char *text)
{
	return count_in("out", text);
}

static void show_output(void)
{
	char *line = strtok(read_file("out", NULL), "\n");

	for (int i = 0; line && i < 40; i++, line = strtok(NULL, "\n"))
		comment("| %s", line);
}

static pid_t start_logged(const char * const *argv)
{
	explain_failure = show_output;
	return start_program(argv, "out");
}

static off_t size_of(const char *path)
{
	struct stat file;

	return stat(path, &file) ? 0 : file.st_size;
}

static const char *text_of(pid_t pid)
{
	static char text[16];

	snprintf(text, sizeof(text), "%d", pid);
	return text;
}

/* How many rows for @image a report of the file "data" has now. */
static unsigned int reported(const char *image)
{
	if (!size_of("data"))
		return 0;
	check_eq(wait_for(start_program(ARGV("profev", "report", "data"), "report")), 0);
	return count_in("report", image);
}

TEST(trace_shows_the_command_s_family_and_no_stranger)
{
	start_program(ARGV("subject", "forks", FOREVER), NULL);
	check_eq(profev("trace", "--", "subject", "forks", "3"), 0);
	check_eq(said(" exec "), 4);
	check_eq(said(", child of "), 4);
	check_eq(said(" exit "), 4);
	check_eq(said("replay"), 0);
}

TEST(trace_escapes_a_hostile_name)
{
	check_eq(profev("trace", "--", "subject", "run", HOSTILE, "0"), 0);
	check_eq(said("/" ESCAPED "\n"), 1);
	check_eq(profev("trace", "--json", "-o", "json", "--", "subject", "run", HOSTILE, "0"), 0);
	check_eq(size_of("out"), 0);
	check_eq(count_in("json", "/a\\u000a\\u001b[2J\\ufffd\""), 1);
}

TEST(trace_attaches_to_a_process_and_ends_with_it)
{
	pid_t subject = start_program(ARGV("subject", "run", "library", FOREVER), NULL);
	pid_t tracer;
	const char *pid = text_of(subject);

	tracer = start_profev("trace", "--replay", "-p", pid);
	wait_until(said("/library\n"));
	must(kill(subject, SIGKILL));
	wait_for(subject);
	check_eq(wait_for(tracer), 0);
	check_eq(said(" exit "), 1);
	check_eq(said("/bin/profev"), 0);

	check_eq(profev("trace", "-p", pid), 1);
	check(said("there is no process"));
}

/* Makes @pid, a profev with a small buffer, miss a mapping of the file "hidden". */
static char *map_behind_back(pid_t pid)
{
	char *code;

	write_library("hidden", 0, 5000000);
	must(kill(pid, SIGSTOP));
	wait_until(process_state(pid) == 'T');
	for (int i = 0; i < 400; i++)
		raise_mark(1);
	code = map_library((void *)MARKS, "hidden");
	must(kill(pid, SIGCONT));
	return code;
}

TEST(trace_reports_a_loss_and_recovers_by_replay)
{
	pid_t tracer = start_profev("trace", "--buffer", "32K", "--replay");

	wait_until(said("replay-end"));
	map_behind_back(tracer);
	wait_until(said("/hidden\n"));
	must(kill(tracer, SIGINT));
	check_eq(wait_for(tracer), 0);
	check(said(" lost "));
	check(said("replay    50000000-50001000 /tmp/"));
}

TEST(the_command_s_exit_status_is_passed_on)
{
	check_eq(profev("trace", "--", "subject", "exit", "42"), 42);
	check_eq(profev("stat", "--", "subject", "exit", "43"), 43);
	check_eq(profev("record", "-o", "data", "--", "subject", "exit", "44"), 44);
}

TEST(a_command_that_cannot_run_leaves_no_file)
{
	check_eq(profev("record", "-o", "data", "--", "nonesuch"), 127);
	check(said("cannot run nonesuch: No such file"));
	check_eq(profev("record", "-o", "data", "--", "/proc"), 126);
	check_error(access("data", F_OK), ENOENT);
}

TEST(a_forced_file_is_kept_until_the_command_runs)
{
	write_library("data", 0, 1);
	check_eq(profev("record", "-f", "-o", "data", "--", "nonesuch"), 127);
	check_eq(profev("trace", "-r", "-f", "-o", "data", "--", "nonesuch"), 127);
	check_eq(size_of("data"), PAGE);

	check_eq(profev("trace", "-r", "-j", "-f", "-o", "data", "--", "subject", "exit", "0"), 0);
	check_eq(count_in("data", "\"replay-begin\""), 1);
	check_eq(count_in("data", "\"exit\""), 1);
}

TEST(profev_tells_an_ordinary_user_what_it_needs)
{
	must(chmod(".", 0777));
	must(setuid(NOBODY));
	check_eq(profev("record", "-o", "data"), 1);
	check(said("it takes root"));
	check_error(access("data", F_OK), ENOENT);
}

TEST(stat_counts_each_exec_once)
{
	unsigned int execs = 0;
	char *line;

	check_eq(profev("stat", "--totals", "0.02", "--", "subject", "forks", "10"), 0);
	for (line = strtok(read_file("out", NULL), "\n"); line; line = strtok(NULL, "\n")) {
		unsigned int count, lost;

		if (sscanf(line, "%*f %*u %*u %u %*u %*u %*u %*u %*u %u", &count, &lost) == 2)
			execs += count;
	}
	check_eq(execs, 11);
}

TEST(stat_divides_by_the_time_and_stops_after_count_lines)
{
	double seconds, execs;

	check_eq(profev("stat", "1000", "--", "subject", "forks", "20"), 0);
	if (sscanf(strchr(read_file("out", NULL), '\n'), "%lf %*f %*f %lf", &seconds, &execs) != 2)
		fail("no line of rates");
	check((execs - 0.05) * (seconds - 0.005) <= 21 && 21 <= (execs + 0.05) * (seconds + 0.005));

	check_eq(profev("stat", "0.01", "3"), 0);
	check_eq(said("\n"), 4);
	check(said("    0.03 "));
}

static pid_t start_recording(void)
{
	pid_t pid = start_profev("record", "-o", "data", "--", "subject", "run", HOSTILE, FOREVER);

	wait_until(reported("/" ESCAPED "\n"));
	return pid;
}

TEST(record_samples_the_command_and_no_stranger)
{
	start_program(ARGV("subject", "run", "stranger", FOREVER), NULL);
	start_recording();
	check(count_in("report", " subject "));
	check(!reported("stranger"));
}

TEST(record_all_samples_what_ran_before_it)
{
	start_program(ARGV("subject", "run", "stranger", FOREVER), NULL);
	wait_until(size_of("stranger"));
	start_profev("record", "--all", "-o", "data", "--", "subject", "run", "ours", FOREVER);
	wait_until(reported("/stranger\n") && count_in("report", "/ours\n"));
}

TEST(an_interrupt_finishes_the_file_and_reaches_the_command)
{
	pid_t recorder = start_recording();

	must(kill(recorder, SIGINT));
	check_eq(wait_for(recorder), 128 + SIGINT);
	check(reported(ESCAPED));
	check_eq(count_in("report", "truncated"), 0);
}

TEST(a_kill_leaves_a_file_that_can_be_read)
{
	pid_t recorder = start_recording();

	must(kill(recorder, SIGKILL));
	wait_for(recorder);
	check(reported(ESCAPED));
	check_eq(count_in("report", "truncated"), 1);
}

TEST(a_full_disk_loses_nothing_already_written)
{
	struct statfs disk;
	pid_t subject;

	/* Without CONFIG_TMPFS, the mount fails or gives a file system of no set size. */
	must(mkdir("disk", 0700));
	if (mount("none", "disk", "tmpfs", 0, "size=32k")) {
		check(errno == EINVAL || errno == ENODEV);
		skip("no CONFIG_TMPFS");
	}
	must(statfs("disk", &disk));
	if (!disk.f_blocks)
		skip("no CONFIG_TMPFS");
	must(symlink("disk/data", "data"));
	subject = start_program(ARGV("subject", "run", "library", FOREVER), NULL);
	wait_until(size_of("library"));
	check_eq(profev("record", "-o", "disk/data"), 1);
	must(kill(subject, SIGKILL));

	check(said("No space left on device"));
	check(reported("/library\n"));
	check_eq(count_in("report", "truncated"), 1);
}

TEST(record_overwrites_only_when_forced)
{
	struct stat file;

	write_library("data", 0, 1);
	check_eq(profev("record", "-o", "data", "--", "subject", "run", "ran", "0"), 1);
	check(said("--force"));
	check_eq(size_of("data"), PAGE);
	check_eq(size_of("ran"), 0);
	check_eq(profev("record", "--force", "-o", "data", "--", "subject", "exit", "0"), 0);
	check(reported(" samples, "));

	check_eq(profev("record", "-o", "new", "--", "subject", "exit", "0"), 0);
	must(stat("new", &file));
	check_eq(file.st_mode & 0777, 0600);
}

TEST(record_never_blames_a_library_that_went_during_a_loss)
{
	pid_t recorder = start_profev("record", "--buffer", "32K", "-o", "data");
	char *code;

	/* Mapped and never run. The loss hides its replacement by "hidden". */
	wait_until(size_of("data"));
	write_library("stale", 0, 1);
	map_library((void *)MARKS, "stale");
	code = map_behind_back(recorder);
	do {
		for (int i = 0; i < 10; i++)
			run_code(code);
	} while (!reported("/hidden\n"));

	check_eq(count_in("report", "/stale"), 0);
	check_eq(count_in("report", ", 0 records"), 0);
}

/* The first line of the last report. */
struct totals {
	unsigned int samples, unattributed, samples_lost, records_lost;
};

static struct totals totals(void)
{
	struct totals found;

	check(reported(" samples, "));
	if (sscanf(read_file("report", NULL), "%u samples, %u unattributed; lost: %u samples, %u",
		   &found.samples, &found.unattributed, &found.samples_lost,
		   &found.records_lost) != 4)
		fail("the report has no counts");
	return found;
}

static bool holds(const char *path, const char *text)
{
	size_t size;
	const char *contents = read_file(path, &size);

	return memmem(contents, size, text, strlen(text));
}

TEST(cgroup_option_is_refused_with_the_reason)
{
	check_eq(profev("record", "-o", "data", "--cgroup", "/"), 1);
	check(said(access("/proc/self/cgroup", F_OK) ? "this kernel has no cgroups" :
						       "no cgroup2 file system is mounted"));
	check_error(access("data", F_OK), ENOENT);
}

TEST(record_stores_nothing_of_a_stranger)
{
	start_program(ARGV("subject", "run", "stranger", FOREVER), NULL);
	start_program(ARGV("subject", "forks", FOREVER), NULL);
	wait_until(size_of("stranger"));
	check_eq(profev("record", "-o", "data", "--", "actor", "spin", "100"), 0);
	check(holds("data", "actor") && !holds("data", "stranger") && !holds("data", "subject"));

	/* The file itself has only the end of a path that begins as the last one did. */
	check_eq(profev("trace", "-ri", "data"), 0);
	check(said("/bin/actor") && !said("stranger") && !said("subject"));
}

TEST(record_is_whole_beside_many_mappings_of_a_long_path)
{
	start_program(ARGV("actor", "crowd", "1", "9000", "3800"), NULL);
	wait_until(!access("ready", F_OK));
	check_eq(profev("record", "--all", "-o", "data", "--", "actor", "spin", "300"), 0);
	check(totals().samples > 10);
	check_eq(totals().unattributed + totals().samples_lost + totals().records_lost, 0);
	check(size_of("data") < 1 << 20);
}

TEST(record_counts_the_samples_of_a_child_born_during_a_loss)
{
	struct totals found;

	check_eq(profev("record", "-b", "32K", "-o", "data", "actor", "born-in-loss", "300"), 0);
	found = totals();
	check(found.records_lost);

	/* Where the samples are in the stream, they are among the records lost. */
	if (is_linux_2_6())
		return;
	check(found.samples_lost >= 10);
	check(said("children born while records were lost"));
}

TEST(record_tells_a_chroot_s_file_from_ours)
{
	size_t size;
	const char *program = read_file("/bin/actor", &size);
	int fd;

	must(mkdir("jail", 0700));
	must(mkdir("jail/bin", 0700));
	fd = must(creat("jail/bin/actor", 0700));
	check_eq(write(fd, program, size), size);
	close(fd);

	start_program(ARGV("actor", "spin", FOREVER), NULL);
	check_eq(profev("record", "-a", "-o", "data", "--",
			"actor", "chroot", "jail", "/bin/actor", "spin", "300"), 0);
	check_eq(reported("/jail/bin/actor\n"), 1);
	check_eq(count_in("report", " /bin/actor\n"), 1);
}

TEST(record_names_a_task_as_the_kernel_does)
{
	must(symlink("/bin/actor", "alias"));
	check_eq(profev("record", "-o", "data", "--", "./alias", "spin", "200"), 0);
	check(reported(" alias            /bin/actor\n"));
}

/* As timeout(1) does. */
TEST(record_finishes_the_file_when_signalled_twice)
{
	pid_t subject = start_program(ARGV("subject", "run", "library", FOREVER), NULL);
	pid_t recorder = start_profev("record", "-o", "data", "-p", text_of(subject));

	wait_until(reported("/library\n"));
	must(kill(recorder, SIGTERM));
	usleep(1000);
	must(kill(recorder, SIGTERM));
	check_eq(wait_for(recorder), 0);
	check(reported("/library\n"));
	check_eq(count_in("report", "truncated"), 0);
}

TEST(record_writes_to_standard_output_and_keeps_the_command_off_it)
{
	pid_t recorder = must(fork());

	if (!recorder) {
		must(dup2(must(creat("data", 0600)), STDOUT_FILENO));
		must(dup2(must(creat("out", 0600)), STDERR_FILENO));
		must(execlp("profev", "profev", "record", "-o", "-", "profev", "--version", NULL));
	}
	check_eq(wait_for(recorder), 0);
	check(said("file format version"));
	check(reported(" samples, "));
	check_eq(count_in("report", "truncated"), 0);
	check_error(access("-", F_OK), ENOENT);
}

TEST(record_ends_with_a_process_that_nobody_reaps)
{
	pid_t subject = start_program(ARGV("subject", "run", "library", FOREVER), NULL);
	pid_t recorder = start_profev("record", "-o", "data", "-p", text_of(subject));

	wait_until(reported("/library\n"));
	must(kill(subject, SIGKILL));
	check_eq(wait_for(recorder), 0);

	wait_until(process_state(subject) == 'Z');
	check_eq(profev("record", "-o", "second", "-p", text_of(subject)), 1);
	check(said("has exited"));
	check_error(access("second", F_OK), ENOENT);
}

static void *spin(void *tid)
{
	void *code = generate_code(NULL, 0, 5000000);

	__atomic_store_n((pid_t *)tid, syscall(SYS_gettid), __ATOMIC_RELEASE);
	for (;;)
		run_code(code);
	return NULL;
}

TEST(record_says_that_a_thread_stands_for_its_process)
{
	static pid_t tid;
	pthread_t thread;

	check_eq(pthread_create(&thread, NULL, spin, &tid), 0);
	wait_until(__atomic_load_n(&tid, __ATOMIC_ACQUIRE));
	start_profev("record", "-o", "data", "-p", text_of(tid));
	wait_until(reported("[anon "));
	check(said("is a thread; following all of its process"));
}

TEST(record_stops_after_the_duration)
{
	check_eq(profev("record", "-d", "0.3", "-o", "data", "--", "actor", "spin", FOREVER), 0);
	check(reported(" samples, "));
	check_eq(count_in("report", "truncated"), 0);
	check_eq(profev("record", "--duration", "0.05", "-f", "-o", "data"), 0);
}

TEST(record_takes_stacks_or_says_that_it_cannot)
{
	int status = profev("record", "-g", "-o", "data", "--", "actor", "spin", "100");

	if (is_linux_2_6()) {
		check_eq(status, 1);
		check(said("cannot give call stacks"));
		check_error(access("data", F_OK), ENOENT);
	} else {
		check_eq(status, 0);
		check(reported("/bin/actor\n"));
	}
}

/* The guest has 256 MB, and a complaint of the kernel's fails the suite. */
TEST(record_refuses_a_buffer_that_the_machine_cannot_spare)
{
	if (is_64_bit_kernel())
		skip("this guest has memory for every reader");

	for (int i = 0; i < PROFEV_READERS_MAX; i++) {
		pid_t reader = start_profev("stat", "-b", "32M", "0.1");

		wait_until(size_of("out") || process_state(reader) == 'Z');
		if (!said("forks")) {
			check_eq(wait_for(reader), 1);
			check(said("cannot have a buffer of 32768K"));
			return;
		}
		must(unlink("out"));
	}
	fail("every reader got 32M");
}
