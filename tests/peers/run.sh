#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: run.sh KERNEL_DIR
#
# Test what the profilers that people already have are told, and print TAP.
# No listener is registered and no device is opened. SEED= changes the oracle's
# random workload.

set -euo pipefail
. "$(dirname "$0")/../attribution/lib.sh"
. "$top/tests/posting/relay.sh"

here=$top/tests/peers

# On the workloads that the series puts right; "make attribution" has the rest.
oprofile_is_exact()
{
	local arguments=(1000 OProfile library-swap mremap-file)

	measure "$kernel" "${arguments[@]}" | "$attribution/table.sh" "${arguments[@]}" | sed 's/^/# /'
}

list_oracles()
{
	local arch tracepoints=("$here/oracle.sh" "$1" tracepoints "${SEED:-1}")

	arch=$(arch_of "$1")
	has_option "$1" EVENT_TRACING || tracepoints=(skip 'no CONFIG_EVENT_TRACING')
	tap_case "perf's records agree with /proc on $arch" "$here/oracle.sh" "$1" perf "${SEED:-1}"
	tap_case "the tracepoints agree with /proc on $arch" "${tracepoints[@]}"
}

use_tracepoints()
{
	need perf bpftrace
	"$top/scripts/guest-cc.sh" -m64 -D_GNU_SOURCE -o "$scratch/subject" "$here/subject.c" \
		"$top/demo/work.c"
	# shellcheck disable=SC2016 # the guest expands it
	"$top/scripts/guest/exec.sh" -t 1200 -f "$scratch/subject" -M "$here/modules" "$1" \
		'"$1"' "$here/tracing.sh"
}

[ $# -eq 1 ] || usage
kernel=$(realpath -e "$1")
baseline=$(baseline_of "$kernel")
make_scratch

if ! is_modern "$baseline"; then
	has_option "$kernel" OPROFILE ||
		tap_skip_all "$baseline has neither perf nor tracepoints, and no CONFIG_OPROFILE"
	tap_case 'OProfile is exact' oprofile_is_exact
elif ! programs=$(programs_kernel "$kernel"); then
	list_oracles "$kernel"
	tap_case 'tracefs, perf and bpftrace' skip "$programs"
else
	list_oracles "$kernel"
	[ "$programs" = "$kernel" ] || list_oracles "$programs"
	if has_option "$programs" BPF_EVENTS; then
		relay tracepoints use_tracepoints "$programs"
	else
		tap_case 'tracefs, perf and bpftrace' skip 'no CONFIG_BPF_EVENTS'
	fi
fi
tap_run
