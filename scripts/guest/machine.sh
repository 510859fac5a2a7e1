# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # boot.sh sets the options
# Part of boot.sh: the machine that QEMU provides, and whether it emulates the CPUs.

# Without ACPI a PC's CPUs are found in a table that the firmware drops, without
# a word, once it is too long. The guest would then have one.
most_cpus_without_acpi=16

check_cpus()
{
	local most=1 advice=

	! has_option "$kernel" SMP || most=$(sed -n 's/^CONFIG_NR_CPUS=//p' "$kernel/.config")
	if [ "$arch" != arm64 ] && ! has_option "$kernel" ACPI && ((most > most_cpus_without_acpi)); then
		most=$most_cpus_without_acpi
	fi
	((most <= 64)) || most=64
	[ "$arch" != i386 ] || advice="; the x86-64 guest can have 64"
	[[ $cpus =~ ^0*([1-9][0-9]?)$ && ${BASH_REMATCH[1]} -le $most ]] ||
		die "a guest with this kernel can have from 1 to $most CPUs, not $cpus$advice"
	cpus=${BASH_REMATCH[1]}
}

# Some virtual machines have the device but not the instructions, and there a guest
# starts and never runs.
has_kvm()
{
	[[ -r /dev/kvm && -w /dev/kvm ]] && grep -qE '^flags.* (vmx|svm)( |$)' /proc/cpuinfo
}

# Only the emulator counts instructions. 2.6.0-test2 times its delays for CPUs of
# its own day, and has not been tried on a faster one.
wants_kvm()
{
	[[ ${KVM:-yes} =~ ^(yes|no)$ ]] || die "KVM must be yes or no, not \"$KVM\""
	[[ ${KVM:-yes} = yes && $arch != arm64 ]] && is_modern "$baseline" &&
		! is_among -icount "${qemu_args[@]}" && ! is_among -plugin "${qemu_args[@]}"
}

# On a busy host, an emulated Linux fails to calibrate the TSC and is left with a
# 10 ms clock. The guest's TSC is the host's.
trust_tsc()
{
	local khz

	khz=$(awk '/^cpu MHz/ { print int($NF * 1000); exit }' /proc/cpuinfo)
	machine_args+=(tsc=reliable "tsc_early_khz=${khz:-1000000}")
}

choose_accelerator()
{
	local emulator=tcg

	# In parallel, one of QEMU 7.2's CPUs can run a stale translation of code that
	# another has patched. The kernel then dies of an int3 that is no longer there.
	[ "$parallel" ] || ! is_modern "$baseline" || emulator+=,thread=single

	if wants_kvm && has_kvm; then
		say "The guest runs under KVM; KVM=no turns that off."
		# If another hypervisor holds the CPUs, QEMU says so and takes the next.
		machine+=(-accel kvm)
	elif [ "$arch" != arm64 ] && is_modern "$baseline"; then
		trust_tsc
	fi
	machine+=(-accel "$emulator")
	# So many CPUs wait long for their turns, which RCU would take for a stall.
	((cpus <= 16)) || machine_args+=(rcupdate.rcu_cpu_stall_timeout=300)
}

describe_pc()
{
	local model=qemu32

	[ "$arch" != x86_64 ] || model=qemu64
	# On a busy host the test of the IO-APIC's timer can fail, and Linux panics.
	if is_modern "$baseline"; then
		machine_args+=(no_timer_check)
	else
		model=pentium3
		machine_args+=(noapic)
	fi
	# Otherwise the first program that wants a random number waits for seconds.
	[ -z "$host_programs" ] || model+=,+rdrand

	# Without ACPI, the kernels find only one CPU in each socket.
	machine=("qemu-system-$arch" -cpu "$model" -smp "$cpus,sockets=$cpus"
		 -serial chardev:console -serial chardev:program)
	[ -z "$errors_apart" ] || machine+=(-serial chardev:errors)
	machine_args+=(console=ttyS0 reboot=t)
}

# The board's one serial port is the console. A card gives the program the same
# ttyS1 as on a PC. This CPU runs 32-bit programs, and has none of the later
# features that are slow to emulate.
describe_arm64()
{
	local option

	for option in SERIAL_AMBA_PL011_CONSOLE PCI_HOST_GENERIC SERIAL_8250_PCI; do
		grep -qx "CONFIG_$option=y" "$kernel/.config" ||
			die "an arm64 guest needs CONFIG_$option built in"
	done
	need arm64
	machine=(qemu-system-aarch64 -M "virt,gic-version=3" -cpu cortex-a57 -smp "$cpus"
		 -serial chardev:console -device "pci-serial-2x,chardev2=program")
	machine_args+=(console=ttyAMA0 earlycon)
}

# Sets $machine, the start of QEMU's command line, and $machine_args, of the kernel's.
# They use the character devices "console", "program" and perhaps "errors".
describe_machine()
{
	machine_args=()
	if [ "$arch" = arm64 ]; then
		describe_arm64
	else
		describe_pc
	fi
	choose_accelerator
	if [ "$arch" = i386 ]; then
		machine+=(-m "${memory:-256}")
	else
		machine+=(-m "${memory:-1024}")
	fi
}
