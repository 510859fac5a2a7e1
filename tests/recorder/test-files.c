// SPDX-License-Identifier: GPL-2.0
/* How version 2 names files, and tells them apart. */
#include <limits.h>
#include <linux/elf.h>
#include <sys/mount.h>
#include <sys/sysmacros.h>

#include "stream.h"

#define CODE		((void *)MARKS)
#define MANY_FILES	1500	/* more than the kernel remembers */
#define RACERS		2
#define LONG_NAME	100	/* over twice what a dentry has room for */
#define BUILD_ID_NOTE	3

static struct stream *stream;

/* Maps @path, and returns what the stream calls it. */
static const struct named_file *map(const char *path)
{
	const struct profev_load_user *load;

	map_library(CODE, path);
	load = expect_load(stream, getpid(), CODE);
	must(munmap(CODE, PAGE));
	return file_of(stream, load->file);
}

static void check_name(const struct named_file *file, const char *path, __u32 flags)
{
	if (strcmp(file->path, path))
		fail("the path is %s, not %s", file->path, path);
	check_eq(file->about.flags, flags);
}

static void check_stat(const struct named_file *file, const char *path)
{
	struct stat status;

	must(stat(path, &status));
	check_eq(file->about.inode, status.st_ino);
	check_eq(file->about.dev_major, major(status.st_dev));
	check_eq(file->about.dev_minor, minor(status.st_dev));
	check_eq(file->about.size, status.st_size);
	check_eq(file->about.mtime_sec, status.st_mtim.tv_sec);
	check_eq(file->about.mtime_nsec, status.st_mtim.tv_nsec);
}

static void begin_with(const char *path)
{
	write_library(path, 0, 1);
	stream = open_quiet_stream(LOAD_MASK);
}

TEST(a_file_is_named_once_live_or_replayed)
{
	const struct named_file *file;
	size_t named;

	begin_with("code");
	file = map("code");
	check_name(file, here("code"), 0);
	check_stat(file, "code");

	/* Somebody else's rename is no news either. */
	named = stream->file_count;
	write_library("other", 0, 1);
	must(rename("other", "another"));
	for (int i = 0; i < 20; i++)
		check(map("code") == file);

	map_library(CODE, "code");
	drain_stream(stream);
	must(ioctl(stream->fd, PROFEV_IOC_REPLAY, 0));
	check_eq(expect_load(stream, getpid(), CODE)->file, file->about.file);
	check_eq(stream->file_count, named);
}

TEST(a_file_is_named_again_after_a_rename_or_an_unlink)
{
	const struct named_file *first, *later;
	const struct profev_load_user *load;
	int fd;

	must(mkdir("a", 0755));
	begin_with("a/one");
	first = map("a/one");

	must(rename("a/one", "a/two"));
	check_name(map("a/two"), here("a/two"), 0);
	must(rename("a", "b"));
	check_name(map("b/two"), here("b/two"), 0);

	fd = must(open("b/two", O_RDONLY));
	must(unlink("b/two"));
	must(mmap(CODE, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, fd, 0));
	load = expect_load(stream, getpid(), CODE);
	later = file_of(stream, load->file);
	check_name(later, here("b/two"), PROFEV_FLAG_DELETED);
	check(is_same_file(first, later));
}

TEST(two_links_are_one_file)
{
	const struct named_file *first, *second;

	begin_with("one");
	must(link("one", "two"));
	first = map("one");
	second = map("two");
	check_name(second, here("two"), 0);
	check(is_same_file(first, second));
}

/* The kernel's objects for the old file are soon those of the new one. */
TEST(a_file_that_takes_another_s_place_is_another_file)
{
	const struct named_file *old, *new;

	begin_with("code");
	old = map("code");
	for (int i = 0; i < 50; i++, old = new) {
		must(unlink("code"));
		write_library("code", 0, 1);
		new = map("code");
		check_stat(new, "code");
		check(!is_same_file(old, new));
	}
}

TEST(a_file_that_is_rewritten_is_described_again)
{
	const struct named_file *old, *new;
	struct stat status;

	begin_with("code");
	old = map("code");
	do {
		usleep(2000);
		write_library("code", 0, 2);
		must(stat("code", &status));
	} while (status.st_mtim.tv_sec == old->about.mtime_sec &&
		 status.st_mtim.tv_nsec == (long)old->about.mtime_nsec);

	new = map("code");
	check(new != old && is_same_file(old, new));
	check_stat(new, "code");
}

/* A kernel has a quick way for its own class of file, and a modern one a general way too. */
#if __SIZEOF_LONG__ == 8
#define NATIVE(name)	elf64_##name
#define OUR_CLASS	ELFCLASS64
#else
#define NATIVE(name)	elf32_##name
#define OUR_CLASS	ELFCLASS32
#endif

