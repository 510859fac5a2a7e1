#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: tests/arm64/run.sh KERNEL_DIR
#
# What the event and recorder suites leave out on arm64: 32-bit tasks, and the way
# from a recording to its functions in this machine's perf. Prints TAP.

set -euo pipefail
. "$(dirname "$0")/../../scripts/lib.sh"
. "$top/tests/runner/tap-lib.sh"

events_of_32_bit_tasks()
{
	"$top/tests/events/run.sh" -m32 "$kernel" exec fork case_write_code oracle
}

# compile TARGET NAME SOURCE...
compile()
{
	"$top/scripts/guest-cc.sh" --for="$1" -D_GNU_SOURCE -O0 -Wl,--build-id -o "$results/$2" "${@:3}"
}

record_in_guest()
{
	mkdir -p "$results"
	# Otherwise a leaf's caller is only in the link register, and missing from its stack.
	compile arm64 actor -mno-omit-leaf-frame-pointer "$top/tests/containers/actor.c" \
		"$top/demo/work.c"
	compile arm compat -DNAME=compat "$top/tests/export/programs/plain.c"
	cp "$kernel/vmlinux" "$results"
	RESULTS=$results TIMEOUT=600 CMD='set -e; cd /results; cp /spin.ko .
		profev record -g -o recording -- sh -ec "insmod spin.ko turns=40000000
			./actor spin 100; ./compat; ./actor filter 20"
		profev report recording >report
		profev export --search . -o perf.data recording' "$top/scripts/guest/shell.sh" "$kernel"
	for image in /results/actor /results/compat '[spin]' '[kernel]' busy_filter; do
		grep -F "$image" "$results/report"
	done
}

# often LINES PATTERN: each workload is many times as long as this needs.
often()
{
	[ "$(grep -cE "$2" "$1")" -ge 5 ] || die "fewer than 5 samples match \"$2\""
}

# finds_functions PERF_DATA [PERF-OPTION]...
finds_functions()
{
	# A line for each sample: its task, its function and the callers. A perf for x86
	# says again and again that it has no unwinder for arm64, and needs none.
	HOME=$PWD perf script -i "$@" -F comm,ip,sym 2> >(uniq >&2) |
		awk -v RS= '{ gsub(/ *\n\t *[0-9a-f]+ /, " "); sub(/^ */, ""); print }' >samples
	often samples ' spin_init do_one_initcall '
	often samples ' spin_in_core '
	often samples '^actor .* el0t_64_sync '
	often samples '^actor inner outer main '
	often samples '^compat compat_hot( |$)'
	often samples '^actor bpf_prog_[0-9a-f]+_busy_filter '
}

export_in_guest()
{
	finds_functions "$results/perf.data" --symfs "$scratch"
}

export_here()
{
	BUILD=$build make -s -C "$top/tools/profev" host
	HOME=$PWD "$build/profev/host/profev" export --search "$results" -o perf.data "$results/recording"
	finds_functions perf.data
}

[ $# -eq 1 ] || usage
kernel=$(realpath "$1")
[ "$(arch_of "$kernel")" = arm64 ] || tap_skip_all 'the kernel is not for arm64'
has_option "$kernel" COMPAT || tap_skip_all 'the kernel runs no 32-bit programs'
need perf profev
make_scratch
results=$scratch/results

tap_case 'a 32-bit task has its events' events_of_32_bit_tasks
tap_case 'profev records and reports' record_in_guest
tap_case "perf finds the functions in the guest's export" export_in_guest
tap_case "perf finds the functions in this machine's export" export_here
tap_run
