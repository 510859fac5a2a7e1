// SPDX-License-Identifier: GPL-2.0
/* What an observer adds to one operation, with no reader at work. */
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "bench.h"

#define ROUNDS		100

/*
 * The argument is the operation. The cheapest round is the one with no timer
 * tick and no allocator slow path, which is what makes two kernels comparable
 * to the instruction.
 */
void work_single(char **arguments)
{
	const struct operation *op = FIND(operations, arguments[0]);

	/* The fair scheduler's work depends on the time of day. */
	set_scheduler(SCHED_FIFO);
	add_anonymous_code();
	for (int round = 0; round < ROUNDS; round++) {
		count_begin();
		op->run();
		count_end();
		if (op->undo)
			op->undo();
	}
	count_report();
}

/* Of the second round, as the first may have to introduce a file. */
static unsigned int records_of(const struct observer *observer, const struct operation *op)
{
	unsigned int records = 0;

	for (int round = 0; round < 2; round++) {
		observer->drain();
		op->run();
		records = observer->drain();
		if (op->undo)
			op->undo();
	}
	return records;
}

/*
 * In a fresh program, since the observer's own buffers and files would make
 * fork and mmap dearer, and be counted as the cost of observing.
 */
static void count_operation(const char *name)
{
	long child = MUST(fork());

	if (!child)
		_exit(execl(SELF, SELF, "work-single", name, NULL));
	reap(child);
}

/* In a process of its own, so that every observer starts from the same state. */
void measure_operation(const char *name, const char *what)
{
	const struct observer *observer = FIND(observers, name);
	long child;

	fill_per_cpu_holes();
	child = MUST(fork());
	if (!child) {
		add_anonymous_code();
		observer->start();
		count_operation(what);
		print_count(name, what, "round");
		print_value(name, what, "records", records_of(observer, FIND(operations, what)));
		observer->drain();
		observer->stop();
		_exit(0);
	}
	reap(child);

	/* perf turns its hooks off a second after their last user has gone. */
	if (strstr(name, "perf"))
		sleep(2);
}
