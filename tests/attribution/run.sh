#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: [UNPATCHED=dir] run.sh KERNEL_DIR [WORKLOAD]...
#
# Fail if perf names any function or caller worse than on the kernel UNPATCHED,
# which for one of our own kernels is built if need be. Also fail unless profev
# (on 2.6.0-test2, OProfile too) puts 99.9% of the samples down to the right
# image, and none to a wrong one. See Documentation/attribution.md.

set -euo pipefail
. "$(dirname "$0")/lib.sh"
. "$attribution/functions/workloads.sh"

# Enough to show one stray in a thousand.
samples=3000

choose_kernels()
{
	local version reason

	kernel=$1 unpatched=${UNPATCHED:-}
	if version=$(own_version_of "$kernel"); then
		kernel=$(programs_kernel "$kernel")
		[ "$unpatched" ] ||
			unpatched=$(PART='' KERNEL=$version "$top/scripts/kernel.sh" programs-unpatched)
	fi
	if reason=$(runs_host_programs "$kernel"); then
		[ "$unpatched" ] || say "note: perf is not judged without UNPATCHED=dir to compare with"
	elif [ "$unpatched" ]; then
		die "UNPATCHED= is for perf, and $reason"
	elif [ "$(baseline_of "$kernel")" != 2.6.0-test2 ]; then
		say "note: perf is not judged, since $reason"
	fi
	[ -z "$unpatched" ] || reason=$(runs_host_programs "$unpatched") || die "$unpatched: $reason"
}

# Sets $by_function and $by_image. A name may be in both.
choose_workloads()
{
	local name for_functions='' for_images=''

	[ -z "$unpatched" ] || for_functions=${workload_names[*]}
	[ -z "$profilers" ] || for_images=$(workloads_for "$kernel" | xargs)
	[ "$for_functions$for_images" ] || die "$kernel has no profiler to judge"
	if [ $# -eq 0 ]; then
		read -ra by_function <<<"$for_functions"
		read -ra by_image <<<"$for_images"
	fi
	for name; do
		[[ " $for_functions $for_images " = *" $name "* ]] ||
			die "no workload $name here; there are: $(xargs -n 1 <<<"$for_functions $for_images" | sort -u | xargs)"
		[[ " $for_functions " != *" $name "* || " ${by_function[*]} " = *" $name "* ]] ||
			by_function+=("$name")
		[[ " $for_images " != *" $name "* ]] || by_image+=("$name")
	done
}

[ $# -ge 1 ] || usage
baseline_of "$1" >/dev/null
choose_kernels "$1"
profilers=$(profilers_for "$kernel" | xargs)
by_function=() by_image=()
choose_workloads "${@:2}"

status=0
if [ "${#by_function[@]}" -gt 0 ]; then
	"$attribution/functions/run.sh" "$kernel" "$unpatched" "${by_function[@]}" || status=$?
fi
if [ "${#by_image[@]}" -gt 0 ]; then
	make_scratch
	say "Booting Linux $(version_of "$kernel") for $profilers; each workload takes some seconds"
	measure "$kernel" $samples "$profilers" "${by_image[@]}" |
		"$attribution/table.sh" $samples "$profilers" "${by_image[@]}"
fi
exit $status
