// SPDX-License-Identifier: GPL-2.0
/*
 * Process 1 of every guest: set up the file systems, run one program, report
 * how it ended and stop the machine.
 *
 * The first serial port is the kernel's console. The program gets the second,
 * so that a kernel message never lands in the middle of its output.
 */
#define _GNU_SOURCE
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <stdnoreturn.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

/* scripts/boot.sh writes these lists of strings, each ending in NUL, and flags. */
#define COMMAND_FILE		"/.command"	/* the folder to start in, and the arguments */
#define ENVIRONMENT_FILE	"/.environment"
#define SHARES_FILE		"/.shares"	/* a 9p tag and its path, for each */
#define CPUS_FILE		"/.cpus"	/* how many were asked for, if any */
#define INTERACTIVE_FILE	"/.interactive"
#define PIPES_FILE		"/.pipes"
#define ERRORS_APART_FILE	"/.errors-apart"

#define RESULTS_TAG		"results"
#define SHARE_OPTIONS		"trans=virtio,version=9p2000.L,msize=262144"

#define PROGRAM_TTY		"/dev/ttyS1"
#define ERROR_TTY		"/dev/ttyS2"

/* Standard output or standard error. */
struct stream {
	int tty;
	int write_end;	/* for the program: of a pipe, or the tty itself */
	int read_end;	/* or -1 */
};

static noreturn void stop_machine(void)
{
	tcdrain(STDOUT_FILENO);
	reboot(RB_AUTOBOOT);
	_exit(EXIT_FAILURE);
}

static noreturn void fail(const char *what)
{
	dprintf(STDOUT_FILENO, "init: %s: %s\n", what, strerror(errno));
	stop_machine();
}

static bool try_mount(const char *type, const char *path)
{
	mkdir(path, 0755);
	return !mount(type, path, type, 0, NULL);
}

static void make_device(const char *path, mode_t mode, int major, int minor)
{
	if (mknod(path, S_IFCHR | mode, makedev(major, minor)) && errno != EEXIST)
		fail(path);
}

static void make_recorder_device(void)
{
	FILE *devices = fopen("/proc/devices", "r");
	char line[80], name[64];
	int major;

	if (!devices)
		fail("/proc/devices");
	while (fgets(line, sizeof(line), devices))
		if (sscanf(line, "%d %63s", &major, name) == 2 && !strcmp(name, "profev"))
			make_device("/dev/profev", 0600, major, 0);
	fclose(devices);
}

static void redirect_stdio(int fd)
{
	for (int target = STDIN_FILENO; target <= STDERR_FILENO; target++)
		dup2(fd, target);
	if (fd > STDERR_FILENO)
		close(fd);
}

/* A mount whose result is ignored is one that 2.6.0-test2 may not have. */
static void set_up_files(void)
{
	umask(0);
	try_mount("devtmpfs", "/dev");
	make_device("/dev/console", 0600, 5, 1);
	redirect_stdio(open("/dev/console", O_RDWR | O_NOCTTY));

	make_device("/dev/null", 0666, 1, 3);
	make_device("/dev/zero", 0666, 1, 5);
	make_device(PROGRAM_TTY, 0600, 4, 65);
	if (!try_mount("proc", "/proc"))
		fail("mount /proc");
	make_recorder_device();

	if (!try_mount("tmpfs", "/tmp") && !try_mount("ramfs", "/tmp"))
		fail("mount /tmp");
	chmod("/tmp", 01777);
	try_mount("tmpfs", "/dev/shm");
	try_mount("sysfs", "/sys");
	try_mount("debugfs", "/sys/kernel/debug");
	try_mount("tracefs", "/sys/kernel/tracing");
	umask(022);
}

/* The run might otherwise go on until the time limit. */
static void stop_at_first_oops(void)
{
	int fd = open("/proc/sys/kernel/panic_on_oops", O_WRONLY);

	if (fd < 0)
		return;
	dprintf(fd, "1\n");
	close(fd);
}

static char **read_strings(const char *path)
{
	FILE *file = fopen(path, "r");
	char **argv = NULL;

	if (!file)
		fail(path);
	for (size_t argc = 0;; argc++) {
		size_t size = 0;

		argv = realloc(argv, (argc + 1) * sizeof(*argv));
		if (!argv)
			fail("realloc");
		argv[argc] = NULL;
		if (getdelim(&argv[argc], &size, '\0', file) < 0) {
			argv[argc] = NULL;
			break;
		}
	}
	fclose(file);
	return argv;
}

/* A CPU that the kernel does not find, or cannot start, costs only a line in its log. */
static void check_cpus(void)
{
	unsigned long wanted, online = 0;
	char line[256];
	FILE *stat;

	if (access(CPUS_FILE, F_OK))
		return;
	wanted = strtoul(*read_strings(CPUS_FILE), NULL, 10);
	stat = fopen("/proc/stat", "r");
	if (!stat)
		fail("/proc/stat");
	while (fgets(line, sizeof(line), stat))
		online += !strncmp(line, "cpu", 3) && isdigit(line[3]);
	fclose(stat);
	if (online == wanted)
		return;
	dprintf(STDOUT_FILENO, "init: only %lu of the %lu CPUs came up\n", online, wanted);
	stop_machine();
}

static void make_folders(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0755);
		*slash = '/';
	}
	mkdir(path, 0755);
}

/* Only what nobody is to change during the run is cached for good. */
static void mount_share(const char *tag, char *path)
{
	bool writable = !strcmp(tag, RESULTS_TAG);

	make_folders(path);
	if (mount(tag, path, "9p", writable ? 0 : MS_RDONLY,
		  writable ? SHARE_OPTIONS ",cache=mmap" : SHARE_OPTIONS ",cache=loose"))
		fail(path);
}

