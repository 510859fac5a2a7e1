#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: scale.sh
#
# Measure "profev report" on a recording of the usual size, a minute of two busy
# CPUs, and on ten times that. Needs GNU time.

set -euo pipefail
. "$(dirname "$0")/build.sh"

[ $# -eq 0 ] || usage
[ -x /usr/bin/time ] || die "no /usr/bin/time: install the package \"time\""
build_programs craft
make_scratch

printf '%10s %10s %8s %12s %8s\n' processes samples MB 'CPU seconds' 'peak KB'
for processes in 3000 30000; do
	awk -v processes=$processes -v samples=40 -f "$here/churn.awk" |
		"$programs/craft" >"$scratch/recording"
	for _ in 1 2 3 4 5; do
		/usr/bin/time -f '%U %S %M' "$plain_profev" report "$scratch/recording" \
			2>&1 >"$scratch/report" | awk '{ print $1 + $2, $3 }'
	done | sort -n | sed -n 3p >"$scratch/median"
	read -r seconds peak <"$scratch/median"
	read -r samples _ <"$scratch/report"
	printf '%10d %10d %8d %12.2f %8d\n' $processes "$samples" \
		$(($(stat -c %s "$scratch/recording") / 1000000)) "$seconds" "$peak"
done
