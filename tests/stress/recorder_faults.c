// SPDX-License-Identifier: GPL-2.0
/* Allocation failures in the recorder. These run under the event suite's main(). */
#include <limits.h>
#include <linux/profev.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "../events/suite.h"

#define RECORDER "/dev/profev"

static int recorder;
static __u64 inode;

static int try_open(void)
{
	int fd = open(RECORDER, O_RDONLY | O_NONBLOCK);

	return fd < 0 ? -errno : fd;
}

/* Drains @fd. Returns how many records are of @type, and the last in @found. */
static unsigned int drain(int fd, enum profev_type type, struct profev_record *found)
{
	static __u64 buffer[8 * PROFEV_RECORD_MAX / sizeof(__u64)];
	unsigned int count = 0;
	ssize_t size;

	while ((size = read(fd, buffer, sizeof(buffer))) > 0) {
		const struct profev_record *record;

		for (ssize_t used = 0; used < size; used += record->size) {
			record = (const void *)((const char *)buffer + used);
			check(record->size && record->type != PROFEV_LOST);
			if (record->type == type) {
				*found = *record;
				count++;
			}
		}
	}
	check_eq(errno, EAGAIN);
	return count;
}

static void verify_open(int result)
{
	struct profev_record record;

	if (result < 0) {
		check_eq(result, -ENOMEM);
		return;
	}
	check_eq(drain(result, PROFEV_REPLAY_END, &record), 1);
	close(result);
}

TEST(recorder_open_fails_cleanly)
{
	check(fail_each_allocation(try_open, verify_open));
	/* No failure has used up a reader's place. */
	for (int i = 0; i < PROFEV_READERS_MAX; i++)
		check(try_open() >= 0);
}

static void open_recorder(unsigned int mask)
{
	struct profev_record record;

	recorder = must(open(RECORDER, O_RDONLY | O_NONBLOCK));
	must(ioctl(recorder, PROFEV_IOC_SET_MASK, mask));
	drain(recorder, PROFEV_REPLAY_END, &record);
}

static int try_set_buffer(void)
{
	return ioctl(recorder, PROFEV_IOC_SET_BUFFER, PROFEV_BUFFER_MIN) ? -errno : 0;
}

static void verify_set_buffer(int result)
{
	struct profev_record record;

	check(!result || result == -ENOMEM);
	check_eq(drain(recorder, PROFEV_LOAD_USER, &record), 1);
	check_eq(record.start, arena(0));
	must(ioctl(recorder, PROFEV_IOC_SET_BUFFER, 2 * PROFEV_BUFFER_MIN));
	must(map_anon(0, 1, PROT_RX));
}

TEST(recorder_keeps_its_records_when_set_buffer_fails)
{
	open_recorder(PROFEV_MASK(PROFEV_LOAD_USER));
	must(map_anon(0, 1, PROT_RX));
	check(fail_each_allocation(try_set_buffer, verify_set_buffer));
}

static int try_replay(void)
{
	return ioctl(recorder, PROFEV_IOC_REPLAY) ? -errno : 0;
}

static void verify_replay(int result)
{
	struct profev_record record;

	check_eq(result, 0);
	check(drain(recorder, PROFEV_LOAD_USER, &record));
}

TEST(recorder_needs_no_memory_for_a_replay)
{
	open_recorder(PROFEV_MASK_EVENTS);
	check_eq(fail_each_allocation(try_replay, verify_replay), 0);
}

static int try_start(void)
{
	struct profev_start start = {
		.size = sizeof(start), .version = PROFEV_VERSION_2, .pid = getpid(),
	};

	return ioctl(recorder, PROFEV_IOC_START, &start) ? -errno : 0;
}

static void verify_start(int result)
{
	struct profev_record record;

	if (result) {
		check_eq(result, -ENOMEM);
		must(map_anon(0, 1, PROT_RX));
		check_eq(drain(recorder, PROFEV_LOAD_USER, &record), 1);
		check_eq(record.version, PROFEV_VERSION);
		return;
	}

	/* Both versions have the size and the type in the same places. */
	check_eq(drain(recorder, PROFEV_INFO, &record), 1);
	close(recorder);
	open_recorder(PROFEV_MASK(PROFEV_LOAD_USER));
}

TEST(recorder_stays_with_version_1_when_start_fails)
{
	open_recorder(PROFEV_MASK(PROFEV_LOAD_USER));
	check(fail_each_allocation(try_start, verify_start));
}

static int long_path_fd;
static unsigned int short_names;

static int try_long_path(void)
{
	return map_file(0, 1, PROT_RX, long_path_fd, 0) == -1 ? -errno : 0;
}

static void verify_long_path(int result)
{
	struct profev_record record;

	check_eq(drain(recorder, PROFEV_LOAD_USER, &record), !result);
	if (result)
		return;
	check_eq(record.inode, inode);
	if (record.flags & PROFEV_FLAG_SHORT_NAME)
		short_names++;
	else
		check(record.name_size > 8 * NAME_MAX);
	must(unmap(0, 1));
}

TEST(recorder_keeps_an_event_whose_long_path_finds_no_memory)
{
	struct stat file;

	enter_deep_folder(8 * NAME_MAX);
	long_path_fd = make_file("code", 1);
	must(fstat(long_path_fd, &file));
	inode = file.st_ino;
	open_recorder(PROFEV_MASK(PROFEV_LOAD_USER));
	/* A slab that needs a page shifts the count, so that a sweep can step over the path's. */
	for (int sweep = 0; sweep < 10 && !short_names; sweep++)
		fail_each_allocation(try_long_path, verify_long_path);
	check(short_names);
}
