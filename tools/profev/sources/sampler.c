// SPDX-License-Identifier: GPL-2.0
/* Turns perf's cpu-clock samples into records, and counts those that never came. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "../lib/util.h"
#include "sampler.h"
#include "system.h"

#define RING_SIZE	(512 << 10)		/* all that perf lets anybody lock by default */
#define SNAPSHOT_RING_SIZE (4 << 20)		/* half a second of the usual ones */
#define LOOK_INTERVAL	(90 * NSEC_PER_MSEC)
#define CLOCK_SLACK	(20 * NSEC_PER_MSEC)	/* perf's clock and ours may each be a tick off */
#define THROTTLE_TIME	1			/* which word of such a record it is */
#define CGROUP_ID	1			/* likewise; the path follows it */

struct sampled_cpu {
	struct perf_ring ring;
	bool has_next;
	struct record next;
	struct perf_sample *sample;	/* what that points to */

	__u64 lost;			/* as the event last counted them */
	__u64 throttled_at, throttled_for;

	/* An event dies with its CPU, and then its time stands still. */
	int pulse;			/* an event that counts all its time */
	bool dead;
	__u64 enabled_for;
	__u64 covered_until;		/* nothing was missed before this, on our clock */
};

struct counts {
	__u64 value, enabled_for, lost;
};

/* A cgroup's event counts only while that runs, so it cannot tell a dead CPU from a quiet one. */
static int open_pulse(const struct sampler *sampler, int number)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.read_format = sampler->attr.read_format,
		.disabled = sampler->attr.disabled,
		.exclude_kernel = 1,
	};

	return perf_event_open_on(&attr, number, NULL);
}

static void close_cpu(struct sampled_cpu *cpu)
{
	if (cpu->ring.control && cpu->pulse != cpu->ring.fd)
		close(cpu->pulse);
	perf_ring_close(&cpu->ring);
}

/* Returns 0 or an errno. */
static int open_cpu(struct sampler *sampler, int number)
{
	struct sampled_cpu *cpu = &sampler->cpus[number];
	int error;

	*cpu = (struct sampled_cpu){ .sample = cpu->sample };
	if (!cpu->sample)
		cpu->sample = must_have(malloc(sizeof(*cpu->sample)));
	cpu->sample->registers = sampler->registers;
	error = -perf_ring_open(&cpu->ring, &sampler->attr, number, sampler->cgroup,
				sampler->attr.sample_regs_user ? SNAPSHOT_RING_SIZE : RING_SIZE);
	if (error)
		return error;
	cpu->pulse = sampler->cgroup ? open_pulse(sampler, number) : cpu->ring.fd;
	if (cpu->pulse >= 0)
		return 0;
	error = errno;
	perf_ring_close(&cpu->ring);
	return error;
}

/* The first CPU shows what perf can do. */
static int open_first_cpu(struct sampler *sampler, struct origin *origin, int number)
{
	int error = open_cpu(sampler, number);

	if ((error == EACCES || error == EPERM) && sampler->hide_kernel) {
		sampler->attr.exclude_kernel = 1;
		error = open_cpu(sampler, number);
	}
	if (error == EINVAL && sampler->attr.cgroup) {
		origin->flags &= ~ORIGIN_CGROUPS;
		sampler->attr.cgroup = 0;
		sampler->attr.sample_type &= ~(__u64)PERF_SAMPLE_CGROUP;
		return open_first_cpu(sampler, origin, number);
	}
	if ((error == EINVAL || error == ENOENT) && sampler->cgroup)
		die("perf cannot sample that cgroup: it takes CONFIG_CGROUP_PERF, %s",
		    "and the perf_event controller in the cgroup2 hierarchy");
	return error;
}

static noreturn void die_of_perf(int cpu, int error)
{
	const char *advice = "; samples need CONFIG_PERF_EVENTS";

	if (error == EACCES && perf_paranoia() > 2)
		advice = "; on Debian, CAP_PERFMON alone needs kernel.perf_event_paranoid=2";
	else if (error == EACCES || error == EPERM)
		advice = "; kernel.perf_event_paranoid, seccomp or a security module forbids it";
	else if (error == EMFILE)
		advice = "; each CPU takes a descriptor, so raise 'ulimit -n'";
	else if (error == ENOMEM)
		advice = "";
	die("perf_event_open on CPU %d: %s%s", cpu, strerror(error), advice);
}

