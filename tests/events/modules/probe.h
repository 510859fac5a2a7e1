/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROBE_H
#define PROBE_H

#include <linux/profile.h>

#include "protocol.h"

/* The events part of the series has neither these names nor their events. */
#ifndef HAVE_PROFILE_LISTENERS
#define UNLOAD_KERNEL_IMAGE	7
#define UNLOAD_USER_IMAGE	8
#define PROFILE_CAUSE_FORK	8
#define PROFILE_CAUSE_REPLAY	13
#define NR_PROFILE_TYPES	NR_PROFILE_EVENTS
#endif

#ifndef HAVE_PROFILE_REPLAY
static inline int profile_event_replay(enum profile_type type, struct notifier_block *block)
{
	return -EOPNOTSUPP;
}
#endif

struct file;
struct task_struct;

/* For the other test modules. */
void probe_note(const char *name, u64 value);
void probe_wait_at_gate(void);

/* probe_describe.c */
struct task_struct *probe_describe(struct probe_event *event, const struct profile_event *info);
struct task_struct *probe_describe_call(struct probe_event *event, enum profile_type type,
					unsigned long val, void *data);

/* probe_typed.c */
int probe_typed_command(const struct probe_command *command);
void probe_typed_reset(void);

/* probe_log.c */
int probe_log_init(void);
void probe_log_free(void);
void probe_log_add(struct probe_event *event, struct task_struct *task);
ssize_t probe_log_read(struct file *file, char __user *buf, size_t size, loff_t *pos);

#endif /* PROBE_H */
