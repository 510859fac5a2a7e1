// SPDX-License-Identifier: GPL-2.0
/* Merges events and samples, starts the command once all is known, and knows when to stop. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "../lib/build-id.h"
#include "../lib/util.h"
#include "perf-sample.h"
#include "session.h"
#include "signals.h"
#include "system.h"

#define DEFAULT_FREQUENCY	997	/* prime, so as not to march in step with the tick */
#define WATERMARK		(256 << 10)
#define GLANCE_MS		1
#define COPIES_MS		4
#define BATCH_MS		10
#define PROMPT_MS		50
#define IDLE_MS			100
#define STALL_GRACE		(500 * NSEC_PER_MSEC)

static const char *reason_for_hiding(__u32 hidden)
{
	if (hidden & PROFEV_HIDDEN_LOCKDOWN)
		return "the kernel is locked down";
	if (hidden & PROFEV_HIDDEN_SECURITY)
		return "perf's security policy says so";
	return "see kernel.kptr_restrict and CAP_SYSLOG";
}

static void open_sampler(struct session *session)
{
	struct timespec step;

	if (device_has_samples(&session->device)) {
		if (session->stacks)
			die("this kernel's timer tick cannot give call stacks; leave out -g");
		if (session->idle)
			die("this kernel's timer tick gives no idle samples; leave out --idle");
		if (session->frequency)
			pr_warning("this kernel samples on its timer tick; ignoring --frequency");
		return;
	}
	if (!clock_getres(CLOCK_MONOTONIC, &step) && step.tv_nsec > 1000)
		pr_warning("the clock is coarse, so short-lived code may be misattributed");
	session->origin.period = NSEC_PER_SEC /
				 (session->frequency ? session->frequency : DEFAULT_FREQUENCY);
	if (session->idle && in_pid_namespace())
		die("--idle takes the initial pid namespace: in another, outsiders look idle");

	/* An idle CPU also serves softirqs, which we keep if we can tell them from waiting. */
	session->sampler.idle = session->idle || (session->everybody && !in_pid_namespace() &&
						  session->device.stream2.idle_end);
	session->sampler.cgroup = session->cgroup ? &session->cgroup_fd : NULL;
	if ((session->everybody || session->cgroup) && session->device.stream2.has_cgroups)
		session->origin.flags |= ORIGIN_CGROUPS;
	session->sampler.snapshot_size = session->snapshot_size;
	sampler_open(&session->sampler, &session->origin);
}

static void pass_finding(void *context, const struct record *finding)
{
	struct session *session = context;
	struct record record = *finding;

	record.time = session->time;
	session->take_record(session->context, &record);
}

/* Only a kernel that has perf is known to keep its times on CLOCK_MONOTONIC. */
static void watch_anonymous_code(struct session *session)
{
	if (!session->sampler.cpu_count || session->device.version == 1)
		return;
	session->origin.flags |= ORIGIN_JIT_NAMES;
	session->jit.take_name = pass_finding;
	session->jit.context = session;
	session->jit.skew = time_namespace_skew();
	session->copies.take_record = pass_finding;
	session->copies.context = session;
}

/* Settles whose events we are to have. */
static void choose_scope(struct session *session, struct device_wishes *wishes)
{
	struct family *family = &session->family;

	if (session->cgroup) {
		session->cgroup_fd = cgroup_open(session->cgroup);
		wishes->cgroup = &session->cgroup_fd;
		return;
	}
	if (session->pid && process_has_ended(session->pid))
		die(kill(session->pid, 0) ? "there is no process %d" : "process %d has exited",
		    session->pid);
	if (session->pid)
		family_start(family, session->pid);

	/* The command is not born yet, so the kernel follows us, and it inherits our map. */
	if (session->command)
		family->outsider = getpid();
	session->everybody |= !session->pid && !session->command;
	if (!session->everybody)
		wishes->family = session->pid | family->outsider;
}

