/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_H
#define BENCH_H

#include <err.h>
#include <stddef.h>

#define PAGE		4096UL
#define SELF		"/bin/bench"
#define OUTPUT		"/tmp/output"	/* all that a recorder writes */
#define LIBRARIES	2000

/* Evaluates to the result of a call that must not fail. */
#define MUST(call) ({				\
	long result_ = (long)(call);		\
						\
	if (result_ == -1)			\
		err(1, "%s", #call);		\
	result_;				\
})

/* The entry of an array, which ends with one of no name, that is called @wanted. */
#define FIND(array, wanted) ({					\
	__auto_type entry_ = (array);				\
	const char *name_ = (wanted);				\
								\
	while (entry_->name && strcmp(entry_->name, name_))	\
		entry_++;					\
	if (!entry_->name)					\
		errx(2, "%s is unknown here", name_);		\
	entry_;							\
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

/* operations.c */
extern const struct operation operations[];

void prepare_operations(void);
void add_anonymous_code(void);
void add_mappings(unsigned int count);
void make_libraries(void);
void reap(long child);
void load_module(const char *path);
void unload_module(const char *name);

/* jit.c */
void compile_and_run(void);

/* observers.c */
extern const struct observer observers[];

/* attach.c */
void measure_attach(const char *observer, const char *threads);

/* single.c */
void measure_operation(const char *name, const char *what);
void work_single(char **arguments);

/* totals.c */
void measure_total(const char *recorder, const char *what);
void measure_wall(const char *recorder, const char *what);
void work_total(char **arguments);

/* main.c. See counter.c; each count_report() answers one print_count(), in order. */
void count_begin(void);
void count_end(void);
void count_report(void);
void print_count(const char *observer, const char *what, const char *quantity);
void print_value(const char *observer, const char *what, const char *quantity, long long value);
void set_sysctl(const char *path, const char *value);
void pin_to(int cpu);
void fill_per_cpu_holes(void);
void set_scheduler(int policy);

/* Under -icount the CPUs take turns, and this instruction ends a turn. */
static inline void let_other_cpus_run(void)
{
	__builtin_ia32_pause();
}

#endif /* BENCH_H */
