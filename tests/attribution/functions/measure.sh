#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: measure.sh PERF WORKLOAD...
#
# In the guest: record each workload with that perf, and leave what it makes of
# the recording in /results/WORKLOAD/, for table.awk. One that fails leaves nothing.

set -euo pipefail
. "$(dirname "$0")/workloads.sh"

# measure WORKLOAD
measure()
{
	cd "$(mktemp -d)"
	run_workload "$1"
	if [[ $1 = data-* ]]; then
		data_samples >with
		maps >./maps
	else
		samples >with
		# It can make a difference only to samples in the kernel.
		if grep -q ^ffff with; then
			samples without_kcore >without
		fi
	fi
	rm -f data addresses
	mkdir "/results/$1"
	find . -type f -exec cp -t "/results/$1" {} +
}

perf=$1
# With -a, perf remarks that it cannot unwind the guest's 32-bit init.
for name in "${@:2}"; do
	# Not in a condition, where "set -e" would do nothing.
	measure "$name" &
	wait $! || echo "$perf failed on $name" >&2
done 2>&1 | sed -u '/^unwind: target platform=x86 /d' >&2
