// SPDX-License-Identifier: GPL-2.0
/* Questions for the running system that the stream does not answer. */
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../lib/util.h"
#include "system.h"

#define INITIAL_USER_NAMESPACE	0xeffffffdU	/* its inode, in every kernel that has one */
#define INITIAL_PID_NAMESPACE	0xeffffffcU
#define COARSE_TICK		(10 * NSEC_PER_MSEC)	/* by which a file's time may be early */

__u64 clock_now(clockid_t clock)
{
	struct timespec now = {};

	clock_gettime(clock, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

bool in_user_namespace(void)
{
	struct stat namespace;

	return !stat("/proc/self/ns/user", &namespace) &&
	       namespace.st_ino != INITIAL_USER_NAMESPACE;
}

bool in_pid_namespace(void)
{
	struct stat namespace;

	/* In another namespace's /proc, we may not be at all. */
	if (stat("/proc/self/ns/pid", &namespace))
		return access("/proc/self", F_OK);
	return namespace.st_ino != INITIAL_PID_NAMESPACE;
}

int perf_paranoia(void)
{
	FILE *setting = fopen("/proc/sys/kernel/perf_event_paranoid", "re");
	int level = 0;

	if (setting) {
		if (fscanf(setting, "%d", &level) != 1)
			level = 0;
		fclose(setting);
	}
	return level;
}

bool may_monitor(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};

	return !syscall(SYS_capget, &header, sets) &&
	       (sets[CAP_TO_INDEX(CAP_PERFMON)].effective & CAP_TO_MASK(CAP_PERFMON) ||
		sets[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective & CAP_TO_MASK(CAP_SYS_ADMIN));
}

/* Not from /proc, which may be that of another pid namespace. */
bool process_has_ended(pid_t pid)
{
	struct pollfd process = { .fd = syscall(SYS_pidfd_open, pid, 0), .events = POLLIN };
	bool ended;

	if (process.fd < 0)
		return kill(pid, 0) && errno == ESRCH;
	ended = poll(&process, 1, 0) > 0;
	close(process.fd);
	return ended;
}

/* @text is empty if there is no such file. */
static const char *read_proc(pid_t pid, const char *name, char *text, size_t room)
{
	char *path = format_string("/proc/%d/%s", pid, name);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t size = fd < 0 ? 0 : read(fd, text, room - 1);

	text[size > 0 ? size : 0] = '\0';
	if (fd >= 0)
		close(fd);
	free(path);
	return text;
}

static bool proc_is_ours(void)
{
	char link[16] = "";

	return readlink("/proc/self", link, sizeof(link) - 1) > 0 && atoi(link) == getpid();
}

bool process_facts(pid_t pid, struct process_facts *facts)
{
	unsigned long long ticks;
	char text[4096], *at;
	unsigned int user;

	if (!proc_is_ours())
		return false;

	/* Its name, in brackets, may hold anything. The start is the 20th field after that. */
	at = strrchr(read_proc(pid, "stat", text, sizeof(text)), ')');
	for (int field = 0; at && field < 20; field++)
		at = strchr(at + 1, ' ');
	if (!at)
		return false;
	ticks = strtoull(at, NULL, 10);

	at = strstr(read_proc(pid, "status", text, sizeof(text)), "\nUid:");
	if (!at || sscanf(at, " Uid: %*u %u", &user) != 1)
		return false;
	facts->user = user;
	facts->age = clock_now(CLOCK_BOOTTIME) - ticks * (NSEC_PER_SEC / sysconf(_SC_CLK_TCK)) +
		     COARSE_TICK;
	at = strstr(text, "\nNSpid:");
	if (!at)
		return true;
	for (at += strlen("\nNSpid:"); *at == '\t';)
		facts->own_pid = strtol(at, &at, 10);
	return true;
}

__u64 time_namespace_skew(void)
{
	FILE *offsets = fopen("/proc/self/timens_offsets", "re");
	long long seconds = 0, nanoseconds = 0;

	if (offsets) {
		if (fscanf(offsets, "monotonic %lld %lld", &seconds, &nanoseconds) != 2)
			seconds = 0;
		fclose(offsets);
	}
	return -(seconds * NSEC_PER_SEC + nanoseconds);
}
