// SPDX-License-Identifier: GPL-2.0
/* Executable memory that comes from System V segments, brk() and the kernel. */
#include <limits.h>
#include <sys/personality.h>
#include <sys/shm.h>

#include "../suite.h"

#define TRACEFS "/sys/kernel/tracing/"

TEST(shmat_with_execute_permission)
{
	int segment = make_segment(3);

	watch(USER_IMAGES);
	must(shmat(segment, (void *)arena(8), 0));
	must(shmat(segment, (void *)arena(0), SHM_EXEC));
	if (!is_executable(arena(0)))
		skip("no SHM_EXEC");
	check(expect_load(CAUSE_MMAP, 0, 3)->flags & EVENT_FILE);
	expect_end();
}

TEST(shmdt_retires_the_segment)
{
	must(shmat(make_segment(3), (void *)arena(0), 0));
	watch(USER_IMAGES);
	must(protect(0, 3, PROT_RWX));
	must(shmdt((void *)arena(0)));
	expect_load(CAUSE_MPROTECT, 0, 3);
	expect_unload(CAUSE_UNMAP, 0, 3);
	expect_end();
}

static unsigned long align_break(void)
{
	unsigned long start = (set_break(0) + pages(1) - 1) & -pages(1);

	check_eq(set_break(start), start);
	return start;
}

TEST(brk_of_an_executable_heap_grows_and_shrinks)
{
	unsigned long start = align_break();

	must(personality(READ_IMPLIES_EXEC));
	watch(USER_IMAGES);
	set_break(start + pages(2));
	if (!is_executable(start))
		skip("the heap cannot be made executable");
	set_break(start + pages(2) + 1);
	set_break(start + pages(3));
	set_break(start + pages(1));
	check_anonymous(expect_range(LOAD_USER_IMAGE, CAUSE_BRK, start, start + pages(2)));
	expect_range(LOAD_USER_IMAGE, CAUSE_BRK, start + pages(2), start + pages(3));
	expect_range(UNLOAD_USER_IMAGE, CAUSE_UNMAP, start + pages(1), start + pages(3));
	expect_end();
}

TEST(brk_of_a_plain_heap_is_silent)
{
	unsigned long start = align_break();

	watch(ALL_EVENTS);
	check_eq(set_break(start + pages(2)), start + pages(2));
	if (is_executable(start))
		skip("the heap is always executable");
	check_eq(set_break(start), start);
	expect_end();
}

static void grow_stack(int prot)
{
	must(map_pages(1024, 1, prot, MAP_PRIVATE | MAP_ANONYMOUS | MAP_GROWSDOWN, -1, 0));
	watch(USER_IMAGES);
	must(pread(make_file("data", 1), (void *)arena(1021), 1, 0));
}

TEST(stack_that_is_executable_announces_its_growth)
{
	grow_stack(PROT_RWX);
	check_anonymous(expect_load(CAUSE_STACK, 1021, 3));
	expect_end();
}

TEST(stack_that_is_plain_grows_in_silence)
{
	grow_stack(PROT_RW);
	if (is_executable(arena(1024)))
		skip("a stack is always executable");
	expect_end();
}

/* Calls @code with a uprobe of this @kind on it. Returns whether that mapped @name. */
static bool probe_and_call(char kind, void (*code)(void), const char *name, struct range *page)
{
	char definition[PATH_MAX + 64];
	struct range text;
	bool mapped;

	check(find_mapping(getpid(), own_path(), &text));
	snprintf(definition, sizeof(definition), "%c:profile_events/probe %s:%#llx\n", kind,
		 own_path(), (unsigned long)code - text.start + text.offset);
	if (!write_text(TRACEFS "uprobe_events", definition))
		skip("no uprobe events");

	watch(USER_IMAGES);
	/* This fails for an instruction that the kernel cannot probe. */
	if (write_text(TRACEFS "events/profile_events/probe/enable", "1"))
		code();
	mapped = find_mapping(getpid(), name, page);
	check(write_text(TRACEFS "events/profile_events/probe/enable", "0"));
	check(write_text(TRACEFS "uprobe_events", "-:profile_events/probe\n"));
	return mapped;
}

/* Returning from a probed function goes through a page that the kernel maps. */
TEST(uprobe_trampoline_is_announced)
{
	struct range page;

	check(probe_and_call('r', nap, "[uprobes]", &page));
	expect_range(LOAD_USER_IMAGE, CAUSE_SPECIAL, page.start, page.end);
	expect_end();
}

#if defined(__i386__) || defined(__x86_64__)
/* On 7.3, x86-64 turns a probe on this ten-byte NOP into a call. */
void long_nop(void);
asm(".pushsection .text\n.balign 16\nlong_nop:\n"
	".byte 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0\nret\n.popsection");
#else
#define long_nop nap
#endif

TEST(uprobe_that_is_optimized_announces_the_page_that_it_calls)
{
	struct range page;

	if (!probe_and_call('p', long_nop, "[uprobes-trampoline]", &page))
		skip("uprobes are not optimized");
	while (expect(LOAD_USER_IMAGE)->start != page.start)
		continue;
}