struct note {
	struct elf32_note header;
	char owner[4];
	char contents[20];
};

/* A shared object that is nothing but notes. */
struct elf {
	struct NATIVE(hdr) header;
	struct NATIVE(phdr) segment;
	struct note other, id;
};

/* Its build id is 20 times @byte. */
static struct elf make_elf(int byte)
{
	struct elf elf = {
		.header = {
			.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, OUR_CLASS, ELFDATA2LSB },
			.e_type = ET_DYN, .e_phoff = offsetof(struct elf, segment), .e_phnum = 1,
		},
		.segment = {
			.p_type = PT_NOTE, .p_offset = offsetof(struct elf, other),
			.p_filesz = 2 * sizeof(struct note),
		},
		.other = { { .n_namesz = 3, .n_descsz = 17, .n_type = BUILD_ID_NOTE }, "Go" },
		.id = { { .n_namesz = 4, .n_descsz = 20, .n_type = BUILD_ID_NOTE }, "GNU" },
	};

	memset(elf.id.contents, byte, sizeof(elf.id.contents));
	return elf;
}

static const struct named_file *map_elf(const char *path, struct elf elf)
{
	int fd = must(open(path, O_WRONLY | O_CREAT, 0755));

	check_eq(write(fd, &elf, sizeof(elf)), sizeof(elf));
	must(close(fd));
	return map(path);
}

/* Many of these rewrites fall within one step of the file's timestamps. */
TEST(a_build_id_is_attached_and_kept_up_to_date)
{
	begin_with("plain");
	check_eq(map("plain")->build_id_size, 0);

	for (int byte = 1; byte < 100; byte++) {
		const struct named_file *file = map_elf("code", make_elf(byte));

		check_eq(file->build_id_size, 20);
		check_eq(file->build_id[0], byte);
		check_eq(file->build_id[19], byte);
	}
}

/* The file's times need not change, since a page that is writable does not fault. */
TEST(a_build_id_that_is_changed_through_a_mapping_is_kept_up_to_date)
{
	struct elf *shared;

	begin_with("plain");
	map_elf("code", make_elf(1));
	usleep(50000);
	map("code");

	shared = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED,
		      must(open("code", O_RDWR)), 0);
	check(shared != MAP_FAILED);
	for (int byte = 2; byte < 5; byte++) {
		shared->id.contents[0] = byte;
		usleep(50000);
		check_eq(map("code")->build_id[0], byte);
	}
	shared->id.contents[0] = 5;
	must(munmap(shared, PAGE));
	check_eq(map("code")->build_id[0], 5);
}

#define BUILD_ID_SIZE_WITH(member, value) ({		\
	struct elf elf = make_elf(1);			\
							\
	elf.member = (value);				\
	map_elf(#member " " #value, elf)->build_id_size;	\
})

TEST(only_a_whole_build_id_is_believed)
{
	begin_with("plain");
	check_eq(BUILD_ID_SIZE_WITH(id.header.n_descsz, 8), 8);
	check_eq(BUILD_ID_SIZE_WITH(id.header.n_descsz, 21), 0);
	check_eq(BUILD_ID_SIZE_WITH(id.header.n_descsz, -1), 0);
	check_eq(BUILD_ID_SIZE_WITH(id.header.n_type, 1), 0);
	check_eq(BUILD_ID_SIZE_WITH(other.header.n_namesz, -4), 0);
	check_eq(BUILD_ID_SIZE_WITH(segment.p_filesz, 71), 0);
	check_eq(BUILD_ID_SIZE_WITH(segment.p_offset, -4), 0);
	check_eq(BUILD_ID_SIZE_WITH(segment.p_offset, 4092), 0);
	check_eq(BUILD_ID_SIZE_WITH(header.e_phoff, -8), 0);
	check_eq(BUILD_ID_SIZE_WITH(header.e_phoff, 4088), 0);
}

TEST(a_path_that_is_too_long_is_flagged)
{
	descend_to(PROFEV_NAME_MAX - sizeof("/a"));
	begin_with("a");
	write_library("ab", 0, 1);
	check_name(map("a"), here("a"), 0);
	check_name(map("ab"), "ab", PROFEV_FLAG_SHORT_NAME);
}

