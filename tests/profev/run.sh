#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: run.sh
#
# Test, on this machine, the parts of profev that read a recording. Prints TAP.
# SEED= picks other random streams, and FUZZ_ROUNDS= a longer fuzz. CASES= is
# a pattern for the names of those to run.

set -uo pipefail
. "$(dirname "$0")/build.sh"
. "$here/lib.sh"

build_programs profev fuzz craft parts snapshots
make_scratch
PATH=$programs:$PATH
export LC_ALL=C

# A sanitizer's finding must not pass for one of profev's own failures.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99

run_cases "$here"/cases/*.sh
