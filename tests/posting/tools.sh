#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: tests/posting/tools.sh [PATCHED_KERNEL_DIR UNPATCHED_KERNEL_DIR]
#
# Check that the series' perf works on an unpatched kernel, and that "perf test"
# and the kernel's perf selftests give the same results with and without the
# series. The kernels are by default the programs flavour of $KERNEL. Both lists
# of results are kept in build/VERSION/perf/.

set -euo pipefail
. "$(dirname "$0")/lib.sh"

# For the guest.
list_results()
{
	local test

	cd /tmp
	new-perf test --sequential 2>&1 | sed -En 's/^ *[0-9.]+: (.*[^ ]) *: (Ok|Skip|FAILED).*/\1: \2/p' | sort
	for test in /guest/selftests/*; do
		"$test" 2>&1 | sed -En "s/^(ok|not ok) [0-9]+ /${test##*/}: \1 /p"
	done
}

# upstream_results KERNEL_DIR patched|unpatched: of that kernel's perf, and of the
# selftests that the unpatched one has.
upstream_results()
{
	local test

	add_perf "$1" "$2"
	mkdir -p "$scratch/selftests"
	for test in "$(source_of "$unpatched")"/tools/testing/selftests/perf_events/*.c; do
		gcc -O2 -w -D_GNU_SOURCE= -pthread -I "$(source_of "$1")/tools/testing/selftests" \
			-o "$scratch/selftests/$(basename "$test" .c)" "$test"
	done
	"$top/scripts/guest/exec.sh" -t 3600 -f "$scratch/bin/new-perf" -f "$scratch/selftests" "$1" \
		"$(declare -f list_results); list_results" >"$work/$2/results"
}

same_results()
{
	local passes

	diff "$work"/{unpatched,patched}/results
	passes=$(grep -Ec ': Ok$| ok ' "$work/patched/results")
	echo "# $(wc -l <"$work/patched/results") results, $passes of them passes"
}

case $# in
0)
	patched=$("$top/scripts/kernel.sh" programs)
	unpatched=$("$top/scripts/kernel.sh" programs-unpatched)
	;;
2) patched=$1 unpatched=$2 ;;
*) usage ;;
esac
work=$build/$(baseline_of "$patched")/perf

make_scratch
add_programs
upstream_results "$unpatched" unpatched
upstream_results "$patched" patched
relay 'unpatched kernel' in_guest "$unpatched" -- "$posting/cases.sh" fallback
tap_case "the kernel's own tests give the same results" same_results
tap_run
