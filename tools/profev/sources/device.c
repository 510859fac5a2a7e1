// SPDX-License-Identifier: GPL-2.0
/* The kernel's recorder. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "../lib/util.h"
#include "device.h"
#include "system.h"

#define DEVICE_PATH	"/dev/profev"

static const char *open_advice(int error)
{
	switch (error) {
	case ENOENT:
		if (!access("/sys/class/profev/profev", F_OK))
			return "; the kernel has the recorder, but this /dev has no node for it";
		return "; the kernel needs CONFIG_PROFILE_RECORDER, and a container needs the node";
	case ENODEV:
	case ENXIO:
		return "; the kernel needs CONFIG_PROFILE_RECORDER";
	case EACCES:
	case EPERM:
		if (in_user_namespace())
			return "; this is a user namespace, whose capabilities do not count";
		if (may_monitor())
			return "; despite CAP_PERFMON, its mode, a cgroup or an LSM forbids it";
		return "; it takes root, or CAP_PERFMON";
	case EBUSY:
		return "; it has as many readers as it allows";
	default:
		return "";
	}
}

static bool set_buffer(struct device *device, unsigned int size)
{
	if (ioctl(device->fd, PROFEV_IOC_SET_BUFFER, (unsigned long)size))
		return false;
	device->buffer_size = size;
	return true;
}

static bool set_mask(struct device *device, __u32 mask)
{
	return !ioctl(device->fd, PROFEV_IOC_SET_MASK, (unsigned long)mask);
}

static bool refill(struct device *device)
{
	ssize_t count = read(device->fd, device->batch, sizeof(device->batch));

	if (count < 0 && errno != EAGAIN && errno != EINTR)
		die("%s: %s", DEVICE_PATH, strerror(errno));
	device->next = 0;
	device->filled = count < 0 ? 0 : count;
	return device->filled;
}

static void start_version_1(struct device *device)
{
	struct utsname system;

	device->version = 1;
	device->mask = PROFEV_MASK_EVENTS;
	device->origin.stream = 1;
	if (!uname(&system)) {
		copy_text(device->origin.release, system.release, sizeof(device->origin.release));
		copy_text(device->origin.machine, system.machine, sizeof(device->origin.machine));
	}

	/* Its replay is queued already, and the origin has to come before that. */
	if (refill(device))
		device->origin_time = ((const struct profev_record *)(void *)device->batch)->time;
}

/* Returns false, with errno set, if not even version 2 without held files can be had. */
static bool ask_to_start(struct device *device, struct profev_start *start, bool hold_files)
{
	int refusal = 0;

	if (hold_files) {
		start->flags |= PROFEV_START_HOLD_FILES;
		device->holds_files = !ioctl(device->fd, PROFEV_IOC_START, start);
		if (device->holds_files)
			return true;
		refusal = errno;
		start->flags &= ~PROFEV_START_HOLD_FILES;
	}
	if (ioctl(device->fd, PROFEV_IOC_START, start))
		return false;
	if (refusal)
		pr_warning("%s, so a file that goes before its first sample is read is not kept",
			   refusal == EPERM ? "only root's capabilities get files from the kernel" :
					      "this kernel cannot hold files for us");
	return true;
}

static void start_stream(struct device *device, const struct device_wishes *wishes)
{
	struct profev_start start = {
		.size = sizeof(start),
		.version = PROFEV_VERSION_2,
		.mask = PROFEV_MASK_EVENTS_2,
		.pid = wishes->family,
		.watermark = wishes->watermark,
		.flags = wishes->cgroup ? PROFEV_START_CGROUP : 0,
		.cgroup = wishes->cgroup ? *wishes->cgroup : 0,
	};
	struct record info;

	if (ask_to_start(device, &start, wishes->hold_files)) {
		device->version = 2;
		device->mask = start.mask;
		if (!device_take(device, ~0ULL, &info) || !info.origin)
			die("%s: the stream does not begin by describing itself", DEVICE_PATH);
		device->origin = *info.origin;
		device->origin_time = info.time;
	} else if (wishes->cgroup && (errno == ENOTTY || errno == E2BIG || errno == EOPNOTSUPP)) {
		die("--cgroup: this kernel's recorder cannot follow one");
	} else if (errno == ENOTTY) {
		if (wishes->hold_files)
			die("--keep-files: this kernel has only stream version 1, %s",
			    "which cannot tell whether a file has changed");
		start_version_1(device);
	} else if (errno == ESRCH) {
		die("there is no process %u", wishes->family);
	} else {
		die("%s: cannot start the stream: %s%s", DEVICE_PATH, strerror(errno),
		    errno == EBUSY ? "; the kernel follows as many families as it can" : "");
	}
}

