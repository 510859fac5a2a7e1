// SPDX-License-Identifier: GPL-2.0
/* Turns a callback's arguments into a log entry, and checks what it can. */
#include <linux/fs.h>
#include <linux/kdev_t.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/string.h>

#include "probe.h"

static void describe_file(struct probe_event *event, struct file *file)
{
	struct inode *inode;

	if (!file)
		return;
	inode = file_inode(file);
	event->flags |= EVENT_FILE | (inode->i_nlink ? 0 : EVENT_DELETED);
	event->inode = inode->i_ino;
	event->dev_major = MAJOR(inode->i_sb->s_dev);
	event->dev_minor = MINOR(inode->i_sb->s_dev);
}

static void describe_vma(struct probe_event *event, const struct profile_event *info)
{
	bool left_out = info->type == UNLOAD_USER_IMAGE && info->cause == PROFILE_CAUSE_FORK;
	struct vm_area_struct *vma = info->vma;
	struct mm_struct *mm = vma->vm_mm;

	event->nr_vmas = mm->map_count;
	event->vma_start = vma->vm_start;
	event->vma_end = vma->vm_end;
	if (vma->vm_flags & VM_GROWSDOWN)
		event->flags |= EVENT_GROWS_DOWN;

	if (!rwsem_is_locked(&mm->mmap_lock))
		event->flags |= FAULT_UNLOCKED;
	if (event->start < vma->vm_start || event->end > vma->vm_end ||
	    event->start >= event->end)
		event->flags |= FAULT_WRONG_VMA;
	if (event->type == LOAD_USER_IMAGE && !(vma->vm_flags & VM_EXEC))
		event->flags |= FAULT_WRONG_VMA;
	if (event->cause != PROFILE_CAUSE_REPLAY && info->task->mm != mm)
		event->flags |= FAULT_WRONG_VMA;
	/* What a child lacks is described by its parent's VMA. */
	if (info->file != vma->vm_file || (left_out ? info->mm == mm : info->mm != mm))
		event->flags |= FAULT_WRONG_VMA;
}

static void describe_module(struct probe_event *event, const struct profile_event *info)
{
	event->space = (unsigned long)info->module;
	event->val = info->index;
	if (info->module)
		strscpy(event->name, info->module->name, sizeof(event->name));
	if (info->section)
		strscpy(event->section, info->section, sizeof(event->section));
	if (info->init)
		event->flags |= EVENT_INIT;
}

#ifdef HAVE_PROFILE_LISTENERS
static bool is_text(const struct profile_event *info)
{
	return info->type == LOAD_KERNEL_TEXT || info->type == UNLOAD_KERNEL_TEXT;
}

static bool may_sleep(const struct profile_event *info)
{
	return !(PROFILE_BIT(info->type) & PROFILE_ATOMIC_TYPES);
}

/* The members that come with the more-events part. */
static void describe_more(struct probe_event *event, const struct profile_event *info)
{
	if ((info->type != DO_EXECVE && (info->old_pid || info->old_tid)) ||
	    (info->type != COPY_MMAP && info->parent_mm) ||
	    (info->type != RENAME_TASK && !is_text(info) && info->name))
		event->flags |= FAULT_UNUSED_MEMBER;

	if (info->name)
		strscpy(event->name, info->name, sizeof(event->name));
	if (info->type == DO_EXECVE)
		event->from_tid = info->old_pid;
	if (info->type == COPY_MMAP) {
		event->val = (unsigned long)info->parent_mm;
		if (!rwsem_is_locked(&info->parent_mm->mmap_lock))
			event->flags |= FAULT_UNLOCKED;
	}
}
#else
static bool is_text(const struct profile_event *info) { return false; }
static bool may_sleep(const struct profile_event *info) { return true; }
static void describe_more(struct probe_event *event, const struct profile_event *info) { }
#endif

static bool unused_member_set(const struct profile_event *info)
{
	bool kernel = info->type == LOAD_KERNEL_IMAGE || info->type == UNLOAD_KERNEL_IMAGE;
	bool user = info->type == LOAD_USER_IMAGE || info->type == UNLOAD_USER_IMAGE;

	return (info->type != DO_FORK && (info->parent || info->clone_flags)) ||
	       (info->type != DO_EXECVE && !user && info->file) ||
	       (!kernel && (info->section || info->init || info->module || info->index)) ||
	       (!user && (info->offset || info->vma)) ||
	       (!kernel && !user && !is_text(info) && (info->start || info->end));
}

/* Fills the zeroed @event, and returns the task that it is about, if any. */
struct task_struct *probe_describe(struct probe_event *event, const struct profile_event *info)
{
	event->type = info->type;
	event->cause = info->cause;
	event->space = (unsigned long)info->mm;
	event->start = info->start;
	event->end = info->end;
	event->offset = info->offset;
	event->clone_flags = info->clone_flags;
	describe_file(event, info->file);
	describe_more(event, info);
	if (!info->mm)
		event->flags |= EVENT_NO_SPACE;
	if (may_sleep(info) && (preempt_count() || irqs_disabled()))
		event->flags |= FAULT_ATOMIC;
	if (unused_member_set(info))
		event->flags |= FAULT_UNUSED_MEMBER;

	switch ((int)info->type) {
	case DO_FORK:
		event->from_tid = info->parent ? info->parent->pid : -1;
		break;
	case DO_EXECVE:
		event->nr_vmas = current->mm->map_count;
		break;
	case EXIT_MMAP:
	case EXEC_UNMAP:
		event->nr_vmas = info->mm->map_count;
		break;
	case LOAD_USER_IMAGE:
	case UNLOAD_USER_IMAGE:
		describe_vma(event, info);
		break;
	case LOAD_KERNEL_IMAGE:
	case UNLOAD_KERNEL_IMAGE:
		describe_module(event, info);
		return NULL;
	default:
		break;
	}
	return info->task;
}

static bool arguments_match(const struct profile_event *info, unsigned long val, void *data)
{
	switch ((int)info->type) {
	case EXIT_MMAP:
	case EXEC_UNMAP:
		return !val && data == info->mm;
	case LOAD_USER_IMAGE:
	case UNLOAD_USER_IMAGE:
		return val == (unsigned long)info->task && data == info->vma;
	case LOAD_KERNEL_IMAGE:
	case UNLOAD_KERNEL_IMAGE:
		return val == info->index && data == info->module;
	default:
		return !val && data == info->task;
	}
}

/* The same for the callback of a notifier block. */
struct task_struct *probe_describe_call(struct probe_event *event, enum profile_type type,
					unsigned long val, void *data)
{
	const struct profile_event *info = profile_event_info();

	if (!info || info->type != type) {
		event->type = type;
		event->flags |= FAULT_INFO;
		return NULL;
	}
	if (!arguments_match(info, val, data))
		event->flags |= FAULT_ARGUMENTS;
	return probe_describe(event, info);
}
