/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ATTRIBUTION_HOT_H
#define ATTRIBUTION_HOT_H

/* About 50 samples, at 4 ns for an instruction and 1,000 samples a second. */
#define HOT_TURNS 12000000UL

/*
 * The body of a function that spins on one instruction, and its value is the
 * address of that. It runs wherever it is copied to, and has a frame.
 *
 * All such functions are as long, and differ in the @place of the loop, 0 to 7.
 * So where two take turns at one address, a sample's address still says which
 * one ran, and a profiler that has the other in mind gives a wrong name.
 */
#define SPIN_AT(place) ({						\
	unsigned long loop, turns = HOT_TURNS;				\
									\
	asm volatile(".skip 32 * (%c2 + 1), 0x90\n"				\
		     "lea 1f(%%rip), %0\n"				\
		     "1: loop 1b\n"					\
		     ".skip 32 * (8 - %c2), 0x90"			\
		     : "=&r" (loop), "+c" (turns)			\
		     : "i" (place), "r" (__builtin_frame_address(0)));	\
	loop;								\
})

#define PASTE(a, b)	a##_##b
#define JOIN(a, b)	PASTE(a, b)

#endif
