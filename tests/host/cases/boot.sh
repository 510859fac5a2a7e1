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
	"$top/scripts/guest-cc.sh" -o root/bin/probe "$top/tests/host/probe.c"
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
	fails 'from 1 to [0-9]+ CPUs, not 9999$' boot -c 9999 -- echo
	most=$(sed -n 's/.*from 1 to \([0-9]*\) .*/\1/p' out)
	((most <= 16)) || skip "the kernel can have $most CPUs, which would take too long"
	succeeds boot -c "$most" -- echo
	says "^$most CPUs"
}

test_boot_fails_when_the_kernel_complains()
{
	guest_root
	fails 'kernel said "WARNING: from a test".* console.log$' \
		boot -- console 'WARNING: from a test'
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
