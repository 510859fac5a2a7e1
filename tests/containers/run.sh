#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: run.sh KERNEL_DIR [FILE]...
#
# Test profev where a wrong answer is easy: in and around containers, with few
# privileges, and on a machine that is busy or changing. Prints TAP. The FILEs
# hold the cases, by default cases/*.sh; CASES= is a pattern for their names.

set -euo pipefail
. "$(dirname "$0")/../../scripts/guest/lib.sh"
. "$top/tests/runner/tap-lib.sh"

[ $# -ge 1 ] || usage
here=$top/tests/containers
kernel=$(programs_kernel "$1") || tap_skip_all "$kernel"
shift
modules=(-M "$top/tests/recorder/module")
[ $# -eq 0 ] || modules+=(-M "$top/tests/export/timer")
[ $# -gt 0 ] || set -- "$here"/cases/*.sh

need containers
make_scratch
# shellcheck disable=SC2154 # make_scratch sets it
"$top/scripts/guest-cc.sh" -m64 -D_GNU_SOURCE -fno-omit-frame-pointer -Wl,--build-id \
	-o "$scratch/actor" "$here/actor.c" "$top/demo/work.c"
# shellcheck disable=SC2016 # the guest expands it
"$top/scripts/guest/exec.sh" -t 3600 -e "CASES=${CASES:-}" -f "$scratch/actor" \
	"${modules[@]}" "$kernel" '. "$1"; run_cases "${@:2}"' "$here/lib.sh" "$@"
