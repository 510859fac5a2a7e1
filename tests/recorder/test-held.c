// SPDX-License-Identifier: GPL-2.0
/* The files that the kernel holds for a reader. */
#include <linux/capability.h>
#include <poll.h>
#include <sys/mount.h>
#include <sys/syscall.h>

#include "stream.h"

static const struct profev_start holding = {
	.mask = LOAD_MASK,
	.flags = PROFEV_START_HOLD_FILES,
};

static struct stream *open_holder(void)
{
	struct profev_start start = holding;
	struct stream *stream;

	if (is_linux_2_6())
		skip("this kernel holds no files");
	start.pid = getpid();
	stream = open_stream(start);
	finish_replay(stream);
	return stream;
}

/* Makes, maps, unmaps and deletes a file whose loop has @turns. */
static struct profev_file use_once(struct stream *stream, const char *path, unsigned int turns)
{
	char *code;

	write_library(path, 0, turns);
	code = map_library(NULL, path);
	must(munmap(code, PAGE));
	must(unlink(path));
	return file_of(stream, expect_load(stream, getpid(), code)->file)->about;
}

static int open_held(const struct stream *stream, const struct profev_file *file)
{
	return ioctl(stream->fd, PROFEV_IOC_OPEN_FILE, file);
}

static void release(const struct stream *stream, __u64 time)
{
	must(ioctl(stream->fd, PROFEV_IOC_RELEASE_FILES, &time));
}

static void check_contents(int fd, unsigned int turns)
{
	char found[LOOP_SIZE], expected[LOOP_SIZE];

	write_loop(expected, turns);
	check_eq(read(fd, found, sizeof(found)), sizeof(found));
	check(!memcmp(found, expected, sizeof(found)));
}

static void mount_scratch(void)
{
	keep_mounts_private();
	must(mkdir("disk", 0755));
	must(mount("none", "disk", "tmpfs", 0, NULL));
}

TEST(held_files_open_by_identity_after_their_names_have_gone)
{
	struct stream *stream = open_holder();
	struct profev_file first = use_once(stream, "library", 1);
	struct profev_file second = use_once(stream, "library", 2);
	int fd = must(open_held(stream, &first));

	check_contents(fd, 1);
	check_eq(fcntl(fd, F_GETFL) & O_ACCMODE, O_RDONLY);
	check_eq(fcntl(fd, F_GETFD), FD_CLOEXEC);
	check_contents(must(open_held(stream, &second)), 2);
	second.fingerprint++;
	check_error(open_held(stream, &second), ENOENT);
}

TEST(held_files_go_once_unmapped_and_caught_up_with)
{
	struct stream *stream = open_holder();
	struct profev_file gone = use_once(stream, "gone", 1), mapped;
	__u64 before = monotonic_time();
	char *code;

	write_library("mapped", 0, 1);
	code = map_library(NULL, "mapped");
	mapped = file_of(stream, expect_load(stream, getpid(), code)->file)->about;

	release(stream, before);
	release(stream, before);
	must(open_held(stream, &gone));
	release(stream, monotonic_time());
	check_error(open_held(stream, &gone), ENOENT);
	must(open_held(stream, &mapped));
}

TEST(held_files_are_bounded_in_number)
{
	struct stream *stream = open_holder();
	struct profev_file first = use_once(stream, "library", 1), last;

	for (int i = 0; i < PROFEV_FILES_HELD; i++)
		last = use_once(stream, "library", 1);
	must(open_held(stream, &first));
	check_error(open_held(stream, &last), ENOENT);

	release(stream, 0);
	release(stream, monotonic_time());
	last = use_once(stream, "library", 1);
	must(open_held(stream, &last));
}

static void unmount_scratch(void)
{
	must(umount("disk"));
}

TEST(held_files_can_be_opened_while_their_unmount_waits)
{
	struct stream *stream = open_holder();
	struct pollfd device = { .fd = stream->fd, .events = POLLPRI };
	struct profev_file file;
	pid_t unmounter;
	int fd;

	mount_scratch();

	/* On a busy host, the second that it waits can be over before we run. */
	for (;; must(mount("none", "disk", "tmpfs", 0, NULL))) {
		file = use_once(stream, "disk/library", 3);
		check_eq(poll(&device, 1, 0), 0);
		unmounter = spawn(unmount_scratch);
		check_eq(poll(&device, 1, -1), 1);
		fd = open_held(stream, &file);
		release(stream, monotonic_time());
		check_eq(wait_for(unmounter), 0);
		if (fd >= 0)
			break;
	}
	check_contents(fd, 3);
	check_error(open_held(stream, &file), ENOENT);
}

TEST(held_files_make_no_unmount_or_remount_fail)
{
	struct stream *stream = open_holder();
	struct profev_file file;
	int fd;

	mount_scratch();
	use_once(stream, "disk/library", 1);
	must(mount(NULL, "disk", NULL, MS_REMOUNT | MS_RDONLY, NULL));
	must(mount(NULL, "disk", NULL, MS_REMOUNT, NULL));

	file = use_once(stream, "disk/library", 4);
	fd = must(open_held(stream, &file));
	unmount_scratch();
	check_error(open_held(stream, &file), ENOENT);
	check_contents(fd, 4);
}

static void set_capability(int number, bool on)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	must(syscall(SYS_capget, &header, sets));
	sets[CAP_TO_INDEX(number)].effective &= ~CAP_TO_MASK(number);
	sets[CAP_TO_INDEX(number)].effective |= on ? CAP_TO_MASK(number) : 0;
	must(syscall(SYS_capset, &header, sets));
}

TEST(held_files_take_what_map_files_takes)
{
	static const int needed[] = { CAP_SYS_PTRACE, CAP_DAC_READ_SEARCH, CAP_CHECKPOINT_RESTORE };
	struct stream *stream = open_holder();
	struct profev_file file = use_once(stream, "library", 1);
	int other = must(open(DEVICE, O_RDONLY));

	set_capability(CAP_SYS_ADMIN, false);
	for (size_t i = 0; i < ARRAY_SIZE(needed); i++) {
		set_capability(needed[i], false);
		check_error(open_held(stream, &file), EPERM);
		check_error(start_version_2(other, holding), EPERM);
		set_capability(needed[i], true);
	}
	must(open_held(stream, &file));
}

TEST(held_files_are_only_for_a_reader_that_asks)
{
	struct stream *stream = open_quiet_stream(LOAD_MASK);
	struct profev_file file = use_once(stream, "library", 1);
	int other = must(open(DEVICE, O_RDONLY));

	check_error(open_held(stream, &file), EINVAL);
	check_error(start_version_2(other, (struct profev_start){ .flags = 0x80 }), EINVAL);
	if (is_linux_2_6())
		check_error(start_version_2(other, holding), EOPNOTSUPP);

	/* Before there were flags, the structure had 24 bytes. */
	must(ioctl(other, PROFEV_IOC_START, &(struct profev_start){
		.size = 24, .version = PROFEV_VERSION_2, .flags = 0x80 }));
}