/* A kernel may have a quick way for short names, and for paths that fit on its stack. */
TEST(a_path_is_right_whatever_its_length_and_those_of_its_names)
{
	char folder[NAME_MAX + 1] = "", path[2 * sizeof(folder)];

	stream = open_quiet_stream(LOAD_MASK);
	for (int length = 1; length <= LONG_NAME; length++) {
		folder[length - 1] = 'a' + length % 26;
		snprintf(path, sizeof(path), "%s/%s", folder, folder + length / 2);
		must(mkdir(folder, 0755));
		write_library(path, 0, 1);
		check_name(map(path), here(path), 0);
	}

	while (strlen(here("")) < NAME_MAX - 2 * strlen("/0123456789")) {
		must(mkdir("0123456789", 0755));
		must(chdir("0123456789"));
	}
	for (int length = 1; length < 32; length++) {
		snprintf(path, sizeof(path), "%0*d", length, 0);
		write_library(path, 0, 1);
		check_name(map(path), here(path), 0);
	}
}

static void map_in_jail(void)
{
	must(chroot("jail"));
	map_library(CODE, "/code");
}

TEST(a_path_starts_at_the_reader_s_root)
{
	const struct named_file *outer, *live, *replayed;
	const struct profev_record *record;
	struct reader *old;
	pid_t prisoner;

	must(mkdir("jail", 0755));
	write_library("jail/code", 0, 1);
	begin_with("code");
	old = open_quiet_reader(LOAD_MASK);
	outer = map("code");
	prisoner = start_sleeper(map_in_jail);

	live = file_of(stream, expect_load(stream, prisoner, CODE)->file);
	check_name(live, here("jail/code"), 0);
	check(!is_same_file(live, outer));

	stream = open_stream((struct profev_start){ .mask = LOAD_MASK, .pid = prisoner });
	replayed = file_of(stream, expect_load(stream, prisoner, CODE)->file);
	check_name(replayed, here("jail/code"), 0);
	check(is_same_file(live, replayed));

	do {
		record = expect_record(old, PROFEV_LOAD_USER, prisoner);
	} while (record->start != MARKS);
	check(!strcmp(event_name(record), here("jail/code")));
}

TEST(a_file_outside_the_reader_s_root_is_flagged)
{
	int device = must(open(DEVICE, O_RDONLY));
	char *path = strdup(here("code"));
	int root = must(open("/", O_RDONLY));
	struct stat status;

	must(fstat(device, &status));
	must(mkdir("jail", 0755));
	must(mkdir("jail/dev", 0755));
	must(mknod("jail" DEVICE, S_IFCHR | 0600, status.st_rdev));
	must(chroot("jail"));
	begin_with("code");

	/* The reader keeps the root that it had. */
	must(fchdir(root));
	must(chroot("."));
	check_name(map(path), path, PROFEV_FLAG_UNREACHABLE);
	free(path);
}

static void mount_memory(const char *folder)
{
	must(mount("none", folder, "ramfs", 0, NULL));
}

static void map_over_a_private_mount(void)
{
	keep_mounts_private();
	mount_memory("folder");
	write_library("folder/code", 0, 1);
	map_library(CODE, "folder/code");
}

TEST(one_path_in_two_mount_namespaces_is_two_files)
{
	const struct named_file *outer, *inner;

	keep_mounts_private();
	must(mkdir("folder", 0755));
	begin_with("folder/code");
	outer = map("folder/code");
	inner = file_of(stream, expect_load(stream, run_child(map_over_a_private_mount),
					    CODE)->file);
	check_name(outer, here("folder/code"), 0);
	check_name(inner, here("folder/code"), PROFEV_FLAG_UNREACHABLE);
	check(!is_same_file(inner, outer));
}

TEST(a_file_that_has_been_named_keeps_no_mount_busy)
{
	const struct named_file *old = NULL, *new;

	must(mkdir("folder", 0755));
	stream = open_quiet_stream(LOAD_MASK);
	for (int i = 0; i < 5; i++, old = new) {
		mount_memory("folder");
		write_library("folder/code", 0, 1);
		new = map("folder/code");
		must(umount("folder"));
		check(!old || !is_same_file(old, new));
	}
}

TEST(a_file_is_named_again_after_its_mount_has_moved)
{
	keep_mounts_private();
	must(mkdir("from", 0755));
	must(mkdir("to", 0755));
	mount_memory("from");
	begin_with("from/code");
	map("from/code");
	must(mount("from", "to", NULL, MS_MOVE, NULL));
	check_name(map("to/code"), here("to/code"), 0);
}

TEST(a_file_that_is_mounted_on_another_has_that_one_s_path)
{
	must(mkdir("folder", 0755));
	mount_memory("folder");
	write_library("folder/covered", 0, 1);
	begin_with("code");
	must(mount("code", "folder/covered", NULL, MS_BIND, NULL));
	check_name(map("folder/covered"), here("folder/covered"), 0);
	must(umount("folder/covered"));
	must(umount("folder"));
}

