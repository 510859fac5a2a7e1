#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: oracle.sh KERNEL_DIR perf|tracepoints [SEED [OPERATIONS]]
#
# Boot a kernel, run a random workload, and fail unless what perf's records, or
# the tracepoints, say of its code agrees with /proc.

set -euo pipefail
. "$(dirname "$0")/../../scripts/lib.sh"

[[ $# -ge 2 && $# -le 4 && $2 =~ ^(perf|tracepoints)$ && ${3:-1}${4:-1} =~ ^[0-9]+$ ]] || usage
baseline_of "$1" >/dev/null
width=()
[ "$(arch_of "$1")" = i386 ] || width=(-m64)

need guest
make_scratch
"$top/scripts/build-modules.sh" "$1" "$top/tests/peers/modules" "$scratch/modules"
# An executable stack is one more kind of code, and one that exec moves.
"$top/scripts/guest-cc.sh" "${width[@]}" -O0 -D_GNU_SOURCE -z execstack -o "$scratch/oracle" \
	"$top"/tests/peers/oracle/*.c "$top"/tests/events/lib/*.c "$top/tests/runner/folders.c"
"$top/scripts/boot.sh" -t 1200 "$1" "$scratch" /oracle "$2" "${3:-1}" "${4:-2500}"
