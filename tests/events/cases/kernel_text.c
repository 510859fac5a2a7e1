// SPDX-License-Identifier: GPL-2.0
/* Kernel text outside modules, held against /proc/kallsyms. */
#include <linux/bpf.h>
#include <linux/filter.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "../suite.h"

#define TRACEFS		"/sys/kernel/tracing/"
#define KERNEL_TEXT	(ON(LOAD_KERNEL_TEXT) | ON(UNLOAD_KERNEL_TEXT))
#define UNNAMED_BPF	"bpf_jit"
#define PROGRAM_NAME	"watched"
#define PROGRAMS	8
#define CHURN_STEPS	60

static void listen_for_text(void)
{
	listen_typed(KERNEL_TEXT);
	/* Text is often freed by a kernel worker. */
	watch_whole_system(KERNEL_TEXT);
}

static bool use_jit(void)
{
	const char *path = "/proc/sys/net/core/bpf_jit_enable";

	return !access(path, F_OK) && write_text(path, "1");
}

static int load_program(void)
{
	static const struct bpf_insn code[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_0 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	union bpf_attr attr = {
		.prog_type = BPF_PROG_TYPE_SOCKET_FILTER,
		.insn_cnt = ARRAY_SIZE(code),
		.insns = (unsigned long)code,
		.license = (unsigned long)"GPL",
		.prog_name = PROGRAM_NAME,
	};

	return use_jit() ? syscall(SYS_bpf, BPF_PROG_LOAD, &attr, sizeof(attr)) : -1;
}

static const struct probe_event *wait_for_text(enum event_type type, const char *name)
{
	long deadline = seconds() + PATIENCE_SECONDS;
	const struct probe_event *event;

	for (;;) {
		while ((event = peek())) {
			expect(event->type);
			if (event->type == type && strstr(event->name, name))
				return event;
		}
		if (seconds() > deadline)
			fail("no %s for %s", type_name(type), name);
		nap();
	}
}

/* A piece's address stands for its inode, so that neighbours stay apart. */
static void known_text(struct ranges *text)
{
	const struct probe_event *event = NULL;

	ranges_clear(text);
	while ((event = event_after(event))) {
		struct range piece = { event->start, event->end, .inode = event->start };

		if (event->type == LOAD_KERNEL_TEXT && strcmp(event->name, UNNAMED_BPF))
			ranges_add(text, piece);
		else if (ON(event->type) & KERNEL_TEXT)
			ranges_remove(text, event->start, event->end);
	}
}

/* Returns how many pieces there are, or -1 if the listener has others. */
static int compare_with_kallsyms(void)
{
	FILE *symbols = fopen("/proc/kallsyms", "r");
	struct ranges known = {};
	size_t listed = 0, found = 0;
	char line[600];

	check(symbols);
	known_text(&known);
	while (fgets(line, sizeof(line), symbols)) {
		const struct range *piece;
		__u64 address;

		if (!strstr(line, "\t[bpf]") && !strstr(line, "\t[__builtin__"))
			continue;
		address = strtoull(line, NULL, 16);
		piece = ranges_find(&known, address);
		listed++;
		found += piece && piece->inode == address;
	}
	fclose(symbols);
	found = found == listed && known.count == listed;
	ranges_clear(&known);
	return found ? (int)listed : -1;
}

static void check_against_kallsyms(void)
{
	long deadline = seconds() + PATIENCE_SECONDS / 2;
	int pieces;

	write_text("/proc/sys/net/core/bpf_jit_kallsyms", "1");
	while ((pieces = compare_with_kallsyms()) < 0)
		if (seconds() > deadline)
			fail("the listener's kernel text differs from /proc/kallsyms");
	check(pieces > 0);
}

static void replay_afresh(void)
{
	watch_whole_system(KERNEL_TEXT);
	typed_call(PROBE_REPLAY_BEGIN, 0);
	typed_replay(1);
}

TEST(kernel_text_of_a_bpf_program_comes_and_goes_with_its_name)
{
	const struct probe_event *load, *unload;
	int program;

	listen_for_text();
	program = load_program();
	if (program < 0)
		skip("no BPF JIT");
	load = wait_for_text(LOAD_KERNEL_TEXT, "_watch");
	check_eq(load->cause, CAUSE_BPF);
	close(program);
	unload = wait_for_text(UNLOAD_KERNEL_TEXT, "_watch");
	check_eq(unload->start, load->start);
	check_eq(unload->end, load->end);
}

TEST(kernel_text_of_a_classic_filter_is_known_though_it_has_no_symbol)
{
	struct sock_filter code = BPF_STMT(BPF_RET | BPF_K, 0);
	struct sock_fprog filter = { .len = 1, .filter = &code };
	int fd = socket(AF_UNIX, SOCK_DGRAM, 0);
	const struct probe_event *event;
	__u64 start;

	if (fd < 0 || !use_jit())
		skip("no BPF JIT");
	listen_for_text();
	must(setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof(filter)));
	start = wait_for_text(LOAD_KERNEL_TEXT, UNNAMED_BPF)->start;

	replay_afresh();
	do
		event = wait_for_text(LOAD_KERNEL_TEXT, UNNAMED_BPF);
	while (start < event->start || start >= event->end);

	close(fd);
	while (wait_for_text(UNLOAD_KERNEL_TEXT, UNNAMED_BPF)->start != start)
		continue;
}

