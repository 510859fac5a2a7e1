/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_SIGNALS_H
#define PROFEV_SIGNALS_H

#include <stdbool.h>

/* From now on SIGINT, SIGTERM and SIGHUP only ask us to stop, and SIGCHLD ends a wait. */
void signals_catch(void);

/* From now on SIGUSR2 asks for the next file. Taking that wish clears it. */
void signals_catch_rotation(void);
bool signal_take_rotation(void);

/* Lets the first two end us again. */
void signals_release(void);

/* These return a signal that asked us to stop, or 0. The command has not had the second. */
int signal_received(void);
int signal_to_forward(void);

#endif
