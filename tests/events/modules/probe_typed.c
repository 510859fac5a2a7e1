// SPDX-License-Identifier: GPL-2.0
/* The probe's typed listeners, which log all that they hear. */
#include <linux/kernel.h>
#include <linux/pid_namespace.h>
#include <linux/sched.h>

#include "probe.h"

#ifdef HAVE_PROFILE_LISTENERS
static struct profile_listener listeners[PROBE_TYPED_SLOTS];

static void log_event(const struct profile_event *info, void *private)
{
	struct profile_listener *listener = private;
	struct probe_event event = { .slot = PROBE_TYPED + (listener - listeners) };

	probe_log_add(&event, probe_describe(&event, info));
}

static void ignore_event(const struct profile_event *info, void *private)
{
}

static int start_listening(struct profile_listener *listener, unsigned long types, bool quiet)
{
	int err;

	if (!listener->notify) {
		listener->notify = quiet ? ignore_event : log_event;
		listener->private = listener;
		listener->types = types;
	}
	err = profile_listen(listener);
	if (err == -EINVAL)
		listener->notify = NULL;
	return err;
}

static int stop_listening(struct profile_listener *listener)
{
	int err = profile_unlisten(listener);

	listener->notify = NULL;
	return err;
}

#ifdef HAVE_PROFILE_REPLAY
static int replay_step(struct profile_listener *listener, unsigned int budget)
{
	int ret = profile_replay_step(listener, budget);

	if (ret == PROFILE_REPLAY_MORE)
		return -EAGAIN;
	return ret == PROFILE_REPLAY_BUSY ? -EBUSY : ret;
}
#endif

int probe_typed_command(const struct probe_command *command)
{
	struct profile_listener *listener;

	if (command->slot - PROBE_TYPED >= PROBE_TYPED_SLOTS)
		return -ERANGE;
	listener = &listeners[command->slot - PROBE_TYPED];

	switch (command->op) {
	case PROBE_LISTEN:
		return start_listening(listener, command->type, command->options & PROBE_QUIET);
	case PROBE_LISTEN_FOR:
		return profile_listen_for(listener, command->type);
	case PROBE_UNLISTEN:
		return stop_listening(listener);
#ifdef HAVE_PROFILE_REPLAY
	case PROBE_FOLLOW:
		return profile_follow(listener, NULL, current);
	case PROBE_FOLLOW_NAMESPACE:
		return profile_follow(listener, task_active_pid_ns(current), NULL);
	case PROBE_REPLAY_BEGIN:
		return profile_replay_begin(listener);
	case PROBE_REPLAY_STEP:
		return replay_step(listener, command->type);
#endif
	}
	return -ENOTTY;
}

void probe_typed_reset(void)
{
	unsigned int i;

	for (i = 0; i < PROBE_TYPED_SLOTS; i++)
		stop_listening(&listeners[i]);
}
#else
int probe_typed_command(const struct probe_command *command)
{
	return -EOPNOTSUPP;
}

void probe_typed_reset(void)
{
}
#endif /* HAVE_PROFILE_LISTENERS */
