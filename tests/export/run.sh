#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: run.sh KERNEL_DIR
#
# Test "profev export" and "make profile" with the real perf. Prints TAP.
# SEED= picks other random recordings, and ROUNDS= says how many. CASES= is a
# pattern for the names of those to run. The cases for hotspot and samply are
# skipped unless those are installed; SAMPLY= names the latter.

set -uo pipefail
. "$(dirname "$0")/../profev/build.sh"
. "$top/tests/profev/lib.sh"
. "$top/scripts/guest/lib.sh"

# Each case has a build-id cache of its own, and none of the user's settings.
perf()
{
	HOME=$PWD command perf "$@"
}

profev()
{
	HOME=$PWD "$programs/profev" "$@"
}

# quiet_perf COMMAND [ARGUMENT]...: it must have no warning.
quiet_perf()
{
	perf "$@" 2>perf.err || die "perf $*: $(cat perf.err)"
	[ ! -s perf.err ] || die "perf $* warns: $(cat perf.err)"
}

[ $# -eq 1 ] || usage
suite=$top/tests/export
# shellcheck disable=SC2034 # for the cases
kernel=$(realpath "$1")
need perf export
build_programs profev craft
make_scratch
export LC_ALL=C ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99

run_cases "$suite"/{crafted,symbols,jit,unwind,recorded,copies}.sh
