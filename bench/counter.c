// SPDX-License-Identifier: GPL-2.0
/*
 * A QEMU plugin that counts what a guest executes, by function. Its CPUs must take turns.
 * Unlike the guest's clock under -icount, it stands still while the guest idles.
 *
 * usage: -plugin counter.so,symbols=FILE,output=FILE
 *
 * The symbols are lines of "ADDRESS NAME", in order. The guest calls
 * count_begin() and count_end() around each round, and then count_report(),
 * which writes the cheapest round as lines of "NAME COUNT" and an empty line.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "qemu-plugin.h"

#define MAX_FUNCTIONS	(1 << 19)
#define GUEST_PAGE	4096
#define LONGEST_INSN	15

int qemu_plugin_version = PLUGIN_VERSION;

/* Instructions that QEMU has translated together. */
struct block {
	uint64_t *count;
	size_t size;
};

static struct {
	uint64_t address;
	char *name;
} functions[MAX_FUNCTIONS];
static size_t function_count;

static uint64_t counts[MAX_FUNCTIONS], cheapest[MAX_FUNCTIONS], cheapest_sum = UINT64_MAX;
static FILE *output;

static void begin_round(void)
{
	memset(counts, 0, function_count * sizeof(*counts));
}

static void end_round(void)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < function_count; i++)
		sum += counts[i];
	if (sum < cheapest_sum) {
		cheapest_sum = sum;
		memcpy(cheapest, counts, function_count * sizeof(*counts));
	}
}

static void report(void)
{
	for (size_t i = 0; i < function_count; i++) {
		if (cheapest[i])
			fprintf(output, "%s %" PRIu64 "\n", functions[i].name, cheapest[i]);
	}
	if (fputc('\n', output) == EOF || fflush(output))
		err(1, "cannot write the counts");
	cheapest_sum = UINT64_MAX;
}

static struct marker {
	const char *name;
	void (*act)(void);
} markers[] = {
	{ "count_begin", begin_round },
	{ "count_end", end_round },
	{ "count_report", report },
	{ NULL, NULL },
};

static void execute_marker(unsigned int cpu, void *marker)
{
	(void)cpu;
	((struct marker *)marker)->act();
}

static void execute_block(unsigned int cpu, void *data)
{
	const struct block *block = data;

	(void)cpu;
	*block->count += block->size;
}

static void execute_one(unsigned int cpu, void *count)
{
	(void)cpu;
	++*(uint64_t *)count;
}

static size_t function_at(uint64_t address)
{
	size_t low = 0, high = function_count;

	while (high - low > 1) {
		size_t middle = (low + high) / 2;

		if (functions[middle].address <= address)
			low = middle;
		else
			high = middle;
	}
	return low;
}

static void translate(uint64_t id, struct qemu_plugin_tb *tb)
{
	uint64_t address = qemu_plugin_tb_vaddr(tb);
	size_t at = function_at(address);
	struct block *block = malloc(sizeof(*block));
	struct qemu_plugin_insn *last;

	(void)id;
	if (!block)
		err(1, "malloc");
	*block = (struct block){ &counts[at], qemu_plugin_tb_n_insns(tb) };
	qemu_plugin_register_vcpu_tb_exec_cb(tb, execute_block, 0, block);

	/* One that crosses into the next page is listed here, but runs in a block of its own. */
	last = qemu_plugin_tb_get_insn(tb, block->size - 1);
	if (qemu_plugin_insn_vaddr(last) % GUEST_PAGE > GUEST_PAGE - LONGEST_INSN) {
		block->size--;
		qemu_plugin_register_vcpu_insn_exec_cb(last, execute_one, 0, block->count);
	}

	for (struct marker *marker = markers; marker->name; marker++) {
		if (functions[at].address == address && !strcmp(functions[at].name, marker->name))
			qemu_plugin_register_vcpu_tb_exec_cb(tb, execute_marker, 0, marker);
	}
}

static FILE *open_argument(const char *argument, const char *mode)
{
	FILE *file = fopen(strchr(argument, '=') + 1, mode);

	if (!file)
		err(1, "%s", argument);
	return file;
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
	FILE *symbols;

	(void)info;
	if (argc != 2)
		errx(1, "the counter takes symbols=FILE,output=FILE");
	symbols = open_argument(argv[0], "r");
	output = open_argument(argv[1], "w");

	while (fscanf(symbols, "%" SCNx64 " %ms", &functions[function_count].address,
		      &functions[function_count].name) == 2) {
		if (++function_count == MAX_FUNCTIONS)
			errx(1, "%s: too many", argv[0]);
	}
	fclose(symbols);
	qemu_plugin_register_vcpu_tb_trans_cb(id, translate);
	return 0;
}
