# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2154
# A machine that is crowded, stuck or changing.

case_a_crowd_costs_a_short_command_nothing()
{
	background actor crowd 500 150 0
	wait_until test -e ready
	profev record -o data -- actor spin 300
	is_whole
	same "$(grep -ac crowd data)" 0
	profev record -f -a -o data -- actor spin 300
	is_whole
}

case_huge_neighbours_are_neither_replayed_nor_stored()
{
	background actor crowd 5 60000 0
	wait_until test -e ready
	profev record -o data -- actor spin 300
	is_whole
	[ "$(stat -c %s data)" -lt 100000 ] || die "the file has $(stat -c %s data) bytes"
}

# Sets $stuck to a process that holds its mmap lock until it is killed.
get_stuck()
{
	background insmod /modules/hold_space.ko
	stuck=$!
	wait_until grep -qs coming /sys/module/hold_space/initstate
	wait_until grep -q '^State:.S' "/proc/$stuck/status"
}

case_a_stuck_process_delays_only_itself()
{
	get_stuck
	profev record -a -o data -- actor spin 200 2>log
	has log "memory is locked"
	is_whole
	has_row actor /guest/actor

	background profev trace --replay -o trace
	wait_until grep -qs replay-stall trace
	has trace /usr/bin/bash
	kill -INT $!
	wait $!
	kill -KILL "$stuck"
	wait "$stuck" || :
}

case_an_interrupt_during_the_replay_does_not_start_the_command()
{
	local status=0

	# Opening the pipe holds profev before its replay, however fast that would be.
	mkfifo pipe
	background profev record -o pipe -- touch ran 2>err
	wait_until grep -q wait_for_partner "/proc/$!/wchan"
	kill -INT $!
	cat pipe >/dev/null
	wait $! || status=$?
	same $status 130
	has err "interrupted before touch was started"
	[ ! -e ran ] || die "the command was run"
}

case_a_CPU_that_comes_back_is_sampled_and_the_gap_is_counted()
{
	profev record -o data -- sh -c 'cd /sys/devices/system/cpu/cpu1 &&
		echo 0 >online && echo 1 >online && taskset 2 actor spin 1000'
	report
	has_row actor /guest/actor
	has err "CPUs that had just come online"
}

case_a_CPU_that_was_offline_at_the_start_is_sampled()
{
	with_setting /sys/devices/system/cpu/cpu1/online 0 profev record -o data -- sh -c \
		'echo 1 >/sys/devices/system/cpu/cpu1/online && taskset 2 actor spin 1000'
	report
	has_row actor /guest/actor
}

case_throttled_samples_are_counted()
{
	with_setting /proc/sys/kernel/perf_event_max_sample_rate 200 \
		profev record -o data -- actor spin 800 2>log
	has log throttled
	report
	has err throttled

	# On an idle host, four in five are throttled.
	[ "$samples_lost" -gt "$samples" ] || die "$samples samples and $samples_lost lost"
}

case_a_virtual_machine_s_time_has_a_row_of_its_own()
{
	[ -e /dev/kvm ] || modprobe -q kvm_amd || modprobe -q kvm_intel ||
		skip 'the guest cannot run one itself'
	profev record --stacks -o data -- actor virtual-machine 300
	is_whole
	has_row actor '\[guest\] \(a virtual machine\)'
}
