#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: table.sh SAMPLES "PROFILER..." WORKLOAD...
#
# Lay out the judge's lines, from standard input, and fail unless each profiler
# has that many samples of each workload, is right on 99.9% and is never wrong.

set -euo pipefail
. "$(dirname "$0")/../../scripts/lib.sh"

# held_to_bar PROFILER WORKLOAD: OProfile's buffer cannot name a region of anonymous code.
held_to_bar()
{
	[[ $1 != OProfile || ! $2 =~ ^(jit-merge|stack)$ ]]
}

# miss PROFILER WORKLOAD SAMPLES RIGHT WRONG
miss()
{
	if (($3 < wanted)); then
		echo "has too few samples"
	elif (($5)); then
		echo "is wrong on $5"
	elif held_to_bar "$1" "$2" && ((1000 * $4 < 999 * $3)); then
		echo "is under 99.9% right"
	fi
}

# A share that is not all or nothing is never shown as either.
percent()
{
	local share=$(($2 ? (10000 * $1 + $2 / 2) / $2 : 0))

	((share > 0 || $1 <= 0)) || share=1
	((share != 10000 || $1 == $2)) || share=9999
	printf ' %3d.%02d' $((share / 100)) $((share % 100))
}

print_heading()
{
	local profiler

	printf '%12s' ''
	printf '  %28s' "${profilers[@]}"
	printf '\n%-12s' workload
	for profiler in "${profilers[@]}"; do
		printf '  samples right%% wrong%%  none%%'
	done
	echo
}

# Reads until that result has come. Any other line is a message from the guest.
await()
{
	local line

	while [ -z "${results[$1]:-}" ]; do
		IFS= read -r line || die "the judge stopped before it had finished \"$1\""
		if [[ $line =~ ^([^ ]+\ [^ ]+)\ ([0-9]+\ [0-9]+\ [0-9]+)$ ]]; then
			results[${BASH_REMATCH[1]}]=${BASH_REMATCH[2]}
		else
			say "$line"
		fi
	done
}

# print_row WORKLOAD: fails if it misses the target.
print_row()
{
	local profiler samples right wrong fault row='' faults='' notes=''

	for profiler in "${profilers[@]}"; do
		await "$1 $profiler"
		read -r samples right wrong <<<"${results[$1 $profiler]}"
		row+=$(printf '  %7d' "$samples" && percent "$right" "$samples" &&
			percent "$wrong" "$samples" &&
			percent $((samples > right + wrong ? samples - right - wrong : 0)) "$samples")
		fault=$(miss "$profiler" "$1" "$samples" "$right" "$wrong")
		[ -z "$fault" ] || faults+="  MISS: $profiler $fault"
		held_to_bar "$profiler" "$1" || notes+="  ($profiler need only not be wrong)"
	done
	printf '%-12s%s%s\n' "$1" "$row" "$faults$notes"
	[ -z "$faults" ]
}

[ $# -ge 3 ] || usage
wanted=$1
read -ra profilers <<<"$2"
shift 2
declare -A results=()

met=0
await "$1 ${profilers[-1]}"
print_heading
for workload; do
	! print_row "$workload" || met=$((met + 1))
done
echo "$met of $# workloads meet the target: at least 99.9% right and none wrong"
cat >&2
[ "$met" -eq $# ]
