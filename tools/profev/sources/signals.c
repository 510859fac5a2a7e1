// SPDX-License-Identifier: GPL-2.0
/* Being asked to stop. */
#include <signal.h>
#include <stdatomic.h>

#include "../lib/util.h"
#include "signals.h"
#include "system.h"

/* timeout(1) signals twice at once, and wants no more than the first time. */
#define PATIENCE	(2 * NSEC_PER_SEC)

static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP };
static atomic_int received, to_forward, rotation_wanted;

static void request_stop(int number, siginfo_t *info, void *context)
{
	static __u64 first_time;
	__u64 now = clock_now(CLOCK_MONOTONIC);

	(void)context;
	if (!received) {
		first_time = now;
	} else if (now - first_time > PATIENCE) {
		/* We are stuck, on a full pipe perhaps. */
		signal(number, SIG_DFL);
		raise(number);
	}
	received = number;

	/* The terminal sends its signals to the command too. */
	if (info->si_code != SI_KERNEL)
		to_forward = number;
}

static void interrupt_only(int number)
{
	(void)number;
}

void signals_catch(void)
{
	struct sigaction stop = {
		.sa_sigaction = request_stop,
		.sa_flags = SA_SIGINFO | SA_RESTART,
	};
	struct sigaction wake = { .sa_handler = interrupt_only, .sa_flags = SA_RESTART };
	struct sigaction old;

	sigfillset(&stop.sa_mask);
	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++) {
		sigaction(stop_signals[i], &stop, &old);
		if (stop_signals[i] == SIGHUP && old.sa_handler == SIG_IGN)	/* nohup */
			sigaction(SIGHUP, &old, NULL);
	}
	sigaction(SIGCHLD, &wake, NULL);

	/* Caught, not ignored, so that the command does not inherit the setting. */
	sigaction(SIGXFSZ, &wake, NULL);
}

static void request_rotation(int number)
{
	rotation_wanted = number;
}

void signals_catch_rotation(void)
{
	struct sigaction rotate = { .sa_handler = request_rotation, .sa_flags = SA_RESTART };

	sigaction(SIGUSR2, &rotate, NULL);
}

bool signal_take_rotation(void)
{
	return atomic_exchange(&rotation_wanted, 0);
}

void signals_release(void)
{
	signal(SIGINT, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
}

int signal_received(void)
{
	return received;
}

int signal_to_forward(void)
{
	return to_forward;
}
