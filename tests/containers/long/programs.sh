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

# Both sample the same seconds, at rates that cannot keep in step.
case_a_mixed_load_has_the_shares_that_perf_gives_it()
{
	insmod /modules/busy_timer.ko
	background sh -c 'while :; do actor spin 100; sleep 0.1; done'
	background sh -c 'while :; do dd if=/dev/zero of=/dev/null bs=1 count=20000; sleep 0.1; done' \
		2>/dev/null
	profev record --idle --all -o data -- \
		perf record -q -a -e cpu-clock -F 991 -k monotonic -o perf.data -- sleep 20
	rmmod busy_timer

	perf script -F comm,time,ip,dso | awk '{ print $(NF - 2) * 1e9, $1, $NF }' >theirs
	profev report --samples data | awk -F '\t' '{ gsub(/ /, "", $5); print $1, $5, $6 }' >ours
	awk '
		FILENAME == "theirs" { if (!first) first = $1; last = $1 }
		$1 < first || $1 > last { next }
		{
			kind = $3 ~ /busy_timer/ ? "softirq" : $2 ~ /^swapper/ ? "idle" : \
			       $3 ~ /^\(?\[kernel/ ? "kernel" : "user"
			count[FILENAME, kind]++
			total[FILENAME]++
			kinds[kind]
		}
		END {
			for (kind in kinds) {
				ours = 100 * count["ours", kind] / total["ours"]
				theirs = 100 * count["theirs", kind] / total["theirs"]
				printf "# %-8s profev %5.1f%%, perf %5.1f%%\n", kind, ours, theirs
				bad += (ours - theirs) ^ 2 > 4 || !ours
				seen++
			}
			exit bad || seen != 4
		}' theirs ours
}
