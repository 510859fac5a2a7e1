# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Booting the real kernel: what reaches the caller, and what fails a run

# boot [OPTION]... -- ARGUMENT...: run tests/host/probe.c in the guest.
boot()
{
	local options=()

	while [ "$1" != -- ]; do
		options+=("$1")
		shift
	done
	"${top:?}/scripts/boot.sh" -l console.log "${options[@]}" "${kernel:?}" root probe "${@:2}"
}

guest_root()
{
	mkdir -p root/bin
	"$top/scripts/guest-cc.sh" --for="$(target_of "$kernel")" -o root/bin/probe "$top/tests/host/probe.c"
}

test_boot_passes_on_arguments_output_and_status()
{
	guest_root
	status=0
	boot -- echo 'two words' '' $'\r"$' >out || status=$?
	printf '2 CPUs\n[two words]\n[]\n[\r"$]\n' | cmp - out
	[ "$status" = 3 ]
}

test_boot_gives_every_CPU_that_is_asked_for_or_refuses()
{
	guest_root
	for count in 0 65 18446744073709551618; do
		fails "from 1 to [0-9]+ CPUs, not $count" boot -c $count -- echo
	done
	most=$(sed -n 's/.*from 1 to \([0-9]*\) .*/\1/p' out)
	# More than a PC has without ACPI; but all 64 would take long.
	((most <= 17)) || most=17
	succeeds boot -c "$most" -- echo
	says "^$most CPUs"
}

test_boot_fails_when_a_CPU_stays_down()
{
	guest_root
	fails 'error: .*only 1 of the 2 CPUs came up' boot -c 2 -a maxcpus=1 -- echo
	lacks '^1 CPUs' out
}

# accelerators FLAGS [OPTION]...: what QEMU is asked for, where the CPU has those flags
# and ./kvm is the device. The kernel is ./tree.
accelerators()
{
	printf 'flags\t\t: %s\ncpu MHz\t\t: 1000\n' "$1" >cpuinfo
	rm -f asked
	project/scripts/boot.sh -l console.log "${@:2}" tree root true >out 2>&1 || :
	grep -A 1 -x -- -accel asked | grep -v '^-' | paste -s -d ' '
}

test_boot_uses_KVM_only_where_it_works_and_is_wanted()
{
	local emulated=tcg,thread=single

	unset KVM
	new_fixture
	seem_built
	mkdir root project/guest
	touch project/guest/init.c kvm
	sed -i "s,/dev/kvm,$PWD/kvm,g; s,/proc/cpuinfo,$PWD/cpuinfo," project/scripts/guest/machine.sh
	# shellcheck disable=SC2016
	printf '#!/bin/bash\ncp /bin/true "$4"\n' >project/scripts/guest-cc.sh
	fake qemu-system-i386 <<<'printf "%s\n" "$@" >asked'

	[ "$(accelerators 'fpu vmx sse')" = "kvm $emulated" ]
	says 'runs under KVM'
	[ "$(accelerators 'fpu svm')" = "kvm $emulated" ]
	[ "$(accelerators 'fpu svm_lock hypervisor')" = $emulated ]
	lacks KVM out
	[ "$(KVM=no accelerators 'fpu vmx')" = $emulated ]
	[ "$(accelerators 'fpu vmx' -q -icount -q shift=0)" = $emulated ]
	[ "$(accelerators 'fpu vmx' -q -plugin -q counter.so)" = $emulated ]
	KVM=off fails 'KVM must be yes or no' project/scripts/boot.sh tree root true

	set_version tree 2 6 0 -test2
	[ "$(accelerators 'fpu vmx')" = tcg ]
	set_version tree 6 12 7 ''
	rm kvm
	[ "$(accelerators 'fpu vmx')" = $emulated ]
}

test_boot_fails_when_the_kernel_complains()
{
	guest_root
	fails 'kernel said "WARNING: from a test".* console.log$' \
		boot -- console $'WARNING: from a test\nand its trace'
	says '^console: and its trace$'
}

test_boot_fails_when_the_guest_hangs()
{
	guest_root
	fails 'hung.* console.log$' boot -t 1 -- hang
}

test_boot_fails_when_the_guest_resets()
{
	guest_root
	fails 'stopped before probe ended.* console.log$' boot -- reset
	says '^console: .*(Restarting system|reboot)'
}

test_sample_listener_reports_a_fork_and_an_exec()
{
	guest_root
	state_of "$top/samples/listener" >before
	succeeds "$top/scripts/build-modules.sh" "$kernel" "$top/samples/listener" root
	state_of "$top/samples/listener" | diff before -

	succeeds boot -- spawn /listener.ko
	read -r parent child code < <(tail -n 1 out)
	tr -d '\r' <console.log >out
	says "listener: $parent forks $child \(DO_FORK\)$"
	says "listener: $child execs "
	while read -r start end; do
		((0x$start > 0x$code || 0x$end <= 0x$code)) || return 0
	done < <(sed -n "/listener: $child execs/,\$s/.*listener: $child has code at \(.*\)-\(\w*\) .*/\1 \2/p" out)
	echo "no range that was announced after the exec holds $code"
	false
}
