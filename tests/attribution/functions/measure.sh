#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: measure.sh PERF|profev WORKLOAD...
#
# In the guest: record each workload with that, and leave what perf makes of the
# recording in /results/WORKLOAD/, for table.awk. One that fails leaves nothing.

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
	mkdir "/results/$1"
	for file in truth with without maps messages; do
		[ ! -e $file ] || cp $file "/results/$1"
	done
}

# A wait for 9p lasts as long as the host likes, and a subject does not outlive many.
mkdir /tmp/libraries
for library in $(ldd /guest/subject | grep -Eo '/[^ ]*' | grep -v ^/guest); do
	cp -p "$library" /tmp/libraries
	mount --bind "/tmp/libraries/${library##*/}" "$library"
done

recorder=$1
[ "$recorder" = profev ] || perf=$recorder
# With -a, perf remarks that it cannot unwind the guest's 32-bit init.
for name in "${@:2}"; do
	[[ $recorder != profev || $name != data-* ]] || continue
	# Not in a condition, where "set -e" would do nothing.
	measure "$name" &
	wait $! || echo "$recorder failed on $name" >&2
done 2>&1 | sed -u '/^unwind: target platform=x86 /d' >&2
