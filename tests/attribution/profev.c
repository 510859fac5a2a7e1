// SPDX-License-Identifier: GPL-2.0
/* profev, through its command line alone. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "../../demo/work.h"
#include "judge.h"
#include "truth.h"

/* Of a module only the name is asked. */
static void drop_section(char *image)
{
	char *end = strstr(image, "] .");

	if (end)
		end[1] = '\0';
}

void try_profev(struct trial *trial, const char *workload)
{
	char line[512], thread[64], label[256];
	struct sample sample;
	FILE *report;

	run(ARGV("profev", "record", "-o", RECORDING, "--", "workloads", workload));
	read_truth(trial);

	run(ARGV("profev", "report", "--samples", RECORDING));
	report = open_input(OUTPUT);
	while (fgets(line, sizeof(line), report)) {
		/* A warning of lost records fails here too, as it should. */
		if (sscanf(line, "%llu %u %*d %lx %63[^\t] %255[^\t]", &sample.time, &sample.pid,
			   &sample.address, thread, label) != 5)
			errx(EXIT_FAILURE, "not a sample: %s", line);
		drop_section(label);
		mark_sample(trial, sample, thread, strcmp(label, "[unattributed]") ? label : NULL);
	}
	fclose(report);
}
