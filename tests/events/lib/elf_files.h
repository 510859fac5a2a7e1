/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ELF_FILES_H
#define ELF_FILES_H

#include <stdbool.h>
#include <sys/types.h>

/*
 * A program made to measure. It has no instructions, and is only run under
 * trace_exec(). From its first page come one page of headers, PROGRAM_TEXT
 * pages of code, one of data and @bss pages of zeroes.
 */
#define PROGRAM_TEXT 2

struct program {
	unsigned int page;		/* in the arena */
	unsigned int bss;
	const char *interpreter;
	bool executable_bss;
	bool executable_stack;
};

void write_program(const char *name, struct program program);

/* Returns a child that has exec'd @path and stopped before its first instruction. */
pid_t trace_exec(const char *path);

struct code_section {
	unsigned int index;
	unsigned long size;		/* or 0, if the loader decides it */
	const char *name;
};

/* Lists a module file's code sections that are not empty, and returns how many. */
unsigned int read_code_sections(const char *module, struct code_section *sections,
				unsigned int room);

#endif /* ELF_FILES_H */