void device_open(struct device *device, const struct device_wishes *wishes)
{
	unsigned int buffer_size = wishes->buffer_size;
	int error;

	device->fd = open(DEVICE_PATH, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	error = errno;
	if (device->fd < 0)
		die("%s: %s%s", DEVICE_PATH, strerror(error), open_advice(error));

	device->buffer_size = PROFEV_BUFFER_DEFAULT;
	if (buffer_size && !set_buffer(device, buffer_size))
		die("cannot have a buffer of %uK: %s", buffer_size >> 10,
		    errno == EBUSY ? "too small to describe what is running" : strerror(errno));
	start_stream(device, wishes);
	copy_text(device->origin.clock, "monotonic", sizeof(device->origin.clock));
}

void device_close(struct device *device)
{
	close(device->fd);
	stream1_forget_files(&device->files);
}

bool device_has_samples(struct device *device)
{
	if (device->version != 1)
		return device->stream2.types & PROFEV_MASK(PROFEV_SAMPLE);
	return set_mask(device, device->mask | PROFEV_MASK(PROFEV_SAMPLE)) &&
	       set_mask(device, device->mask);
}

void device_start_samples(struct device *device)
{
	device->mask |= PROFEV_MASK(PROFEV_SAMPLE);
	if (!set_mask(device, device->mask))
		die("%s: cannot start sampling: %s", DEVICE_PATH, strerror(errno));
}

__u64 device_time(struct device *device)
{
	struct profev_stats stats;

	if (ioctl(device->fd, PROFEV_IOC_STATS, &stats))
		die("%s: cannot read the clock: %s", DEVICE_PATH, strerror(errno));
	return stats.time;
}

static const char *decode(struct device *device, const void *raw, struct record *record)
{
	const char *fault;

	if (device->version != 1)
		return stream2_decode(&device->stream2, raw, record);
	fault = stream1_header_fault(raw);
	return fault ? fault : stream1_decode(raw, record);
}

bool device_take_any(struct device *device, __u64 until, struct record *record)
{
	const struct profev_header *raw;	/* version 1 has its size and time there too */
	const char *fault = "partial record";

	if (!device_holds_more(device) && !refill(device))
		return false;
	raw = device_peek(device);
	if (raw && raw->time > until)
		return false;
	if (raw)
		fault = decode(device, raw, record);
	if (fault)
		die("%s: %s; is the kernel newer than profev?", DEVICE_PATH, fault);
	device->last = raw;
	device->next += raw->size;
	return true;
}

int device_open_file(const struct device *device, const struct identity *identity)
{
	struct profev_file file = {
		.inode = identity->inode,
		.dev_major = identity->dev_major,
		.dev_minor = identity->dev_minor,
		.generation = identity->generation,
		.fingerprint = identity->fingerprint,
	};

	return device->holds_files ? ioctl(device->fd, PROFEV_IOC_OPEN_FILE, &file) : -1;
}

void device_release_files(struct device *device, __u64 time)
{
	if (device->holds_files && ioctl(device->fd, PROFEV_IOC_RELEASE_FILES, &time))
		die("%s: cannot release files: %s", DEVICE_PATH, strerror(errno));
	device->unmount_may_wait = false;
}

/* If the kernel is short of memory the old buffer stays, which is no worse. */
bool device_grow(struct device *device)
{
	unsigned int size = 4 * device->buffer_size;

	return device->buffer_size < PROFEV_BUFFER_MAX &&
	       set_buffer(device, size < PROFEV_BUFFER_MAX ? size : PROFEV_BUFFER_MAX);
}

bool device_replay(struct device *device, __u32 without)
{
	bool done;

	if (!without)
		return !ioctl(device->fd, PROFEV_IOC_REPLAY, 0UL);
	set_mask(device, device->mask & ~without);
	done = !ioctl(device->fd, PROFEV_IOC_REPLAY, 0UL);
	if (!set_mask(device, device->mask))
		die("%s: cannot choose the events: %s", DEVICE_PATH, strerror(errno));
	return done;
}
