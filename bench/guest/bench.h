/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_H
#define BENCH_H

#include <err.h>
#include <stdint.h>

#define PAGE		4096UL
#define SELF		"/bin/bench"

/* Evaluates to the result of a call that must not fail. */
#define MUST(call) ({				\
	long result_ = (long)(call);		\
						\
	if (result_ == -1)			\
		err(1, "%s", #call);		\
	result_;				\
})

/* Only @run is counted. @undo, if any, makes it possible to run again. */
struct operation {
	const char *name;
	void (*run)(void);
	void (*undo)(void);
};

/* Somebody who watches. @drain discards its records, and returns how many. */
struct observer {
	const char *name;
	void (*start)(void);
	unsigned int (*drain)(void);
	void (*stop)(void);
};

extern const struct operation operations[];

void prepare_operations(void);
const struct operation *find_operation(const char *name);
void add_mappings(unsigned int count);
void reap(long child);

const struct observer *find_observer(const char *name);
void replay(void);

/* Under QEMU's -icount shift=0 this counts instructions; otherwise, time. */
static inline uint64_t read_tsc(void)
{
	return __builtin_ia32_rdtsc();
}

#endif /* BENCH_H */