void session_open(struct session *session)
{
	struct device *device = &session->device;
	struct family *family = &session->family;
	struct device_wishes wishes = {
		.watermark = session->prompt ? 0 : WATERMARK,
		.buffer_size = session->buffer_size,
		.hold_files = session->keep_files,
	};

	choose_scope(session, &wishes);
	signals_catch();
	device_open(device, &wishes);
	family->told_alone = device->version != 1 && !session->everybody;
	session->recovery = (struct recovery){ .wants_map = session->wants_map, .replaying = true };

	session->origin = device->origin;
	session->origin.flags = (session->stacks ? ORIGIN_STACKS : 0) |
				(session->everybody ? ORIGIN_WHOLE_SYSTEM : 0) |
				(session->keep_files ? ORIGIN_KEPT_FILES : 0) |
				(device->stream2.hidden ? ORIGIN_KERNEL_HIDDEN : 0);
	if (device->stream2.hidden)
		pr_warning("the kernel's addresses are hidden from us (%s)",
			   reason_for_hiding(device->stream2.hidden));
	if (session->sample)
		open_sampler(session);
	watch_anonymous_code(session);
	session->poll_fds = zalloc((1 + session->sampler.cpu_count) * sizeof(*session->poll_fds));
}

static void pass_on(struct session *session, const struct record *record)
{
	session->time = record->time;
	session->take_record(session->context, record);
}

static struct record origin_at(struct session *session, __u64 time)
{
	session->origin.wall_time = clock_now(CLOCK_REALTIME) -
				    (device_time(&session->device) - time);
	session->time = time;
	return (struct record){ .time = time, .type = RECORD_ORIGIN, .origin = &session->origin };
}

struct record session_turn_page(struct session *session)
{
	session->sampler.cgroup_names.files++;
	return origin_at(session, session->now);
}

static void pass_missed(struct session *session, enum sample_loss cause, __u64 *count)
{
	struct record record = {
		.time = session->time,
		.type = RECORD_SAMPLES_LOST,
		.cause = cause,
		.value = *count,
	};

	if (*count)
		pass_on(session, &record);
	*count = 0;
}

/* No event tells of the idle task, or of a virtual machine's code. */
static void describe(struct session *session, const struct record *sample)
{
	struct record idle = { .time = sample->time, .type = RECORD_RENAME, .name = "swapper" };
	struct record guest = {
		.time = sample->time,
		.type = RECORD_LOAD_KERNEL,
		.start = GUEST_ADDRESS,
		.end = GUEST_ADDRESS + 1,
		.name = "[guest]",
		.section = "(a virtual machine)",
	};

	if (!sample->pid && !session->described_idle) {
		session->described_idle = true;
		pass_on(session, &idle);
	}
	if (sample->start == GUEST_ADDRESS && sample->flags & RECORD_IN_KERNEL &&
	    !session->described_guest) {
		session->described_guest = true;
		pass_on(session, &guest);
	}
}

static void name_cgroup(struct session *session, const struct record *sample)
{
	struct record name = { .time = sample->time, .type = RECORD_CGROUP };

	name.value = sample->value;
	name.name = cgroup_name_to_tell(&session->sampler.cgroup_names, sample->value);
	if (name.name)
		pass_on(session, &name);
}

/* @sample is of the idle task, or of one outside our pid namespace. */
static bool wants_nobody(const struct session *session, const struct record *sample)
{
	const struct stream2 *kernel = &session->device.stream2;

	return session->idle || (session->sampler.idle && (sample->start < kernel->idle_start ||
							   sample->start >= kernel->idle_end));
}

static void pass_sample(struct session *session, const struct record *sample)
{
	if ((!sample->tid || !sample->pid) && !wants_nobody(session, sample))
		return;
	if (!session->everybody && !family_has_sample(&session->family, sample)) {
		recovery_note_stranger(&session->recovery, sample);
	} else if (sample->time < session->time) {
		session->sampler.overflowed++;
	} else {
		if (sample->value && sample->type == RECORD_SAMPLE)
			name_cgroup(session, sample);
		if (!sample->pid || sample->start == GUEST_ADDRESS)
			describe(session, sample);
		if (session->copies.spaces.count)
			text_copies_sample(&session->copies, sample);
		pass_on(session, sample);
	}
}