/* All that the kernel will give, as "perf record" asks for. Viewers unwind no others. */
static struct registers registers_of(const char *machine)
{
	if (!strcmp(machine, "x86_64"))
		return (struct registers){ 0xff0fff, 20, 7 };
	if (!strcmp(machine, "aarch64"))
		return (struct registers){ 0x1ffffffff, 33, 31 };
	die("--call-graph dwarf is for x86_64 and aarch64, and this kernel is for %s; use -g",
	    machine);
}

void sampler_open(struct sampler *sampler, struct origin *origin)
{
	bool stacks = origin->flags & ORIGIN_STACKS;

	sampler->hide_kernel = origin->flags & ORIGIN_KERNEL_HIDDEN;
	sampler->attr = (struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = origin->period,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       (stacks ? PERF_SAMPLE_CALLCHAIN : 0),
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_LOST,
		.disabled = 1,
		.exclude_idle = !sampler->idle,
		.exclude_callchain_kernel = sampler->hide_kernel,
	};
	if (origin->flags & ORIGIN_CGROUPS) {
		sampler->attr.sample_type |= PERF_SAMPLE_CGROUP;
		sampler->attr.cgroup = 1;

		/* The kernel tells of new cgroups only if some other side-band record is wanted. */
		sampler->attr.ksymbol = 1;
	}
	if (sampler->snapshot_size) {
		sampler->registers = registers_of(origin->machine);
		origin->register_mask = sampler->registers.mask;
		sampler->attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		sampler->attr.sample_regs_user = origin->register_mask;
		sampler->attr.sample_stack_user = sampler->snapshot_size;
	}

	/* musl counts only the CPUs that we may run on, so ask the kernel for each in turn. */
	for (int *count = &sampler->cpu_count; ; ++*count) {
		int error;

		sampler->cpus = must_have(reallocarray(sampler->cpus, *count + 1,
						       sizeof(*sampler->cpus)));
		sampler->cpus[*count].sample = NULL;
		error = origin->cpus ? open_cpu(sampler, *count) :
				       open_first_cpu(sampler, origin, *count);
		if (error == EINVAL && origin->cpus) {
			free(sampler->cpus[*count].sample);
			break;
		}
		if (error && error != ENODEV)
			die_of_perf(*count, error);
		origin->cpus += !error;
	}
	if (sampler->attr.exclude_kernel)
		pr_warning("we may not sample the kernel, so its time is left out");
}

void sampler_start(struct sampler *sampler)
{
	sampler->attr.disabled = 0;
	for (int i = 0; i < sampler->cpu_count; i++) {
		struct sampled_cpu *cpu = &sampler->cpus[i];

		if (cpu->ring.control) {
			ioctl(cpu->ring.fd, PERF_EVENT_IOC_ENABLE, 0);
			ioctl(cpu->pulse, PERF_EVENT_IOC_ENABLE, 0);
		}
		cpu->covered_until = clock_now(CLOCK_MONOTONIC);
	}

	/* From now on, perf tells of those that are made. */
	if (sampler->attr.cgroup)
		cgroup_names_walk(&sampler->cgroup_names);
}

void sampler_close(struct sampler *sampler)
{
	for (int i = 0; i < sampler->cpu_count; i++) {
		close_cpu(&sampler->cpus[i]);
		free(sampler->cpus[i].sample);
	}
	free(sampler->cpus);
	cgroup_names_free(&sampler->cgroup_names);
}

void sampler_poll_fds(const struct sampler *sampler, struct pollfd *fds)
{
	for (int i = 0; i < sampler->cpu_count; i++) {
		const struct sampled_cpu *cpu = &sampler->cpus[i];

		fds[i].fd = cpu->ring.control && !cpu->dead ? cpu->ring.fd : -1;
		fds[i].events = POLLIN;
	}
}

static void end_throttling(const struct sampler *sampler, struct sampled_cpu *cpu, __u64 time)
{
	cpu->throttled_for += time - cpu->throttled_at;
	cpu->throttled_at = 0;
	cpu->next = (struct record){
		.time = time,
		.type = RECORD_SAMPLES_LOST,
		.cause = SAMPLES_THROTTLED,
		.flags = cpu->next.flags,
		.pid = cpu->next.pid,
		.tid = cpu->next.tid,
		.value = cpu->throttled_for / sampler->attr.sample_period,
	};
	cpu->throttled_for %= sampler->attr.sample_period;
	cpu->has_next = cpu->next.value;
}

