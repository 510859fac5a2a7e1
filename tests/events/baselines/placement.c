// SPDX-License-Identifier: GPL-2.0
/*
 * OProfile as a listener. Each case runs code that is gone a moment later. All
 * samples that OProfile took must then be in its buffer, each with the right
 * image: every piece of code has its loop at an offset of its own.
 */
#include <pthread.h>
#include <semaphore.h>
#include <sys/times.h>

#include "../suite.h"
#include "daemon.h"
#include "oprofile.h"

#define TICKS_WANTED	20	/* of 10 ms, and so of ten samples each */
#define SAMPLES_WANTED	20	/* for each piece of code that a case runs */

enum piece { LIBRARY_A, LIBRARY_B, ANONYMOUS, PIECES };

/* i386: count %ecx down from 0x40000, and return. */
static const unsigned char loop[] = { 0xb9, 0, 0, 4, 0, 0xe2, 0xfe, 0xc3 };
static const char * const names[] = { "/a.so", "/b.so", DAEMON_ANONYMOUS };
static int libraries[ANONYMOUS];

/* In its page, which is a library's second. */
static unsigned long place_of(enum piece piece)
{
	return 0x100 * (piece + 1);
}

static void make_library(enum piece piece)
{
	libraries[piece] = make_file(names[piece] + 1, 2);
	must(pwrite(libraries[piece], loop, sizeof(loop), pages(1) + place_of(piece)));
}

static void load(enum piece piece, unsigned int page)
{
	if (piece != ANONYMOUS) {
		must(map_file(page, 1, PROT_RX, libraries[piece], 1));
		return;
	}
	must(map_anon(page, 1, PROT_RW));
	memcpy((char *)arena(page) + place_of(piece), loop, sizeof(loop));
	must(protect(page, 1, PROT_RX));
}

static void run(enum piece piece, unsigned int page)
{
	((void (*)(void))(arena(page) + place_of(piece)))();
}

struct tally {
	long all, right[PIECES];
};

static bool is_in_loop(enum piece piece, unsigned long offset)
{
	unsigned long page = piece == ANONYMOUS ? arena(0) : pages(1);

	return offset - page - place_of(piece) < sizeof(loop);
}

static void count_sample(const struct daemon_sample *sample, void *context)
{
	struct tally *tally = context;

	tally->all++;
	if (!sample->image)
		return;

	for (enum piece piece = 0; piece < PIECES; piece++) {
		bool named = strstr(sample->image, names[piece]);

		if (named && is_in_loop(piece, sample->offset))
			tally->right[piece]++;
		/* The vsyscall page is anonymous too. */
		else if (named && (piece != ANONYMOUS || sample->offset < arena(1)))
			fail("%s has no loop at %#lx", sample->image, sample->offset);
	}
}

static clock_t user_ticks(void)
{
	struct tms used;

	times(&used);
	return used.tms_utime + used.tms_cutime;
}

/* Repeats @round under OProfile. @pieces has a bit for each that it runs. */
static void profile(void (*round)(void), unsigned int pieces)
{
	struct tally tally = {};
	const unsigned long *words;
	clock_t start;
	size_t count;

	need_part(PART_MORE_EVENTS);
	make_library(LIBRARY_A);
	make_library(LIBRARY_B);
	if (!oprofile_start())
		skip("no oprofile.ko");
	for (start = user_ticks(); user_ticks() - start < TICKS_WANTED;)
		round();
	oprofile_stop();

	words = oprofile_read(&count);
	read_as_daemon(words, count, count_sample, &tally);
	/* It gives up the kernel's time in a task that is exiting, and says so. */
	check_eq(tally.all, oprofile_count("sample_received") -
			    oprofile_count("sample_lost_task_exit"));
	for (enum piece piece = 0; piece < PIECES; piece++)
		check(pieces & 1 << piece ? tally.right[piece] >= SAMPLES_WANTED :
					    !tally.right[piece]);
	oprofile_unload();
}