/*
 * Probes share pages, of two kinds on x86 and of one on arm64. The last of a kind
 * is never freed, so it takes one page more than there are kinds.
 */
TEST(kernel_text_of_kprobes_is_announced_replayed_and_retired)
{
	const unsigned int kinds = kernel_is_arm64() ? 1 : 2;
	const int step = kernel_is_arm64() ? 4 : 1;
	const struct probe_event *event = NULL;
	unsigned int loads = 0, unloads = 0;
	char probe[64];

	if (access(TRACEFS "kprobe_events", W_OK))
		skip("no kprobe events");
	listen_for_text();
	for (int fd = must(open(TRACEFS "kprobe_events", O_WRONLY | O_APPEND)), i = 0;
	     loads <= kinds; i++) {
		check(i < 2000);
		snprintf(probe, sizeof(probe), "p:profile_events/p%d __profile_do_fork+%d\n", i,
			 i * step);
		/* On x86, most offsets are inside an instruction, and refused. */
		if (write(fd, probe, strlen(probe)) < 0)
			continue;
		while ((event = peek())) {
			if (expect(event->type)->cause != CAUSE_KPROBE)
				continue;
			loads += event->type == LOAD_KERNEL_TEXT;
			unloads += event->type == UNLOAD_KERNEL_TEXT;
		}
	}

	replay_afresh();
	check_against_kallsyms();
	close(must(open(TRACEFS "kprobe_events", O_WRONLY | O_TRUNC)));
	if (!unloads)
		check_eq(wait_for_text(UNLOAD_KERNEL_TEXT, "kprobe_")->cause, CAUSE_KPROBE);
	check_against_kallsyms();
}

TEST(kernel_text_of_an_ftrace_trampoline_is_announced_replayed_and_retired)
{
	const struct probe_event *load;

	if (access(TRACEFS "set_ftrace_filter", W_OK))
		skip("no function tracer");
	if (kernel_is_arm64())
		skip("ftrace makes no trampolines on arm64");
	listen_for_text();
	must(mkdir(TRACEFS "instances/profile_events", 0700));
	check(write_text(TRACEFS "instances/profile_events/set_ftrace_filter",
			 "__profile_do_fork"));
	check(write_text(TRACEFS "instances/profile_events/current_tracer", "function"));
	load = wait_for_text(LOAD_KERNEL_TEXT, "ftrace_trampoline");
	check_eq(load->cause, CAUSE_FTRACE);

	replay_afresh();
	check_against_kallsyms();
	must(rmdir(TRACEFS "instances/profile_events"));
	check_eq(wait_for_text(UNLOAD_KERNEL_TEXT, "ftrace_trampoline")->cause, CAUSE_FTRACE);
}

static void churn_programs(void)
{
	int programs[PROGRAMS];

	for (int i = 0; i < PROGRAMS; i++)
		programs[i] = must(load_program());
	park();
	srand(strtoul(getenv("SEED") ?: "1", NULL, 10));
	for (int i = 0; i < CHURN_STEPS; i++) {
		int *program = &programs[rand() % PROGRAMS];

		close(*program);
		*program = must(load_program());
	}
	park();
}

TEST(kernel_text_replayed_while_programs_come_and_go_is_exact)
{
	pid_t churner;

	if (load_program() < 0)
		skip("no BPF JIT");
	churner = spawn(churn_programs);
	wait_parked(churner);
	must(kill(churner, SIGCONT));
	listen_for_text();
	replay_afresh();
	wait_parked(churner);
	check_against_kallsyms();
}