/* Not inlined, so that a sample does not pay for it. */
static __attribute__((__noinline__))
void take_notice(struct sampler *sampler, struct sampled_cpu *cpu,
		 const struct perf_event_header *raw)
{
	const __u64 *words = (const void *)raw;

	if (raw->type == PERF_RECORD_THROTTLE)
		cpu->throttled_at = words[THROTTLE_TIME];
	else if (raw->type == PERF_RECORD_UNTHROTTLE && cpu->throttled_at)
		end_throttling(sampler, cpu, words[THROTTLE_TIME]);
	else if (raw->type == PERF_RECORD_CGROUP)
		cgroup_names_add(&sampler->cgroup_names, words[CGROUP_ID],
				 (const char *)&words[CGROUP_ID + 1]);
}

static void refill(struct sampler *sampler, struct sampled_cpu *cpu)
{
	const struct perf_event_header *raw;

	if (!cpu->ring.control)
		return;
	while (!cpu->has_next && (raw = perf_ring_take(&cpu->ring, cpu->sample->spare))) {
		cpu->has_next = raw->type == PERF_RECORD_SAMPLE;
		if (cpu->has_next)
			perf_sample_decode(raw, &sampler->attr, sampler->hide_kernel, cpu->sample,
					   &cpu->next);
		else
			take_notice(sampler, cpu, raw);
	}
}

static void find_oldest(struct sampler *sampler)
{
	struct sampled_cpu *oldest = NULL;

	for (int i = 0; i < sampler->cpu_count; i++) {
		struct sampled_cpu *cpu = &sampler->cpus[i];

		if (cpu->has_next && (!oldest || cpu->next.time < oldest->next.time))
			oldest = cpu;
	}
	sampler->oldest = oldest;
}

static struct counts read_counts(int event)
{
	struct counts counts;

	if (read(event, &counts, sizeof(counts)) != sizeof(counts))
		die("cannot read a perf counter: %s", strerror(errno));
	return counts;
}

/*
 * A sample is stamped and stored within one timer interrupt. Reading a counter
 * interrupts its CPU, which has to wait for any such interrupt to finish.
 */
void sampler_sync(struct sampler *sampler)
{
	for (int i = 0; i < sampler->cpu_count; i++) {
		struct sampled_cpu *cpu = &sampler->cpus[i];
		__u64 lost;

		if (!cpu->ring.control)
			continue;
		lost = read_counts(cpu->ring.fd).lost;
		sampler->overflowed += lost - cpu->lost;
		cpu->lost = lost;
		refill(sampler, cpu);
	}
	find_oldest(sampler);
}

static void check_pulse(struct sampled_cpu *cpu, __u64 now)
{
	__u64 enabled_for = read_counts(cpu->pulse).enabled_for;
	__u64 ran = enabled_for - cpu->enabled_for, elapsed = now - cpu->covered_until;

	cpu->enabled_for = enabled_for;

	/* A live one can lag too: its time stops for a moment when cgroups take turns. */
	cpu->dead = ran + ran / 64 + CLOCK_SLACK < elapsed &&
		    read_counts(cpu->pulse).enabled_for == enabled_for;
	cpu->covered_until = cpu->dead ? cpu->covered_until + ran : clock_now(CLOCK_MONOTONIC);

	/* In case it was the clocks that disagreed. */
	if (cpu->dead)
		ioctl(cpu->ring.fd, PERF_EVENT_IOC_DISABLE, 0);
}

static void reopen(struct sampler *sampler, int number)
{
	struct sampled_cpu *cpu = &sampler->cpus[number];
	__u64 since = cpu->covered_until;
	int error;

	close_cpu(cpu);
	error = open_cpu(sampler, number);
	cpu->covered_until = clock_now(CLOCK_MONOTONIC);
	if (error != ENODEV)
		sampler->on_new_cpus += (cpu->covered_until - since) / sampler->attr.sample_period;
}

void sampler_follow_cpus(struct sampler *sampler, bool last)
{
	__u64 now;

	if (!sampler->cpu_count || sampler->attr.disabled)
		return;
	now = clock_now(CLOCK_MONOTONIC);
	if (now < sampler->next_look && !last)
		return;
	sampler->next_look = now + LOOK_INTERVAL;

	for (int i = 0; i < sampler->cpu_count; i++) {
		struct sampled_cpu *cpu = &sampler->cpus[i];

		if (cpu->ring.control && !cpu->dead)
			check_pulse(cpu, now);
		if (cpu->dead)
			refill(sampler, cpu);
		if (!cpu->ring.control || (cpu->dead && !cpu->has_next))
			reopen(sampler, i);
	}
}

const struct record *sampler_peek(const struct sampler *sampler)
{
	return sampler->oldest ? &sampler->oldest->next : NULL;
}

void sampler_skip(struct sampler *sampler)
{
	sampler->oldest->has_next = false;
	refill(sampler, sampler->oldest);
	find_oldest(sampler);
}
