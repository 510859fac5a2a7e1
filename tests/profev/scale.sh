#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: scale.sh [SHAPE]...
#
# Count the instructions and the peak memory of "profev report" and of both exports,
# on recordings of each shape at one and ten times the size. Ten times the input
# may take at most 15 times as much of either. Prints TAP, with the figures.

set -uo pipefail
. "$(dirname "$0")/build.sh"
. "$top/tests/runner/tap-lib.sh"

# script SHAPE SIZE
script()
{
	case $1 in
	build) awk -v processes=$(($2 / 5)) -v samples=40 -v callers=4 -f "$here/churn.awk" ;;
	*) awk -v shape="$1" -v n="$2" -f "$here/shapes.awk" ;;
	esac
}

# cost RECORDING ARGUMENT...: print the instructions and the kilobytes.
cost()
{
	local command=("$plain_profev" "${@:2}" "$1")

	valgrind --tool=cachegrind --cache-sim=no --cachegrind-out-file=counts "${command[@]}" &>log ||
		die "$(tail log)"
	/usr/bin/time -f %M -o memory "${command[@]}" &>log || die "$(tail log)"
	echo "$(sed -n 's/^summary: //p' counts) $(cat memory)"
}

grows_with_its_input()
{
	local command status=0

	script "$1" 1000 | "$programs/craft" >small
	script "$1" 10000 | "$programs/craft" >large
	for command in report 'export -t '{perf,trace}' -f -o output'; do
		# shellcheck disable=SC2086
		{ cost small $command && cost large $command; } >costs
		paste -s costs | awk -v command="${command% -f*}" '{
			printf "# %-16s %5.1f times the instructions (%d million), ", command, $3 / $1, $3 / 1e6
			printf "%.1f times the memory (%d KB)\n", $4 / $2, $4
			exit !($1 && $2 && $3 <= 15 * $1 && $4 <= 15 * $2)
		}' || status=1
	done
	return $status
}

declare -A shapes=(
	[build]='a long build'
	[builds]='one inode with many build ids'
	[names]='one inode with many names'
	[modules]='one module with many build ids'
	[children]='children of a large parent each load one more image'
	[unmaps]='they also unmap all that they inherited'
	[losses]='many losses among many tasks'
	[jit]='a JIT names overlapping code'
)

[ $# -gt 0 ] || set -- build builds names modules children unmaps losses jit
for shape; do
	[ "${shapes[$shape]:-}" ] || die "no shape \"$shape\"; there are: ${!shapes[*]}"
	tap_case "${shapes[$shape]}" grows_with_its_input "$shape"
done
need scale
build_programs craft
make_scratch
tap_run
