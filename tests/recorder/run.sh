#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: run.sh KERNEL_DIR [-x] [PREFIX]...
#
# Boot a kernel and test its recorder, and profev on top of that. Prints TAP.

set -euo pipefail
. "$(dirname "$0")/../../demo/lib.sh"

[ $# -ge 1 ] || usage
here=$top/tests/recorder
check=$top/tests/events/lib/check.c

has_option "$1" PROFILE_RECORDER || die "$1 is not built with CONFIG_PROFILE_RECORDER=y"
make_root "$1"
install -D "$root/spin.ko" "$root/bin/modules/spin.ko"
# shellcheck disable=SC2016 # make expands it
shims='$(obj)/.origin/../../events/modules/shims' flags=()
is_modern "$(baseline_of "$1")" || flags=("ccflags-y=-I$shims -include $shims/shims.h")
"$top/scripts/build-modules.sh" "$1" "$here/module" "$root/bin/modules" "${flags[@]}"
add_program recorder-test "$here"/{main,reader,setting,stream,test-*}.c "$check" \
	"$top"/tests/runner/*.c
add_program subject "$here/subject.c"
add_program actor "$top/tests/containers/actor.c"
for bits in 32 64; do
	[[ $bits = 32 || $(arch_of "$1") != i386 ]] || continue
	"$top/scripts/guest-cc.sh" --for="$(target_of "$1" $bits)" -s -o "$root/bin/layout$bits" \
		"$here/layout.c" "$check"
done

"$top/scripts/boot.sh" -t 1200 "$1" "$root" recorder-test "${@:2}"
