// SPDX-License-Identifier: GPL-2.0
/* snapshots RECORDING: prints each one's ABI, first register, first caller and stack. */
#include <stdlib.h>

#include "../../tools/profev/sources/recording.h"

static void print_snapshot(void *context, const struct record *record)
{
	const struct snapshot *snapshot = record->snapshot;

	(void)context;
	if (snapshot)
		printf("%llu %llx %llx %.*s\n", snapshot->abi, snapshot->registers[0],
		       record->stack->callers[0], (int)snapshot->size,
		       (const char *)snapshot->bytes);
}

int main(int argc, char **argv)
{
	return argc != 2 || recording_read(argv[1], print_snapshot, NULL) != RECORDING_WHOLE;
}
