#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: run.sh
#
# Test, on this machine, the parts of profev that read a recording. Prints TAP.
# SEED= picks other random streams, and FUZZ_ROUNDS= a longer fuzz.

set -uo pipefail
. "$(dirname "$0")/build.sh"
. "$here/cases.sh"

build_programs profev fuzz craft
make_scratch
PATH=$programs:$PATH
export LC_ALL=C

# A sanitizer's finding must not pass for one of profev's own failures.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99

mapfile -t cases < <(sed -n 's/^case_\(.*\)()$/\1/p' "$here/cases.sh")
printf 'TAP version 13\n1..%d\n' ${#cases[@]}
failed=0
for i in "${!cases[@]}"; do
	mkdir "$scratch/$i"
	(
		set -e
		cd "$scratch/$i"
		"case_${cases[i]}"
	) >"$scratch/log" 2>&1
	status=$?
	if [ $status -ne 0 ]; then
		cat -v "$scratch/log" | head -n 40 | sed 's/^/# /'
		printf 'not '
		failed=1
	fi
	echo "ok $((i + 1)) ${cases[i]//_/ }"
done
exit $failed
