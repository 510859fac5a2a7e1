#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: [CPUS=n] [MEMORY=MB] run.sh KERNEL_DIR [MODULE.ko]...
#
# Boot a kernel and show profev's trace, stat and report of a short workload.
# Each MODULE is loaded for all of that, and the kernel's messages are shown.
# Without the recorder, the workload runs once, and MODULE is by default
# samples/listener.

set -euo pipefail
. "$(dirname "$0")/lib.sh"

[ $# -ge 1 ] || usage
kernel=$1
shift
for module; do
	[ -f "$module" ] || die "$module: no such module file"
done

make_root "$kernel"
add_program tour "$top/demo/tour.c"
add_program workload "$top/demo/workload.c"
cp "$root/bin/workload" "$root/bin/helper"

mkdir "$root/modules"
if [ $# -eq 0 ] && ! has_option "$kernel" PROFILE_RECORDER; then
	"$top/scripts/build-modules.sh" "$kernel" "$top/samples/listener" "$scratch"
	set -- "$scratch/listener.ko"
fi
modules=()
for module; do
	cp "$module" "$root/modules/"
	modules+=("/modules/$(basename "$module")")
done

say "Booting Linux $(version_of "$kernel")"
"$top/scripts/boot.sh" ${CPUS:+-c "$CPUS"} ${MEMORY:+-m "$MEMORY"} \
	"$kernel" "$root" tour "${modules[@]}"