TEST(a_file_that_has_left_its_mount_is_not_called_the_root)
{
	const struct named_file *file;
	int fd;

	must(mkdir("whole", 0755));
	must(mkdir("view", 0755));
	mount_memory("whole");
	must(mkdir("whole/part", 0755));
	must(mount("whole/part", "view", NULL, MS_BIND, NULL));
	begin_with("view/code");
	fd = must(open("view/code", O_RDONLY));
	must(rename("whole/part/code", "whole/code"));

	must(mmap(CODE, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0));
	file = file_of(stream, expect_load(stream, getpid(), CODE)->file);
	check_name(file, "code", PROFEV_FLAG_SHORT_NAME);
	must(umount2("view", MNT_DETACH));
	must(umount("whole"));
}

/* Each layer is a new tmpfs, so that the two files have the same inode number. */
TEST(a_file_in_an_overlay_is_the_one_in_its_layer)
{
	const struct named_file *a, *b;

	keep_mounts_private();
	for (const char * const *layer = ARGV("x", "y"); *layer; layer++) {
		must(mkdir(*layer, 0755));
		must(mount("none", *layer, "tmpfs", 0, NULL));
	}
	write_library("x/a", 0, 1);
	begin_with("y/b");
	must(mkdir("both", 0755));
	if (mount("none", "both", "overlay", 0, "lowerdir=x:y")) {
		check_eq(errno, ENODEV);
		skip("this kernel has no overlayfs");
	}

	a = map("both/a");
	b = map("both/b");
	check_name(a, here("both/a"), PROFEV_FLAG_LAYERED);
	check_stat(a, "x/a");
	check_stat(b, "y/b");
	check(!is_same_file(a, b));
	check(is_same_file(a, map("x/a")));
}

static void map_many_files(void)
{
	for (int i = 0; i < MANY_FILES; i++) {
		char name[16];

		snprintf(name, sizeof(name), "%d", i);
		must(munmap(map_library((void *)(MARKS + i * PAGE), name), PAGE));
	}
}

TEST(racing_mappers_of_very_many_files_get_the_right_names)
{
	pid_t racers[RACERS];
	int loads = 0;

	for (int i = 0; i < MANY_FILES; i++) {
		char name[16];

		snprintf(name, sizeof(name), "%d", i);
		must(close(must(open(name, O_WRONLY | O_CREAT, 0755))));
	}
	stream = open_quiet_stream(LOAD_MASK | PROFEV_MASK(PROFEV_COPY_SPACE));
	must(ioctl(stream->fd, PROFEV_IOC_SET_BUFFER, 2 * PROFEV_BUFFER_DEFAULT));
	for (int i = 0; i < RACERS; i++)
		racers[i] = spawn(map_many_files);
	for (int i = 0; i < RACERS; i++)
		check_eq(wait_for(racers[i]), 0);
	map_many_files();

	while (loads < (RACERS + 1) * MANY_FILES) {
		const struct profev_load_user *load = expect(stream, PROFEV_LOAD_USER, ANY_PID);
		const char *name;

		if (load->header.cause != PROFEV_CAUSE_MMAP)
			continue;
		name = strrchr(file_of(stream, load->file)->path, '/') + 1;
		check_eq(strtol(name, NULL, 10), (load->start - MARKS) / PAGE);
		loads++;
	}
}

/* The way from a file to the root is long, so that two renames can fall within it. */
static char deep_file[200] = "top";

static void keep_moving_the_file(void)
{
	for (;;) {
		must(rename(deep_file, "aside"));
		must(rename("top", "never"));
		usleep(200);
		must(rename("never", "top"));
		must(rename("aside", deep_file));
		usleep(200);
	}
}

TEST(a_path_is_one_that_the_file_had_though_things_keep_moving)
{
	pid_t mover;
	int fd;

	while (strlen(deep_file) < sizeof(deep_file) - sizeof("/a")) {
		must(mkdir(deep_file, 0755));
		strcat(deep_file, "/a");
	}
	begin_with(deep_file);
	fd = must(open(deep_file, O_RDONLY));
	write_library("0", 0, 1);

	mover = spawn(keep_moving_the_file);
	for (int i = 0; i < 3 * MANY_FILES; i++) {
		const struct named_file *file;

		/* After any rename, the kernel looks at the path again. */
		must(rename(i % 2 ? "1" : "0", i % 2 ? "0" : "1"));
		must(mmap(CODE, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0));
		file = file_of(stream, expect_load(stream, getpid(), CODE)->file);
		check_name(file, here(strstr(file->path, "/aside") ? "aside" : deep_file), 0);
		must(munmap(CODE, PAGE));
	}
	must(kill(mover, SIGKILL));
}
