// SPDX-License-Identifier: GPL-2.0
/* mmap() and munmap(). */
#include <sys/personality.h>
#include <sys/resource.h>

#include "../suite.h"

static void check_vma(const struct probe_event *event, unsigned int page, unsigned int count)
{
	check_eq(event->vma_start, arena(page));
	check_eq(event->vma_end, arena(page + count));
}

TEST(mmap_of_anonymous_code)
{
	const struct probe_event *event;

	watch(ALL_EVENTS);
	must(map_anon(1, 3, PROT_RWX));
	event = expect_load(CAUSE_MMAP, 1, 3);
	check_eq(event->tid, getpid());
	check_vma(event, 1, 3);
	check_anonymous(event);
	expect_end();
}

TEST(mmap_of_a_file_gives_the_offset)
{
	int fd = make_file("code", 8);

	watch(ALL_EVENTS);
	must(map_file(0, 2, PROT_RX, fd, 5));
	must(map_pages(4, 1, PROT_RX, MAP_SHARED, fd, 2));
	check_file(expect_load(CAUSE_MMAP, 0, 2), "code", 5);
	check_file(expect_load(CAUSE_MMAP, 4, 1), "code", 2);
	expect_end();
}

TEST(mmap_offset_may_exceed_32_bits)
{
	int fd = make_file("code", 1);
	off_t offset = 5LL << 30;

	watch(USER_IMAGES);
	must(mmap((void *)arena(0), pages(1), PROT_RX, MAP_PRIVATE | MAP_FIXED, fd, offset));
	check_eq(expect_load(CAUSE_MMAP, 0, 1)->offset, offset);
	expect_end();
}

