// SPDX-License-Identifier: GPL-2.0
/*
 * judge SAMPLES "PROFILER..." WORKLOAD...
 *
 * Repeats each workload under each profiler until it has that many samples,
 * and prints a line: the workload, the profiler, samples, right and wrong.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../../demo/work.h"
#include "judge.h"
#include "truth.h"

#define MAX_RUNS 40

void run(const char * const *argv)
{
	if (wait_for(start_program(argv, OUTPUT)))
		errx(EXIT_FAILURE, "%s %s failed: %s", argv[0], argv[1], read_file(OUTPUT, NULL));
}

FILE *open_input(const char *path)
{
	FILE *file = fopen(path, "r");

	if (!file)
		err(EXIT_FAILURE, "%s", path);
	return file;
}

static void try_oprofile(struct trial *trial, const char *workload)
{
	static struct score unused;

	trial->peers = trial->ours;
	trial->ours = &unused;
	peer_start();
	try_profev(trial, workload);
	peer_finish(trial);
}

static const struct profiler {
	const char *name;
	void (*try)(struct trial *trial, const char *workload);
} profilers[] = {
	{ "OProfile", try_oprofile },
	{ "profev", try_profev },
};

static void judge(const struct profiler *profiler, const char *workload, size_t wanted)
{
	struct score score = {};
	size_t samples = 0;

	for (int runs = 0; runs < MAX_RUNS && samples < wanted; runs++) {
		struct trial trial = { .ours = &score };

		unlink(RECORDING);
		unlink(MODULES_FILE);
		profiler->try(&trial, workload);
		samples += trial.sample_count;
		free(trial.loops);
		free(trial.samples);
	}
	printf("%s %s %zu %u %u\n", workload, profiler->name, samples, score.right, score.wrong);
	fflush(stdout);
}

int main(int argc, char **argv)
{
	if (argc < 4)
		errx(EXIT_FAILURE, "usage: judge SAMPLES \"PROFILER...\" WORKLOAD...");
	for (int i = 3; i < argc; i++)
		for (size_t p = 0; p < sizeof(profilers) / sizeof(*profilers); p++)
			if (strstr(argv[2], profilers[p].name))
				judge(&profilers[p], argv[i], strtoul(argv[1], NULL, 10));
	return EXIT_SUCCESS;
}
