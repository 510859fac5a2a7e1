// SPDX-License-Identifier: GPL-2.0
/*
 * What the tests of profev's live commands have it watch.
 *
 * actor spin UNITS		works, in inner() called by outer()
 * actor names			a child and a thread name themselves, and spin
 * actor threads COUNT		makes so many threads, which exit at once
 * actor crowd PROCESSES MAPPINGS PATH_LENGTH
 *				leaves sleepers with so much code each, and makes the file "ready"
 * actor born-in-loss UNITS	has a child spin while profev, its parent, loses records
 * actor filter UNITS		runs a BPF program that is called busy_filter
 * actor jit UNITS		runs generated code, which its perf map calls jitted_loop
 * actor virtual-machine UNITS	works in a guest of KVM's
 * actor chroot DIR COMMAND...
 * actor old-kernel COMMAND...	makes the recorder seem to have only version 1
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <linux/bpf.h>
#include <linux/filter.h>
#include <linux/kvm.h>
#include <linux/profev.h>
#include <linux/seccomp.h>

#include "../../demo/work.h"

#define kept_apart	__attribute__((__noipa__))

/*
 * Work is counted, not timed: a guest's clock runs on while its host runs
 * something else, and brings no samples. A unit takes QEMU about a millisecond.
 */
static kept_apart void inner(void)
{
	volatile char frame[256];	/* too large for the red zone, so it gets a frame */

	for (int i = 0; i < 200000; i++)
		frame[i % sizeof(frame)] = i;
}

static kept_apart void outer(long units)
{
	while (units--)
		inner();
}

static void *take_name(void *name)
{
	if (name) {
		or_die(prctl(PR_SET_NAME, name));
		outer(200);
	}
	return NULL;
}

static void run_thread(const char *name)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, take_name, (void *)name) || pthread_join(thread, NULL))
		errx(EXIT_FAILURE, "cannot run a thread");
}

static void run_child(const char *name, long units)
{
	pid_t child = or_die(fork());

	if (!child) {
		if (units)
			outer(units);
		take_name((void *)name);
		_exit(EXIT_SUCCESS);
	}
	wait_for(child);
}

static void crowd(long processes, long mappings, size_t path_length)
{
	char path[4000] = "crowd";
	int fd;

	while (mkdir(path, 0700), strlen(path) + 100 < path_length)
		memset(strchr(strcat(path, "/"), '\0'), 'x', 99);
	write_library(strcat(path, "/library"), 0, 1);
	fd = or_die(open(path, O_RDONLY));
	while (mappings--)
		or_die(mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0));

	while (--processes && or_die(fork()))
		;
	if (!processes)
		or_die(creat("ready", 0600));
	pause();
}

static void born_in_loss(long units)
{
	or_die(kill(getppid(), SIGSTOP));
	for (int i = 0; i < 1000; i++)
		or_die(munmap(mmap(NULL, PAGE, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
			      PAGE));
	run_child(NULL, units);
	or_die(kill(getppid(), SIGCONT));
	usleep(500000);
}

static void run_filter(long units)
{
	static struct bpf_insn code[4000];
	static char packet[64];
	const size_t last = sizeof(code) / sizeof(*code) - 1;
	union bpf_attr load = {
		.prog_type = BPF_PROG_TYPE_SOCKET_FILTER,
		.insn_cnt = last + 1,
		.insns = (uintptr_t)code,
		.license = (uintptr_t)"GPL",
		.prog_name = "busy_filter",
	};
	union bpf_attr run = {};

	for (size_t i = 0; i < last; i++)
		code[i] = (struct bpf_insn){
			.code = BPF_ALU64 | BPF_K | (i ? BPF_MUL : BPF_MOV),
			.imm = 3,
		};
	code[last].code = BPF_JMP | BPF_EXIT;
	run.test.prog_fd = or_die(syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof(load)));
	run.test.data_in = (uintptr_t)packet;
	run.test.data_size_in = sizeof(packet);
	run.test.repeat = 2000;
	while (units--)
		or_die(syscall(SYS_bpf, BPF_PROG_TEST_RUN, &run, sizeof(run)));
}

static void run_jit(long units)
{
	char *code = generate_code(NULL, 0, 200000), path[32];

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	dprintf(or_die(creat(path, 0644)), "%lx %x jitted_loop\n", (unsigned long)code, LOOP_SIZE);
	while (units--)
		run_code(code);
}

static void run_virtual_machine(long units)
{
#ifdef __x86_64__
	/* In real mode: count a register down from 65,536, halt, and start over. */
	static const unsigned char code[] = { 0xe2, 0xfe, 0xf4, 0xeb, 0xfb };
	int machine = or_die(ioctl(or_die(open("/dev/kvm", O_RDWR)), KVM_CREATE_VM, 0));
	char *memory = or_die(mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
				   -1, 0));
	struct kvm_userspace_memory_region region = {
		.guest_phys_addr = 0xfffff000,
		.memory_size = PAGE,
		.userspace_addr = (uintptr_t)memory,
	};
	int cpu = or_die(ioctl(machine, KVM_CREATE_VCPU, 0));

	/* A CPU starts 16 bytes below 4 GiB. */
	memcpy(memory + PAGE - 16, code, sizeof(code));
	or_die(ioctl(machine, KVM_SET_USER_MEMORY_REGION, &region));
	for (units *= 4; units--;)
		or_die(ioctl(cpu, KVM_RUN, 0));
#else
	errx(EXIT_FAILURE, "%ld units are for x86-64", units);
#endif
}

static void hide_version_2(void)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ioctl, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, PROFEV_IOC_START, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOTTY),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = { sizeof(code) / sizeof(*code), code };

	or_die(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter));
}

int main(int argc, char **argv)
{
	const char *part = argc > 1 ? argv[1] : "";
	long number = argc > 2 ? strtol(argv[2], NULL, 10) : 0;

	if (!strcmp(part, "spin")) {
		outer(number);
	} else if (!strcmp(part, "names")) {
		run_child("renderer", 0);
		run_thread("worker");
	} else if (!strcmp(part, "threads")) {
		while (number--)
			run_thread(NULL);
	} else if (!strcmp(part, "crowd") && argc == 5) {
		crowd(number, strtol(argv[3], NULL, 10), strtol(argv[4], NULL, 10));
	} else if (!strcmp(part, "born-in-loss")) {
		born_in_loss(number);
	} else if (!strcmp(part, "filter")) {
		run_filter(number);
	} else if (!strcmp(part, "jit")) {
		run_jit(number);
	} else if (!strcmp(part, "virtual-machine")) {
		run_virtual_machine(number);
	} else if (!strcmp(part, "chroot") && argc > 3) {
		or_die(chroot(argv[2]));
		or_die(execv(argv[3], argv + 3));
	} else if (!strcmp(part, "old-kernel") && argc > 2) {
		hide_version_2();
		or_die(execvp(argv[2], argv + 2));
	} else {
		errx(EXIT_FAILURE, "no such part; see actor.c");
	}
	return EXIT_SUCCESS;
}
