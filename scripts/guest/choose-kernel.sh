#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: [TREE=dir] [GUEST_ARCH=i386|x86_64|arm64] [CMD=command] choose-kernel.sh [TARGET]
#
# Print the kernel for "make run" and "make shell", built first if need be.
# It is the i386 one, unless another is asked for; or x86_64, for a command.

set -euo pipefail
. "$(dirname "$0")/lib.sh"

[ $# -le 1 ] || usage
arch=${GUEST_ARCH:-}
[[ $arch =~ ^(|i386|x86_64|arm64)$ ]] || die "ARCH=$arch: the guests are i386, x86_64 and arm64"

# Said before a kernel is built for nothing. On 2.6.0-test2, the fixes follow the events.
if [[ ${1:-} = run && ${PART:-} = fixes && ! ${CMD:-} ]] &&
   { [ -z "${TREE:-}" ] || is_modern "$(baseline_of "$TREE")"; }; then
	die "the fixes only mend perf's records, so there is no event to show; try" \
	    "\"make test PART=fixes\", \"make run PART=fixes CMD='perf ...'\" or PART=events"
fi

if [ "${TREE:-}" ]; then
	kernel=$("$top/scripts/kernel/kernel-dir.sh" run "$TREE")
	[[ ! $arch || $arch = "$(arch_of "$kernel")" ]] ||
		die "ARCH=$arch, but $kernel is built for $(arch_of "$kernel")"
	echo "$kernel"
elif [[ $arch = x86_64 || (! $arch && ${CMD:-}) ]]; then
	"$top/scripts/kernel.sh" programs
else
	"$top/scripts/kernel/kernel-dir.sh" run
fi
