// SPDX-License-Identifier: GPL-2.0
/* Gaining and losing execute permission. */
#include "../suite.h"

TEST(mprotect_to_executable_announces_that_part)
{
	must(map_file(0, 6, PROT_READ, make_file("code", 8), 2));
	watch(USER_IMAGES);
	must(protect(2, 3, PROT_RX));
	check_file(expect_load(CAUSE_MPROTECT, 2, 3), "code", 4);
	expect_end();
}

TEST(mprotect_from_executable_retires_that_part)
{
	must(map_file(0, 6, PROT_RX, make_file("code", 8), 2));
	watch(USER_IMAGES);
	must(protect(1, 2, PROT_READ));
	must(protect(5, 1, PROT_NONE));
	check_file(expect_unload(CAUSE_MPROTECT, 1, 2), "code", 3);
	check_file(expect_unload(CAUSE_MPROTECT, 5, 1), "code", 7);
	expect_end();
}

TEST(mprotect_that_keeps_code_executable_is_silent)
{
	must(map_anon(0, 3, PROT_RX));
	watch(ALL_EVENTS);
	must(protect(0, 3, PROT_RX));
	must(protect(1, 1, PROT_RWX));
	must(protect(0, 3, PROT_EXEC));
	expect_end();
}

/* The VMA that was changed is freed by the merge. */
TEST(mprotect_that_merges_gives_the_changed_part_alone)
{
	must(map_anon(0, 3, PROT_RWX));
	must(protect(1, 1, PROT_RW));
	must(map_anon(4, 3, PROT_RW));
	must(protect(5, 1, PROT_RWX));
	watch(USER_IMAGES);
	must(protect(1, 1, PROT_RWX));
	must(protect(5, 1, PROT_RW));
	check_anonymous(expect_load(CAUSE_MPROTECT, 1, 1));
	check_anonymous(expect_unload(CAUSE_MPROTECT, 5, 1));
	expect_end();
}

TEST(mprotect_across_code_and_data_reports_only_the_changes)
{
	must(map_anon(0, 5, PROT_RW));
	must(protect(2, 1, PROT_RX));
	watch(USER_IMAGES);
	must(protect(0, 5, PROT_RX));
	expect_load(CAUSE_MPROTECT, 0, 2);
	expect_load(CAUSE_MPROTECT, 3, 2);
	expect_end();
}

TEST(mprotect_that_fails_reports_only_what_it_changed)
{
	must(map_anon(0, 2, PROT_RW));
	must(map_anon(3, 1, PROT_RW));
	watch(USER_IMAGES);
	check_eq(protect(2, 2, PROT_RX), -1);
	expect_end();
	check_eq(protect(0, 4, PROT_RX), -1);
	check(is_executable(arena(0)) && !is_executable(arena(3)));
	expect_load(CAUSE_MPROTECT, 0, 2);
	expect_end();
}

#if defined(__i386__) || defined(__x86_64__)
static const unsigned char return_42[] = { 0xb8, 42, 0, 0, 0, 0xc3 };
#elif defined(__AARCH64EL__)
static const unsigned int return_42[] = { 0x52800540, 0xd65f03c0 };
#elif defined(__ARMEL__)
static const unsigned int return_42[] = { 0xe3a0002a, 0xe12fff1e };
#else
static const unsigned char return_42[] = { 0 };
#endif

TEST(case_write_code_make_it_executable_and_run_it)
{
	if (!*return_42)
		skip("no code to generate for this machine");

	watch(USER_IMAGES | NOTES);
	must(map_anon(0, 1, PROT_RW));
	memcpy((void *)arena(0), return_42, sizeof(return_42));
	__builtin___clear_cache((char *)arena(0), (char *)arena(1));
	note("written");
	must(protect(0, 1, PROT_RX));
	note("running");
	check_eq(((int (*)(void))arena(0))(), 42);

	expect_note("written");
	expect_load(CAUSE_MPROTECT, 0, 1);
	expect_note("running");
	expect_end();
}
