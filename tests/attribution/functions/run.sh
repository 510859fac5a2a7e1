#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: run.sh KERNEL_DIR UNPATCHED_KERNEL_DIR WORKLOAD...
#
# Judge the function and the caller that perf and profev give each sample, and fail
# if any is worse than perf's on the unpatched kernel. The samples are kept in
# build/VERSION/attribution/.

set -euo pipefail
. "$(dirname "$0")/lib.sh"

# column NAME KERNEL_DIR RECORDER: start a guest that measures it.
column()
{
	columns+=("$1")
	in_guest "$2" -w "$results/$1" -- "$functions/measure.sh" "$3" "${workloads[@]}" &
	guests+=($!)
}

[ $# -ge 3 ] || usage
kernel=$1 unpatched=$2 workloads=("${@:3}") columns=() guests=()
results=$build/$(baseline_of "$kernel")/attribution

need guest programs perf
make_scratch
add_subject
add_perf "$kernel" patched
[[ ! " ${workloads[*]} " =~ \ (python.*|node|node-huge|java|flush-.*)\  ]] || need runtimes
[[ " ${workloads[*]} " != *' luajit '* ]] || need luajit
[[ ! " ${workloads[*]} " =~ \ (java|flush-.*)\  ]] || javac -d "$scratch/bin" "$functions"/*.java

# Or each guest would build it at once.
BUILD=$build make -s -j "$(nproc)" -C "$top/tools/profev" x86_64

lock "$results.lock"
rm -rf "$results"
say "Booting Linux $(version_of "$kernel") with and without the series; each workload takes some seconds"
column unpatched "$unpatched" perf
column patched "$kernel" perf
column series-perf "$kernel" new-perf
column profev "$kernel" profev

status=0
for guest in "${guests[@]}"; do
	wait "$guest" || status=$?
done
[ $status -eq 0 ] || die "a guest did not finish its workloads"
cd "$results"
awk -v columns="${columns[*]}" -v exact=series-perf -v ours=profev -v workloads="${workloads[*]}" \
	-f "$functions/table.awk"
