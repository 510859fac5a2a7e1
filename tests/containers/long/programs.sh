# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2154
# A whole-system recording of real programs.

write_programs()
{
	echo 'int main(void) { return 0; }' >hello.c
	cat >Hot.java <<-END
		public class Hot {
			public static void main(String[] arguments) {
				int hash = 0;
				for (int i = 0; i < 300000000; i++)
					hash = hash * 31 + (i ^ hash >>> 7);
				System.out.println(hash);
			}
		}
	END
	cat >work <<-END
		set -e
		gcc -O2 -o hello hello.c
		python3 -c 'print(sum(i * i for i in range(1000000)))'
		node -e 'let h = 0; for (let i = 0; i < 1e8; i++) h = (h * 31 + i) | 0; console.log(h)'
		java Hot.java
		dd if=/dev/zero of=/dev/null bs=1 count=200000 status=none
	END
}

case_gcc_Python_Node_Java_and_bpftrace_leave_nothing_unattributed()
{
	write_programs
	echo 1 >/proc/sys/net/core/bpf_jit_enable

	# The first is replayed. The second attaches and detaches while we record.
	background bpftrace -e 'BEGIN { print("running") } kprobe:vfs_read { @[comm] = count() }' >log
	wait_until grep -q running log
	profev record -a -o data -- bpftrace -c '/usr/bin/dash work' \
		-e 'kprobe:vfs_write, tracepoint:raw_syscalls:sys_enter { @[comm] = count() }'
	is_whole
	has_row cc1 '/usr/lib/gcc/.*/cc1'
	has_row python3 '/usr/bin/python3.*'
	[ "$(rows_like node '\[anon .*')" -gt 0 ] || die "no generated code of Node's: $(cat out)"
	[ "$(rows_like java '\[anon .*')" -gt 0 ] || die "no generated code of Java's: $(cat out)"
	has out '[generated] bpf_prog_'
	head -n 1 out | sed 's/^/# /'
}
