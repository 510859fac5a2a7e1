# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Runs the judge of images in a guest. The caller has made $scratch.

. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/guest/lib.sh"

attribution=$top/tests/attribution

# workloads_for KERNEL_DIR: all that it can run.
workloads_for()
{
	echo long-lived short-lived fork-only library-swap mprotect mremap mremap-reuse \
		mremap-file mremap-grow jit-merge stack module-init module-core
	! is_modern "$(baseline_of "$1")" || echo module-reuse renamed luajit
	! has_option "$1" BPF_JIT || echo bpf
}

# profilers_for KERNEL_DIR: in the judge's order.
profilers_for()
{
	if [ "$(baseline_of "$1")" = 2.6.0-test2 ]; then
		has_option "$1" OPROFILE || die "$1 needs CONFIG_OPROFILE, the peer to compare with"
		echo OProfile
	else
		has_option "$1" PERF_EVENTS || die "$1 needs CONFIG_PERF_EVENTS for its samples"
	fi
	! has_option "$1" PROFILE_RECORDER || echo profev
}

# compile_programs ROOT BIN GCC-OPTION...: the guest will have ROOT/bin as BIN.
compile_programs()
{
	local cc=("$top/scripts/guest-cc.sh" "${@:3}") arena=0x50000000 n
	local offsets=([1]=0x400 [2]=0x500)

	for n in "${!offsets[@]}"; do
		"${cc[@]}" -nostdlib -static -no-pie -DOFFSET="${offsets[n]}" \
			-Wl,-Ttext=$arena,--build-id=none \
			-o "$1/bin/program$n" "$attribution/workloads/program.S"
	done
	cc+=(-D_GNU_SOURCE -O1 -s "$top/demo/work.c")
	"${cc[@]}" -DARENA=$arena -DPROGRAM_1="${offsets[1]}" -DPROGRAM_2="${offsets[2]}" \
		-DBIN="\"$2\"" -o "$1/bin/workloads" "$attribution"/workloads/*.c
	"${cc[@]}" -o "$1/bin/judge" "$attribution"/*.c "$top/tests/events/baselines/daemon.c"
}

# add_luajit ROOT: for a guest that cannot run the host's.
add_luajit()
{
	local packages

	packages=$("$top/scripts/guest-package.sh" i386 luajit)
	tar -C "$packages" -c --exclude=gconv --exclude=./usr/share . | tar -C "$1" -x
}

# add_modules KERNEL_DIR ROOT
add_modules()
{
	"$top/scripts/build-modules.sh" "$1" "$top/demo/module" "$2"
	"$top/scripts/build-modules.sh" "$1" "$attribution/module" "$2"
	if grep -q '^CONFIG_OPROFILE=m' "$1/.config"; then
		cp "$1/arch/i386/oprofile/oprofile.ko" "$2/" ||
			die "$1 has no oprofile.ko: build its modules first"
	fi
}

# measure KERNEL_DIR SAMPLES "PROFILER..." WORKLOAD...: print the judge's lines.
measure()
{
	local root arch turns=2000000 options=(-t 3600) workloads=" ${*:4} "

	# A busy host delivers the timer late and leaves few samples, so the guest's clock
	# counts 4 ns for an instruction. That way 2.6.0-test2 cannot start its second CPU.
	if is_modern "$(baseline_of "$1")"; then
		options+=(-q -icount -q shift=2 -a tsc_early_khz=1000000)
		turns=500000
	fi
	root=$(mktemp -d "${scratch:?}/root.XXXXXX")
	arch=$(arch_of "$1")
	mkdir "$root/bin"
	need guest
	if runs_host_programs "$1" >/dev/null; then
		[[ $workloads != *' luajit '* ]] || need luajit
		options+=(-H)
		compile_programs "$root" /guest -m64 -DTURNS=$turns
	elif [ "$arch" = i386 ]; then
		[[ $workloads != *' luajit '* ]] || add_luajit "$root"
		options+=(-a oprofile.timer=1)
		compile_programs "$root" /bin -DTURNS=$turns
	else
		die "$(runs_host_programs "$1")"
	fi
	cp "$attribution/workloads/traces.lua" "$root/"
	add_modules "$1" "$root"
	BUILD=$build make -s -C "$top/tools/profev" "$arch"
	cp "$build/profev/$arch/profev" "$root/bin/"
	"$top/scripts/boot.sh" "${options[@]}" "$1" "$root" judge "${@:2}"
}
