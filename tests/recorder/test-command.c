// SPDX-License-Identifier: GPL-2.0
/* profev itself, on the running kernel. */
#include <sys/mount.h>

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

/* Whether a report of the file "data" now has a row for @image. */
static bool reported(const char *image)
{
	if (!size_of("data"))
		return false;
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
	char pid[16];

	snprintf(pid, sizeof(pid), "%d", subject);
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
	pid_t subject = start_program(ARGV("subject", "run", "library", FOREVER), NULL);

	must(mkdir("disk", 0700));
	must(mount("none", "disk", "tmpfs", 0, "size=32k"));
	must(symlink("disk/data", "data"));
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
