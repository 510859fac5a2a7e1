#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: tests/events/run.sh [-m32|-m64] KERNEL_DIR [-x] [PREFIX]...
#
# Boot a kernel, run the event suite in it and print TAP.
#
#   -m64     use a 64-bit test program, as on arm64; on x86 the default is -m32
#   -x       stop at the first failure
#   PREFIX   run only the tests whose names start so
#
# SEED= changes the random workload, and KERNEL_ARGS= adds to the command line.
# PART= names the last part of the series that the kernel has.

set -euo pipefail
. "$(dirname "$0")/guest-lib.sh"

bits=
if [[ ${1:-} =~ ^-m(32|64)$ ]]; then
	bits=${1#-m}
	shift
fi
[ $# -ge 1 ] || usage
kernel=$1
shift
[[ ${SEED:-1} =~ ^[0-9]+$ ]] || die "SEED must be a whole number"

make_scratch
install_modules "$kernel" "$scratch"
install_suite "$scratch/profile_events" --for="$(target_of "$kernel" "$bits")"

# The kernel hands what it does not understand to init, as its environment.
"$top/scripts/boot.sh" -t 1200 -a "SEED=${SEED:-1} PART=${PART:-} ${KERNEL_ARGS:-}" \
	"$kernel" "$scratch" /profile_events "$@"