#define ONLY_A		(1 << LIBRARY_A)
#define A_AND_B		(ONLY_A | 1 << LIBRARY_B)

static void swap_libraries(void)
{
	load(LIBRARY_A, 0);
	run(LIBRARY_A, 0);
	must(unmap(0, 1));
	load(LIBRARY_B, 0);
	run(LIBRARY_B, 0);	/* and the next round maps over it */
}

TEST(oprofile_places_swapped_libraries)
{
	profile(swap_libraries, A_AND_B);
}

static void protect_then_unmap(void)
{
	must(map_file(0, 1, PROT_READ, libraries[LIBRARY_A], 1));
	must(protect(0, 1, PROT_RX));
	run(LIBRARY_A, 0);
	must(protect(0, 1, PROT_NONE));
	must(unmap(0, 1));
}

TEST(oprofile_places_a_library_that_lost_exec)
{
	profile(protect_then_unmap, ONLY_A);
}

static void move_over_library(void)
{
	load(LIBRARY_A, 0);
	run(LIBRARY_A, 0);
	load(LIBRARY_B, 8);
	run(LIBRARY_B, 8);
	must(remap(0, 1, 1, MREMAP_MAYMOVE | MREMAP_FIXED, 8));
	run(LIBRARY_A, 8);
}

TEST(oprofile_places_a_library_that_moved)
{
	profile(move_over_library, A_AND_B);
}

static void swap_with_anonymous(void)
{
	load(ANONYMOUS, 0);
	run(ANONYMOUS, 0);
	load(LIBRARY_A, 0);
	run(LIBRARY_A, 0);
}

TEST(oprofile_tells_anonymous_code_from_the_file_that_replaced_it)
{
	profile(swap_with_anonymous, ONLY_A | 1 << ANONYMOUS);
}

static void run_library(void)
{
	for (int i = 0; i < 4; i++)
		run(LIBRARY_A, 0);
}

/* Four on two CPUs, so that the task changes while the file does not. */
static void fork_children(void)
{
	pid_t children[4];

	load(LIBRARY_A, 0);
	for (size_t i = 0; i < ARRAY_SIZE(children); i++)
		children[i] = spawn(run_library);
	for (size_t i = 0; i < ARRAY_SIZE(children); i++)
		reap(children[i]);
}

TEST(oprofile_places_children_that_never_exec)
{
	profile(fork_children, ONLY_A);
}

static void run_and_exec(void)
{
	run_library();
	execl(own_path(), own_path(), PARK_OPTION, NULL);
}

static void exec_in_child(void)
{
	pid_t child;

	load(LIBRARY_A, 0);
	child = spawn(run_and_exec);
	wait_parked(child);
	kill_and_reap(child);
}

TEST(oprofile_places_what_ran_before_an_exec)
{
	profile(exec_in_child, ONLY_A);
}

static sem_t loaded, done;

static void stay_on(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu % sysconf(_SC_NPROCESSORS_ONLN), &set);
	must(sched_setaffinity(0, sizeof(set), &set));
}

static void *run_on_second_cpu(void *unused)
{
	stay_on(1);
	while (!sem_wait(&loaded)) {
		run_library();
		sem_post(&done);
	}
	return unused;
}

static void unmap_on_first_cpu(void)
{
	static pthread_t thread;

	if (!thread) {
		check_eq(pthread_create(&thread, NULL, run_on_second_cpu, NULL), 0);
		stay_on(0);
	}
	load(LIBRARY_A, 0);
	sem_post(&loaded);
	must(sem_wait(&done));
	load(LIBRARY_B, 0);
	run(LIBRARY_B, 0);
}

TEST(oprofile_places_samples_that_wait_on_another_cpu)
{
	must(sem_init(&loaded, 0, 0));
	must(sem_init(&done, 0, 0));
	profile(unmap_on_first_cpu, A_AND_B);
}
