/* SPDX-License-Identifier: GPL-2.0 */
/* All that a file of test cases needs. A test starts with the main listener on every event. */
#ifndef SUITE_H
#define SUITE_H

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "../runner/runner.h"
#include "lib/check.h"
#include "lib/elf_files.h"
#include "lib/expect.h"
#include "lib/part.h"
#include "lib/system.h"

/* Run with this argument, the program only parks. */
#define PARK_OPTION "--park"

/* The thread makes the note "thread", and idles. */
void start_thread(void);

/* Maps code at the arena's first page, starts a thread and ends the calling one. */
void leave_a_thread_behind(void);

/* Unloads SUBJECT_MODULE once it is continued. */
void park_and_unload(void);

/* Long enough for a task that wrongly does not wait to get ahead. */
void give_it_time(void);

/* Raises each type of event at least once, using the arena's first page. */
void raise_every_event(void);

/*
 * Spawns @action, which must start by parking, and returns once it waits for
 * open_gate() in SPARE_SLOT's callback for @type. Watching starts afresh.
 */
pid_t hold_callback(enum event_type type, void (*action)(void));

/* Leaves TYPED_LISTENER as the only one, and watches all that it hears. */
void listen_typed(unsigned int types);

/* Makes the current folder one whose path is longer than @path_length. */
void enter_deep_folder(int path_length);

/*
 * Repeats @attempt with its first allocation failing, then its second, and so
 * on until none is left. Returns how many attempts gave a negative result.
 */
unsigned int fail_each_allocation(int (*attempt)(void), void (*verify)(int result));

#endif /* SUITE_H */
