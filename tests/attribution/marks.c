// SPDX-License-Identifier: GPL-2.0
/* Holds a profiler's answers against the workload's truth. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "judge.h"
#include "truth.h"

/* Makes room for element number @count of an array. */
static void *grow_array(void *array, size_t count, size_t size)
{
	if (count & (count - 1))
		return array;
	array = reallocarray(array, count ? 2 * count : 1, size);
	if (!array)
		err(EXIT_FAILURE, "reallocarray");
	return array;
}

static bool same_answer(const struct loop *a, const struct loop *b)
{
	return !strcmp(a->image, b->image) && !strcmp(a->thread, b->thread);
}

static void add_loop(struct trial *trial, const struct loop *loop)
{
	for (size_t i = 0; i < trial->loop_count; i++) {
		const struct loop *old = &trial->loops[i];

		if (old->start < loop->end && loop->start < old->end && !same_answer(old, loop))
			errx(EXIT_FAILURE, "%s and %s both have a loop at %#lx", old->image,
			     loop->image, loop->start);
	}
	trial->loops = grow_array(trial->loops, trial->loop_count, sizeof(*loop));
	trial->loops[trial->loop_count++] = *loop;
}

void read_truth(struct trial *trial)
{
	FILE *truth = open_input(TRUTH_FILE);
	char line[128];

	while (fgets(line, sizeof(line), truth)) {
		struct loop loop = {};

		if (sscanf(line, "%lx %lx %47[^\t\n] %15s", &loop.start, &loop.end, loop.image,
			   loop.thread) < 3)
			errx(EXIT_FAILURE, "not a loop: %s", line);
		add_loop(trial, &loop);
	}
	fclose(truth);
}

static bool is_right(const struct loop *truth, const char *image)
{
	if (!strcmp(truth->image, ANONYMOUS))
		return !strncmp(image, ANONYMOUS, strlen(ANONYMOUS) - 1);
	if (!strcmp(truth->image, BPF_PROGRAM))
		return strstr(image, BPF_PROGRAM);
	return !strcmp(image, truth->image);
}

void score_answer(struct score *score, const struct loop *truth, const char *image)
{
	if (!image)
		return;
	if (is_right(truth, image))
		score->right++;
	else
		score->wrong++;
}

void mark_sample(struct trial *trial, struct sample sample, const char *thread, const char *image)
{
	sample.loop = find_loop(trial, sample.address, ~0UL);
	if (!sample.loop)
		return;
	trial->samples = grow_array(trial->samples, trial->sample_count, sizeof(sample));
	trial->samples[trial->sample_count++] = sample;

	if (*sample.loop->thread && strcmp(thread, sample.loop->thread))
		trial->ours->wrong++;
	else
		score_answer(trial->ours, sample.loop, image);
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