static void raise_loopback(void)
{
	struct ifreq request = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	int fd = socket(AF_INET, SOCK_DGRAM, 0);

	if (fd < 0)
		return;
	if (ioctl(fd, SIOCSIFFLAGS, &request))
		fail("lo");
	close(fd);
}

/* The host's files, and what its programs take for granted. */
static void set_up_shares(void)
{
	char **shares = read_strings(SHARES_FILE);

	if (!*shares)
		return;
	for (; *shares; shares += 2)
		mount_share(shares[0], shares[1]);

	if (symlink("/proc/self/fd", "/dev/fd") || symlink("fd/0", "/dev/stdin") ||
	    symlink("fd/1", "/dev/stdout") || symlink("fd/2", "/dev/stderr"))
		fail("/dev/fd");
	try_mount("devpts", "/dev/pts");
	try_mount("cgroup2", "/sys/fs/cgroup");
	try_mount("bpf", "/sys/fs/bpf");
	try_mount("securityfs", "/sys/kernel/security");
	raise_loopback();
}

/* Unless a person is typing, the port passes every byte on unchanged. */
static int open_tty(const char *path, bool interactive)
{
	int fd = open(path, O_RDWR | O_NOCTTY | O_CLOEXEC);
	struct termios mode;

	if (fd < 0 || tcgetattr(fd, &mode))
		fail(path);
	if (!interactive)
		cfmakeraw(&mode);
	cfsetspeed(&mode, B115200);
	if (tcsetattr(fd, TCSANOW, &mode))
		fail(path);
	return fd;
}

/* A program that sees a terminal may start a pager, which nobody is there to leave. */
static struct stream open_stream(const char *path, bool interactive, bool piped)
{
	int tty = open_tty(path, interactive), ends[2] = { -1, tty };

	if (piped && (pipe2(ends, O_CLOEXEC) || fcntl(ends[0], F_SETFL, O_NONBLOCK)))
		fail("pipe");
	return (struct stream){ tty, ends[1], ends[0] };
}

/* One read takes all that a pipe can hold. */
static void pass_on(const struct stream *stream)
{
	static char buffer[1 << 20];
	ssize_t size = read(stream->read_end, buffer, sizeof(buffer)), written;

	for (ssize_t done = 0; done < size; done += written) {
		written = write(stream->tty, buffer + done, size - done);
		if (written < 0)
			fail("the program's output");
	}
}

static noreturn void fail_to_start(const char *step, const char *name)
{
	fprintf(stderr, "init: cannot %s %s: %s\n", step, name, strerror(errno));
	_exit(127);
}

static void exec_program(int output, int errors, bool interactive)
{
	char **command = read_strings(COMMAND_FILE);

	for (char **setting = read_strings(ENVIRONMENT_FILE); *setting; setting++)
		putenv(*setting);
	setsid();
	redirect_stdio(output);
	if (errors != output)
		dup2(errors, STDERR_FILENO);
	if (interactive) {
		ioctl(STDIN_FILENO, TIOCSCTTY, 0);
	} else {
		close(STDIN_FILENO);
		open("/dev/null", O_RDONLY);
	}
	if (chdir(command[0]))
		fail_to_start("enter", command[0]);
	execvp(command[1], command + 1);
	fail_to_start("run", command[1]);
}

/* Both reap orphans meanwhile, and return the status that wait() gave. */
static int wait_for(pid_t program)
{
	int status;
	pid_t pid;

	do {
		pid = wait(&status);
		if (pid < 0 && errno != EINTR)
			fail("wait");
	} while (pid != program);
	return status;
}

static int pass_on_until_exit(pid_t program, const struct stream *output,
			      const struct stream *errors)
{
	struct pollfd waits[] = {
		{ .fd = -1, .events = POLLIN },
		{ .fd = output->read_end, .events = POLLIN },
		{ .fd = errors->read_end, .events = POLLIN },
	};
	struct signalfd_siginfo death;
	sigset_t deaths;
	int status;

	sigemptyset(&deaths);
	sigaddset(&deaths, SIGCHLD);
	sigprocmask(SIG_BLOCK, &deaths, NULL);
	waits[0].fd = signalfd(-1, &deaths, SFD_NONBLOCK);
	if (waits[0].fd < 0)
		fail("signalfd");

	for (;;) {
		pid_t pid = waitpid(-1, &status, WNOHANG);

		pass_on(output);
		pass_on(errors);
		if (pid == program)
			return status;
		if (pid > 0 || poll(waits, sizeof(waits) / sizeof(*waits), -1) <= 0)
			continue;
		if (waits[0].revents && read(waits[0].fd, &death, sizeof(death)) < 0)
			fail("signalfd");
	}
}

int main(void)
{
	bool interactive = !access(INTERACTIVE_FILE, F_OK);
	bool piped = !access(PIPES_FILE, F_OK);
	struct stream output, errors;
	pid_t program;
	int status;

	set_up_files();
	stop_at_first_oops();
	check_cpus();
	set_up_shares();
	output = open_stream(PROGRAM_TTY, interactive, piped);
	errors = access(ERRORS_APART_FILE, F_OK) ? output : open_stream(ERROR_TTY, false, piped);

	program = fork();
	if (program < 0)
		fail("fork");
	if (!program)
		exec_program(output.write_end, errors.write_end, interactive);
	status = piped ? pass_on_until_exit(program, &output, &errors) : wait_for(program);

	sync();
	tcdrain(output.tty);
	tcdrain(errors.tty);
	dprintf(STDOUT_FILENO, "\ninit: exit status %d\n",
		WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
	stop_machine();
}
