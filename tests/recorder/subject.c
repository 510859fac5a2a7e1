// SPDX-License-Identifier: GPL-2.0
/*
 * What the tests have profev watch.
 *
 * subject exit STATUS
 * subject forks COUNT	forks that many children, which exec "subject exit 0"
 * subject run FILE MS	writes a library called FILE, maps it and runs it for so long
 */
#include <stdlib.h>
#include <string.h>

#include "../../demo/work.h"

int main(int argc, char **argv)
{
	long number = argc > 2 ? strtol(argv[argc - 1], NULL, 10) : 0;

	if (argc == 3 && !strcmp(argv[1], "exit"))
		return number;

	if (argc == 3 && !strcmp(argv[1], "forks")) {
		while (number--)
			wait_for(start_program(ARGV("subject", "exit", "0"), NULL));
	} else if (argc == 4 && !strcmp(argv[1], "run")) {
		char *code;

		write_library(argv[2], 0, 5000000);
		code = map_library(NULL, argv[2]);
		for (long end = milliseconds() + number; milliseconds() < end;)
			run_code(code);
	} else {
		return EXIT_FAILURE;
	}
	return EXIT_SUCCESS;
}
