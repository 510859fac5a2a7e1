/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_SAMPLER_H
#define PROFEV_SAMPLER_H

#include <poll.h>

#include "cgroups.h"
#include "perf-ring.h"
#include "perf-sample.h"

/* Samples from perf, for a recorder that takes none itself. Zeroed, it has none. */
struct sampler {
	/* Filled in by the caller, if it wants them. */
	bool idle;			/* samples of the idle task too */
	unsigned int snapshot_size;	/* bytes of the user's stack with each */
	const int *cgroup;		/* only of the cgroup that this descriptor is for */

	struct perf_event_attr attr;
	struct registers registers;
	struct cgroup_names cgroup_names;	/* with ORIGIN_CGROUPS */
	bool hide_kernel;
	int cpu_count;			/* of those that can be online */
	struct sampled_cpu *cpus;
	struct sampled_cpu *oldest;	/* the one with the oldest sample, or NULL */
	__u64 next_look;

	/* Samples that we missed; the caller may reset these. */
	__u64 overflowed, on_new_cpus;
};

/*
 * Dies, saying why, if it cannot. Takes the period and flags from @origin, counts
 * its cpus, and clears ORIGIN_CGROUPS if perf has none.
 */
void sampler_open(struct sampler *sampler, struct origin *origin);
void sampler_start(struct sampler *sampler);
void sampler_close(struct sampler *sampler);

/* Fills in @fds[0] to @fds[cpu_count - 1], which wake when a ring is half full. */
void sampler_poll_fds(const struct sampler *sampler, struct pollfd *fds);

/* Makes every sample taken before the call available. */
void sampler_sync(struct sampler *sampler);

/* Takes up CPUs that have come online. It looks now and then, or at once if this is the @last. */
void sampler_follow_cpus(struct sampler *sampler, bool last);

/*
 * The oldest of any CPU's samples, or a RECORD_SAMPLES_LOST, with the ids of the
 * sample before, for a time when it was throttled. It stays until it is skipped.
 */
const struct record *sampler_peek(const struct sampler *sampler);
void sampler_skip(struct sampler *sampler);

#endif