static void pass_samples(struct session *session, __u64 until)
{
	const struct record *sample;

	while ((sample = sampler_peek(&session->sampler)) && sample->time <= until) {
		pass_sample(session, sample);
		sampler_skip(&session->sampler);
	}
}

/* Version 1 tells of everybody, by their ids in the initial pid namespace. */
static bool adapt_version_1(struct session *session, struct record *event)
{
	char our_name[16] = "";

	if (!session->ready && event->type == RECORD_FORK && event->tid == (__u32)getpid()) {
		prctl(PR_GET_NAME, our_name);
		session->saw_ourselves |= !*our_name || !strcmp(our_name, or_empty(event->name));
	}
	if (!session->everybody && !family_needs(&session->family, event))
		return false;
	stream1_number_file(&session->device.files, session->device.last, event,
			    session->take_record, session->context);
	return true;
}

/* The stream has none for the kernel's own code. A module that has gone again stays without. */
static void add_build_id(struct record *load, struct identity *identity)
{
	const char *name = or_empty(load->name);

	*identity = (struct identity){};
	identity->build_id_size = build_id_running(*name == '[' ? NULL : name, identity->build_id,
						   sizeof(identity->build_id));
	if (identity->build_id_size)
		load->identity = identity;
}

/* While they watch nobody, most events are nothing to them. */
static void tell_watchers_of_load(struct session *session, const struct record *load)
{
	if (!session->jit.take_name)
		return;
	if (!load->file || session->jit.files.count)
		jit_watch_update(&session->jit, load);
	text_copies_update(&session->copies, load);
}

static void tell_watchers_of_file(struct session *session, const struct record *file)
{
	if (!session->jit.take_name)
		return;
	if (session->jit.files.count || is_sign_of_jit(file))
		jit_watch_update(&session->jit, file);
	text_copies_update(&session->copies, file);
}

static void follow_other_event(struct session *session, const struct record *event)
{
	if (event->type == RECORD_LOST) {
		session->described_idle = false;
		session->described_guest = false;
	}
	family_update(&session->family, event);
	recovery_update(&session->recovery, event);
	if (session->jit.runtimes.count)
		jit_watch_update(&session->jit, event);
	if (session->copies.spaces.count)
		text_copies_update(&session->copies, event);
}

/* The types that come in storms are first. */
static void pass_event(struct session *session, struct record *event)
{
	struct identity identity;

	if (event->type == RECORD_LOAD_USER) {
		tell_watchers_of_load(session, event);
	} else if (event->type == RECORD_UNLOAD_USER) {
		if (session->copies.spaces.count)
			text_copies_update(&session->copies, event);
	} else if (event->type == RECORD_FILE) {
		tell_watchers_of_file(session, event);
	} else {
		if (event->type == RECORD_SAMPLE) {
			pass_sample(session, event);
			return;
		}
		if (event->type == RECORD_LOAD_KERNEL && session->sample)
			add_build_id(event, &identity);
		follow_other_event(session, event);
	}
	if (session->device.version != 1 || adapt_version_1(session, event))
		pass_on(session, event);
}

static __u64 next_sample_time(const struct session *session)
{
	const struct record *sample = sampler_peek(&session->sampler);

	return sample ? sample->time : ~0ULL;
}

/* Each source is in order and complete up to the device's time, so merging needs no queue. */
static void merge(struct session *session)
{
	__u64 until, sample_due;
	struct record event;

	session->now = device_time(&session->device);
	if (session->deadline && session->now > session->deadline)
		session->now = session->deadline;
	sampler_sync(&session->sampler);
	text_copies_next_batch(&session->copies, session->now);

	until = session->now;
	sample_due = next_sample_time(session);
	while (device_take(&session->device, until, &event)) {
		if (sample_due <= event.time) {
			pass_samples(session, event.time);
			sample_due = next_sample_time(session);
		}
		pass_event(session, &event);
	}
	pass_samples(session, session->now);
}

