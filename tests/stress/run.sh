#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: tests/stress/run.sh KERNEL_DIR
#
# Run the random workload under the oracle, print the figures, and fail on a
# mismatch, a hang, a kernel warning or a slab leak.
#
#   OPERATIONS=  how many must succeed (1000000)
#   SEED=        of the workload (1)
#   CPUS=        of the guest (2)
#   HOTPLUG=1    take the CPUs offline and online meanwhile
#   STEADY=1     keep every hook on, so that no code is patched while another CPU
#                runs it, which QEMU 7.2 can get wrong
#   UNPATCHED=   a built kernel without the series; after a miss it does the
#                same work, to show whether it fails too

set -euo pipefail
. "$(dirname "$0")/../events/guest-lib.sh"

[ $# -eq 1 ] || usage
kernel=$1
operations=${OPERATIONS:-1000000} seed=${SEED:-1} cpus=${CPUS:-2}
[[ $operations$seed$cpus =~ ^[0-9]+$ ]] || die "OPERATIONS, SEED and CPUS must be whole numbers"

# stress KERNEL_DIR NAME [ARGUMENT]: run in $scratch/NAME, showing comments at once.
stress()
{
	local log status=0

	log=$build/logs/stress-$(baseline_of "$1")-$2.log
	install_program "$scratch/$2/stress" --for="$(target_of "$1")" \
		"$top"/tests/stress/{stress,slabs,hotplug}.c "$events/baselines/oprofile.c" \
		"${library_sources[@]}"
	say "Stressing the $2 kernel: seed $seed, $cpus CPUs; console log: $log"
	# Red zones and poison, but not the slow stack trace for each allocation.
	"$top/scripts/boot.sh" -t $((600 + operations / 100)) -c "$cpus" -p -l "$log" \
		-a "slub_debug=ZP HOTPLUG=${HOTPLUG:-0} STEADY=${STEADY:-0}" \
		"$1" "$scratch/$2" /stress "$seed" "$operations" "${@:3}" |
		tee "$scratch/$2.out" | sed -un '/^#/p' || status=$?

	{
		grep -v '^#' "$scratch/$2.out" || echo "the guest did not get to its figures"
		echo "kernel warnings: $("$top/scripts/guest/check-console.sh" "$log" | wc -l)"
	} >"$scratch/$2.figures"
	return "$status"
}

# Only one of the test modules can do without the series.
stress_unpatched()
{
	mkdir "$scratch/bare"
	cp "$events/modules/test_profile_bare.c" "$scratch/bare/"
	echo 'obj-m += test_profile_bare.o' >"$scratch/bare/Kbuild"
	install_modules "$UNPATCHED" "$scratch/unpatched" "$scratch/bare"
	stress "$UNPATCHED" unpatched --unobserved || true
	echo "Without the series:"
	sed 's/^/    /' "$scratch/unpatched.figures"
}

make_scratch
install_modules "$kernel" "$scratch/patched"
verdict=passed
stress "$kernel" patched || verdict=FAILED
[[ $verdict = passed || -z ${UNPATCHED:-} ]] || stress_unpatched

cat "$scratch/patched.figures"
echo "stress $verdict on Linux $(version_of "$kernel"), seed $seed, $cpus CPUs"
[ $verdict = passed ]
