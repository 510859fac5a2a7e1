// SPDX-License-Identifier: GPL-2.0
/*
 * Process 1 of every guest: set up the file systems, run one program, report
 * how it ended and stop the machine.
 *
 * The first serial port is the kernel's console. The program gets the second,
 * so that a kernel message never lands in the middle of its output.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <stdnoreturn.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

/* scripts/boot.sh writes these: the arguments, each ending in NUL, and a flag. */
#define COMMAND_FILE		"/.command"
#define INTERACTIVE_FILE	"/.interactive"

#define PROGRAM_TTY		"/dev/ttyS1"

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

static char **read_command(void)
{
	FILE *file = fopen(COMMAND_FILE, "r");
	char **argv = NULL;

	if (!file)
		fail(COMMAND_FILE);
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

/* Unless a person is typing, the port passes every byte on unchanged. */
static int open_program_tty(bool interactive)
{
	int fd = open(PROGRAM_TTY, O_RDWR | O_NOCTTY);
	struct termios mode;

	if (fd < 0 || tcgetattr(fd, &mode))
		fail(PROGRAM_TTY);
	if (!interactive)
		cfmakeraw(&mode);
	cfsetspeed(&mode, B115200);
	if (tcsetattr(fd, TCSANOW, &mode))
		fail(PROGRAM_TTY);
	return fd;
}

static void exec_program(char **argv, int tty, bool interactive)
{
	setsid();
	redirect_stdio(tty);
	if (interactive) {
		ioctl(STDIN_FILENO, TIOCSCTTY, 0);
	} else {
		close(STDIN_FILENO);
		open("/dev/null", O_RDONLY);
	}
	setenv("PATH", "/bin", 1);
	execvp(argv[0], argv);
	fprintf(stderr, "init: cannot run %s: %s\n", argv[0], strerror(errno));
	_exit(127);
}

/* Reaps orphans meanwhile. Returns the status as a shell would give it. */
static int wait_for(pid_t program)
{
	int status;
	pid_t pid;

	do {
		pid = wait(&status);
		if (pid < 0 && errno != EINTR)
			fail("wait");
	} while (pid != program);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int main(void)
{
	bool interactive = !access(INTERACTIVE_FILE, F_OK);
	int tty, status;
	pid_t program;
	char **argv;

	set_up_files();
	stop_at_first_oops();
	argv = read_command();
	tty = open_program_tty(interactive);

	program = fork();
	if (program < 0)
		fail("fork");
	if (!program)
		exec_program(argv, tty, interactive);
	status = wait_for(program);

	tcdrain(tty);
	dprintf(STDOUT_FILENO, "\ninit: exit status %d\n", status);
	stop_machine();
}