TEST(mmap_at_an_address_of_the_kernels_choice_in_whole_pages)
{
	unsigned long start;

	watch(USER_IMAGES);
	start = must(mmap(NULL, pages(1) + 1, PROT_RX, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
	expect_range(LOAD_USER_IMAGE, CAUSE_MMAP, start, start + pages(2));
	expect_end();
}

TEST(mmap_with_populate_or_lock_is_announced_once)
{
	int fd = make_file("code", 2);

	watch(USER_IMAGES);
	must(map_pages(0, 2, PROT_RX, MAP_SHARED | MAP_POPULATE, fd, 0));
	must(map_pages(4, 2, PROT_RX, MAP_PRIVATE | MAP_LOCKED, fd, 0));
	expect_load(CAUSE_MMAP, 0, 2);
	expect_load(CAUSE_MMAP, 4, 2);
	expect_end();
}

TEST(mmap_of_data_is_silent)
{
	int fd = make_file("data", 2);

	watch(ALL_EVENTS);
	must(map_anon(0, 2, PROT_RW));
	must(map_anon(2, 2, PROT_NONE));
	must(map_file(4, 2, PROT_READ, fd, 0));
	must(map_anon(1, 4, PROT_READ));
	must(protect(0, 6, PROT_RW));
	must(remap(0, 1, 2, MREMAP_MAYMOVE | MREMAP_FIXED, 8));
	must(unmap(0, 10));
	expect_end();
}

TEST(mmap_that_fails_is_silent)
{
	int write_only;

	make_file("code", 1);
	write_only = must(open("code", O_WRONLY));
	must(map_anon(0, 1, PROT_RX));
	watch(ALL_EVENTS);
	check_eq(map_file(0, 1, PROT_RX, write_only, 0), -1);
	check_eq(map_file(0, 1, PROT_RX, -1, 0), -1);
	check_eq(map_pages(0, 1, PROT_RX, MAP_ANONYMOUS, -1, 0), -1);
	check_eq(munmap((void *)(arena(0) + 1), pages(1)), -1);
	expect_end();
}

/* MAP_FIXED may fail before or after it has cleared the way. */
static void expect_whatever_happened(unsigned int page, unsigned int count)
{
	if (!is_executable(arena(page)))
		expect_unload(CAUSE_UNMAP, page, count);
	expect_end();
}

TEST(mmap_that_fails_late_retires_only_what_it_removed)
{
	int fd = make_file("code", 1);

	must(map_anon(0, 1, PROT_RX));
	must(map_anon(2, 1, PROT_RX));
	must(map_anon(4, 1, PROT_RX));
	watch(USER_IMAGES);
	check_eq(map_file(0, 1, PROT_RX, must(open("/proc/" PROBE_FILE, O_RDONLY)), 0), -1);
	expect_whatever_happened(0, 1);
	check_eq(map_pages(2, 1, PROT_RX, MAP_PRIVATE | MAP_GROWSDOWN, fd, 0), -1);
	expect_whatever_happened(2, 1);
	must(setrlimit(RLIMIT_AS, &(struct rlimit){}));
	check_eq(map_anon(4, 2, PROT_RX), -1);
	expect_whatever_happened(4, 1);
}

/* The same, where it is the file's own mmap method that refuses. */
TEST(mmap_refused_by_the_file_retires_only_what_it_removed)
{
	int fd = make_file("code", 1), sealed = memfd_create("sealed", MFD_ALLOW_SEALING);

	if (sealed < 0)
		skip("no memfd_create");
	must(fcntl(sealed, F_ADD_SEALS, F_SEAL_FUTURE_WRITE));
	must(map_file(0, 1, PROT_RX, fd, 0));
	watch(USER_IMAGES);
	check_eq(map_pages(0, 1, PROT_RWX, MAP_SHARED, sealed, 0), -1);
	expect_whatever_happened(0, 1);
}

TEST(mmap_of_a_file_that_merges_passes_a_live_vma)
{
	static const struct {
		unsigned int page, vma_page, vma_count;
	} steps[] = { { 1, 1, 1 }, { 2, 1, 2 }, { 0, 0, 3 }, { 4, 4, 1 }, { 3, 0, 5 } };
	int fd = make_file("code", 8);

	watch(USER_IMAGES);
	for (unsigned int i = 0; i < ARRAY_SIZE(steps); i++) {
		const struct probe_event *event;

		must(map_file(steps[i].page, 1, PROT_RX, fd, steps[i].page + 1));
		event = expect_load(CAUSE_MMAP, steps[i].page, 1);
		check_file(event, "code", steps[i].page + 1);
		check_vma(event, steps[i].vma_page, steps[i].vma_count);
	}
	expect_end();
}

TEST(mmap_under_read_implies_exec)
{
	must(personality(READ_IMPLIES_EXEC));
	watch(USER_IMAGES);
	must(map_anon(0, 2, PROT_READ));
	if (!is_executable(arena(0)))
		skip("no READ_IMPLIES_EXEC");
	must(map_anon(4, 1, PROT_NONE));
	must(protect(4, 1, PROT_RW));
	expect_load(CAUSE_MMAP, 0, 2);
	expect_load(CAUSE_MPROTECT, 4, 1);
	expect_end();
}

TEST(mmap_fixed_over_code_retires_it_first)
{
	must(map_file(0, 6, PROT_RX, make_file("old", 6), 0));
	watch(USER_IMAGES);
	must(map_file(1, 2, PROT_RX, make_file("new", 2), 0));
	must(map_anon(4, 4, PROT_RW));
	check_file(expect_unload(CAUSE_UNMAP, 1, 2), "old", 1);
	check_file(expect_load(CAUSE_MMAP, 1, 2), "new", 0);
	check_file(expect_unload(CAUSE_UNMAP, 4, 2), "old", 4);
	expect_end();
}

TEST(munmap_retires_exactly_the_part_removed)
{
	must(map_file(0, 8, PROT_RX, make_file("code", 9), 1));
	watch(USER_IMAGES);
	must(unmap(3, 2));
	must(unmap(0, 1));
	must(unmap(7, 4));
	must(unmap(3, 2));
	check_file(expect_unload(CAUSE_UNMAP, 3, 2), "code", 4);
	check_file(expect_unload(CAUSE_UNMAP, 0, 1), "code", 1);
	check_file(expect_unload(CAUSE_UNMAP, 7, 1), "code", 8);
	expect_end();
}

TEST(munmap_across_data_and_holes_retires_each_piece_of_code)
{
	must(map_anon(0, 1, PROT_RW));
	must(map_anon(1, 2, PROT_RX));
	must(map_anon(3, 1, PROT_RW));
	must(map_file(6, 3, PROT_RX, make_file("code", 3), 0));
	watch(USER_IMAGES);
	must(unmap(0, 8));
	check_anonymous(expect_unload(CAUSE_UNMAP, 1, 2));
	check_file(expect_unload(CAUSE_UNMAP, 6, 2), "code", 0);
	expect_end();
}

TEST(case_map_code_beside_code_so_that_they_merge)
{
	must(map_anon(1, 1, PROT_RWX));
	watch(USER_IMAGES);
	must(map_anon(2, 1, PROT_RWX));
	must(map_anon(0, 1, PROT_RWX));
	check_vma(expect_load(CAUSE_MMAP, 2, 1), 1, 2);
	check_vma(expect_load(CAUSE_MMAP, 0, 1), 0, 3);
	expect_end();
}

TEST(case_library_a_then_b_then_a_at_one_address)
{
	static const char *const libraries[] = { "a", "b", "a" };

	make_file("a", 2);
	make_file("b", 2);
	watch(USER_IMAGES | NOTES);
	for (unsigned int i = 0; i < ARRAY_SIZE(libraries); i++) {
		must(map_file(0, 2, PROT_RX, must(open(libraries[i], O_RDONLY)), 0));
		note("sample");
		must(unmap(0, 2));
	}
	for (unsigned int i = 0; i < ARRAY_SIZE(libraries); i++) {
		check_file(expect_load(CAUSE_MMAP, 0, 2), libraries[i], 0);
		expect_note("sample");
		check_file(expect_unload(CAUSE_UNMAP, 0, 2), libraries[i], 0);
	}
	expect_end();
}
