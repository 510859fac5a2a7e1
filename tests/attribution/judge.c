// SPDX-License-Identifier: GPL-2.0
/* judge WORKLOAD...: profiles each with profev and with the peer, and marks both. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../../demo/work.h"
#include "judge.h"
#include "truth.h"

#define RECORDING	"/tmp/recording"
#define OUTPUT		"/tmp/output"

/* A workload is repeated until it has enough samples to show one stray in a thousand. */
#define MIN_SAMPLES	3000
#define MAX_RUNS	40

struct total {
	size_t samples;
	struct score ours, peers;
};

void *grow_array(void *array, size_t count, size_t size)
{
	if (count & (count - 1))
		return array;
	array = reallocarray(array, count ? 2 * count : 1, size);
	if (!array)
		err(EXIT_FAILURE, "reallocarray");
	return array;
}

void score_answer(struct score *score, const struct loop *truth, const char *image)
{
	if (!image)
		return;
	if (strcmp(image, truth->image))
		score->wrong++;
	else
		score->right++;
}

const struct loop *find_loop(const struct trial *trial, unsigned long address, unsigned long mask)
{
	for (size_t i = 0; i < trial->loop_count; i++) {
		const struct loop *loop = &trial->loops[i];

		if (((address - loop->start) & mask) < loop->end - loop->start)
			return loop;
	}
	return NULL;
}

const char *module_at(unsigned long address)
{
	FILE *modules = fopen(MODULES_FILE, "r");
	static char image[64];
	char line[256], name[60];
	bool found = false;

	if (!modules)
		return NULL;
	while (!found && fgets(line, sizeof(line), modules)) {
		const char *base = strstr(line, " 0x");
		unsigned long size;

		if (!base || sscanf(line, "%59s %lu", name, &size) != 2)
			errx(EXIT_FAILURE, "not a line of /proc/modules: %s", line);
		found = address - strtoul(base, NULL, 16) < size;
	}
	fclose(modules);
	if (!found)
		return NULL;
	snprintf(image, sizeof(image), "[%s]", name);
	return image;
}

static void run(const char * const *argv)
{
	if (wait_for(start_program(argv, OUTPUT)))
		errx(EXIT_FAILURE, "%s %s failed: %s", argv[0], argv[1], read_file(OUTPUT, NULL));
}

static FILE *open_input(const char *path)
{
	FILE *file = fopen(path, "r");

	if (!file)
		err(EXIT_FAILURE, "%s", path);
	return file;
}

static void read_truth(struct trial *trial)
{
	FILE *truth = open_input(TRUTH_FILE);
	struct loop loop;

	while (fscanf(truth, "%lx %lx %31s", &loop.start, &loop.end, loop.image) == 3) {
		trial->loops = grow_array(trial->loops, trial->loop_count, sizeof(loop));
		trial->loops[trial->loop_count++] = loop;
	}
	fclose(truth);
}

/* The peers cannot name a region or a section, so neither is asked of us. */
static const char *our_answer(const char *first_word)
{
	if (!strcmp(first_word, "[unattributed]"))
		return NULL;
	return strcmp(first_word, "[anon") ? first_word : ANONYMOUS;
}

static void judge_profev(struct trial *trial)
{
	char line[256], image[64];
	struct sample sample;
	FILE *report;

	run(ARGV("profev", "report", "--samples", RECORDING));
	report = open_input(OUTPUT);
	while (fgets(line, sizeof(line), report)) {
		/* A warning of lost records fails here too, as it should. */
		if (sscanf(line, "%llu %u %*d %lx %*s %63s",
			   &sample.time, &sample.pid, &sample.address, image) != 4)
			errx(EXIT_FAILURE, "not a sample: %s", line);
		sample.loop = find_loop(trial, sample.address, ~0UL);
		if (!sample.loop)
			continue;
		trial->samples = grow_array(trial->samples, trial->sample_count, sizeof(sample));
		trial->samples[trial->sample_count++] = sample;
		score_answer(trial->ours, sample.loop, our_answer(image));
	}
	fclose(report);
}

static void print_score(const struct score *score, size_t samples)
{
	double percent = samples ? 100.0 / samples : 0;

	printf("  %6.2f%% %6.2f%% %6.2f%%", score->right * percent, score->wrong * percent,
	       ((double)samples - score->right - score->wrong) * percent);
}

static const char *miss(const struct total *total)
{
	if (total->samples < MIN_SAMPLES)
		return "too few samples";
	if (total->ours.wrong)
		return "wrong answers";
	if (1000ULL * total->ours.right < 999ULL * total->samples)
		return "under 99.9% right";
	return NULL;
}

static void add_run(struct total *total, const char *workload)
{
	struct trial trial = { .ours = &total->ours, .peers = &total->peers };

	unlink(MODULES_FILE);
	peer_start();
	run(ARGV("profev", "record", "--force", "-o", RECORDING, "--", "workloads", workload));
	read_truth(&trial);
	judge_profev(&trial);
	peer_finish(&trial);

	total->samples += trial.sample_count;
	free(trial.loops);
	free(trial.samples);
}

static bool judge(const char *workload)
{
	struct total total = {};
	const char *fault;

	for (int runs = 0; runs < MAX_RUNS && total.samples < MIN_SAMPLES; runs++)
		add_run(&total, workload);

	printf("%-13s %7zu", workload, total.samples);
	print_score(&total.ours, total.samples);
	print_score(&total.peers, total.samples);
	fault = miss(&total);
	if (fault)
		printf("  MISS: %s", fault);
	putchar('\n');
	fflush(stdout);
	return !fault;
}

int main(int argc, char **argv)
{
	int misses = 0;

	printf("%21s  %23s  %23s\n%-13s %7s", "", "profev", peer_name, "workload", "samples");
	for (int i = 0; i < 2; i++)
		printf("  %7s %7s %7s", "right", "wrong", "none");
	putchar('\n');

	for (int i = 1; i < argc; i++)
		misses += !judge(argv[i]);
	printf("%d of %d workloads meet the target: at least 99.9%% right and none wrong\n",
	       argc - 1 - misses, argc - 1);
	return misses ? EXIT_FAILURE : EXIT_SUCCESS;
}