/* A command's images are all still to come, and version 1 may have no room for the others. */
static __u32 needless_in_replay(const struct session *session)
{
	bool needless = session->device.version == 1 && !session->ready && session->command &&
			!session->everybody;

	return needless ? PROFEV_MASK(PROFEV_LOAD_USER) : 0;
}

static bool catch_up(struct session *session, bool last)
{
	struct recovery *recovery = &session->recovery;
	__u64 doubtful;

	merge(session);

	/* The clock stood at the loss until we read it, and this may be the last batch. */
	if (recovery->overflowed)
		merge(session);

	jit_watch_look(&session->jit, last);
	sampler_follow_cpus(&session->sampler, last);
	doubtful = recovery_settle_doubts(recovery, &session->family, last);
	pass_missed(session, SAMPLES_OVERFLOWED, &session->sampler.overflowed);
	pass_missed(session, SAMPLES_NEW_CPU, &session->sampler.on_new_cpus);
	pass_missed(session, SAMPLES_DOUBTFUL, &doubtful);
	if (!last)
		recovery_act(recovery, &session->device, session->now, needless_in_replay(session));
	return session->caught_up(session->context, session->now);
}

/* As poll(), with an eye on the runtimes that are naming code. */
static int poll_and_glance(struct session *session, int timeout)
{
	nfds_t count = 1 + session->sampler.cpu_count;
	__u64 end = session->jit.busy ? clock_now(CLOCK_MONOTONIC) + timeout * NSEC_PER_MSEC : 0;

	while (session->jit.busy) {
		int ready = poll(session->poll_fds, count, GLANCE_MS);

		jit_watch_glance(&session->jit);
		if (ready || clock_now(CLOCK_MONOTONIC) >= end)
			return ready;
	}
	return end ? 0 : poll(session->poll_fds, count, timeout);
}

static void wait_for_batch(struct session *session)
{
	struct device *device = &session->device;
	struct pollfd *fds = session->poll_fds;
	bool replaying = session->recovery.replaying;
	__u64 timeout = session->prompt || !session->ready ? PROMPT_MS : IDLE_MS;

	if (replaying && device_holds_more(device))
		return;
	if (text_copies_in_use(&session->copies))
		timeout = COPIES_MS;
	if (session->deadline && session->deadline - session->now < timeout * NSEC_PER_MSEC)
		timeout = (session->deadline - session->now) / NSEC_PER_MSEC + 1;

	if (session->wake_at && session->wake_at < session->now + timeout * NSEC_PER_MSEC)
		timeout = session->wake_at > session->now ?
			  (session->wake_at - session->now) / NSEC_PER_MSEC + 1 : 0;

	fds[0] = (struct pollfd){ .fd = device->fd, .events = POLLIN | POLLPRI };
	sampler_poll_fds(&session->sampler, fds + 1);

	/* Where a single record wakes us, a nap lets a batch gather behind it. */
	if (poll_and_glance(session, timeout) > 0 && !replaying) {
		if (session->prompt || device->version == 1)
			usleep(BATCH_MS * 1000);
		else if (fds[0].revents == POLLPRI)
			usleep(GLANCE_MS * 1000);
	}
	device->unmount_may_wait = fds[0].revents & POLLPRI;
}

/* Whether the replay has told all, or all that it is going to for now. */
static bool has_map(const struct session *session)
{
	const struct recovery *recovery = &session->recovery;

	if (recovery->replaying ||
	    (recovery->needs_replay && !(recovery->at_limit && recovery->has_retried)))
		return false;
	return !recovery->stalled_at || session->now > recovery->stalled_at + STALL_GRACE;
}

static bool can_begin(const struct session *session)
{
	const struct family *family = &session->family;

	if (session->device.version == 1 && session->recovery.needs_replay)
		complain("this kernel has only stream version 1, and its replay overflows %uK",
			 session->device.buffer_size >> 10);
	else if (session->device.version == 1 && session->wants_map && !session->saw_ourselves)
		complain("this kernel has only stream version 1, which fails in a pid namespace");
	else if (session->pid && !family->root_seen)
		complain("process %d has exited", session->pid);
	else
		return true;
	return false;
}

/* Takes the opening replay. Returns false if there is no point in going on. */
static bool get_ready(struct session *session)
{
	pid_t pid = session->pid;

	for (;;) {
		if (!catch_up(session, false) || signal_received())
			return false;
		if (pid && session->family.root != (__u32)pid) {
			complain("%d is a thread; following all of its process, %u", pid,
				 session->family.root);
			pid = session->family.root;
			session->recovery.needs_replay |= !session->family.told_alone;
		}
		if (has_map(session))
			return true;
		wait_for_batch(session);
	}
}

static bool begin(struct session *session)
{
	session->ready = true;
	if (session->recovery.stalled_at)
		pr_warning("a process's memory is locked by a long wait; going on without its code, which is added when the wait ends");
	if (session->sampler.cpu_count)
		sampler_start(&session->sampler);
	else if (session->sample)
		device_start_samples(&session->device);
	if (session->device.version != 1 && device_has_samples(&session->device))
		recovery_stay_ahead();
	if (session->duration)
		session->deadline = device_time(&session->device) + session->duration;
	if (!session->command)
		return true;

	if (!child_start(&session->child, session->command, session->spare_stdout))
		return false;
	if (!session->cgroup)
		family_start(&session->family, session->child.pid);
	return true;
}

static bool time_is_up(const struct session *session)
{
	return session->deadline && session->now >= session->deadline;
}

/* One that is made at the same path is another, and would go unseen. */
static bool cgroup_has_gone(struct session *session)
{
	if (session->cgroup && !session->cgroup_gone && cgroup_is_removed(session->cgroup_fd)) {
		complain("the cgroup %s has been removed", session->cgroup);
		session->cgroup_gone = true;
	}
	return session->cgroup_gone;
}

static bool is_over(struct session *session)
{
	return signal_received() || child_has_ended(&session->child) || time_is_up(session) ||
	       (session->pid && session->family.root_ended) || cgroup_has_gone(session);
}

bool session_run(struct session *session)
{
	struct record origin = origin_at(session, session->device.origin_time);
	bool last;

	pass_on(session, &origin);
	if (!get_ready(session)) {
		if (!session->command || !signal_received())
			return true;
		complain("interrupted before %s was started", session->command[0]);
		session->status = EXIT_SIGNAL + signal_received();
		return false;
	}
	if (!can_begin(session)) {
		session->status = EXIT_FAILURE;
		return false;
	}
	if (!begin(session))
		return false;

	do {
		if (!is_over(session))
			wait_for_batch(session);
		last = is_over(session);
		session->is_last_batch = last;
	} while (catch_up(session, last) && !last);
	return true;
}

int session_close(struct session *session)
{
	struct child *child = &session->child;
	bool cut_short = time_is_up(session) && !signal_received() && !child_has_ended(child);

	device_close(&session->device);
	sampler_close(&session->sampler);
	jit_watch_free(&session->jit);
	text_copies_free(&session->copies);
	family_free(&session->family);
	table_clear(&session->recovery.doubts, free);
	free(session->poll_fds);

	/* Our output is complete, so a signal may simply end the wait for the command. */
	if (child->pid && !signal_received())
		signals_release();
	child_finish(child, cut_short ? SIGTERM : signal_to_forward());
	if (cut_short && child->status == EXIT_SIGNAL + SIGTERM)
		return EXIT_SUCCESS;
	return session->status ? session->status : child->status;
}
