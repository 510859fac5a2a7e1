# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# How make test judges: TAP, the console, and whether a kernel is fit to boot

# suite NAME STATUS LINE...
suite()
{
	mkdir -p "$1"
	printf '%s\n' "${@:3}" >"$1/tap"
	printf '#!/bin/sh\ncat %s/tap\nexit %s\n' "$1" "$2" >"$1/run.sh"
	chmod +x "$1/run.sh"
}

judge()
{
	"${top:?}/scripts/tap.sh" no-kernel "$@"
}

test_tap_sums_suites_and_keeps_skips_apart()
{
	suite a 0 'TAP version 13' 1..2 'ok 1 - first' '# remark' 'ok 2 second # SKIP not here'
	suite b 0 1..1 'okay is no result' 'ok 1 - third'
	suite c 0 '1..0 # SKIP no device'
	succeeds judge a b c
	says '^ok 2 - a: second # SKIP not here$'
	says '^ok 3 - b: third$'
	closes_with '2 passed, 0 failed, 2 skipped'
}

test_tap_counts_a_failure_once_and_goes_on()
{
	suite a 1 1..2 'not ok 1 - broken # SKIP is no excuse' 'ok 2'
	suite b 0 1..1 'ok 1'
	fails '^not ok 1 - a: broken' judge a b
	closes_with '2 passed, 1 failed, 0 skipped'
}

test_tap_fails_a_short_or_long_plan()
{
	suite a 0 1..3 'ok 1' 'ok 2'
	fails 'planned 3 results and gave 2' judge a
	closes_with '2 passed, 1 failed, 0 skipped'
	suite a 0 1..1 'ok 1' 'ok 2'
	fails 'planned 1 results and gave 2' judge a
}

test_tap_fails_a_malformed_stream()
{
	suite a 0 ''
	fails 'no plan' judge a
	suite a 0 1..0
	fails 'planned nothing' judge a
	suite a 0 'ok 1' 1..1
	fails 'before the plan' judge a
	suite a 0 1..2 'ok 1' 'ok 1'
	fails 'result 2 is numbered 1' judge a
	suite a 0 1..1 'ok 1' 'Bail out! no memory'
	fails 'not ok .* no memory' judge a
	fails 'no test suite' judge absent
}

test_tap_fails_a_suite_that_exits_badly_after_passing()
{
	suite a 125 1..1 'ok 1'
	fails 'exited with status 125' judge a
}

test_console_check_finds_the_complaints_of_both_kernels()
{
	while read -r line; do
		printf 'booting\r\n%s\r\ngoing on\r\n' "$line" >log
		fails "^${line:0:4}" "$top/scripts/guest/check-console.sh" log
	done <<-END
		Oops: 0002 [#1]
		kernel BUG at mm/x.c:1!
		BUG: KASAN: slab-use-after-free in x
		WARNING: possible circular locking dependency detected
		INFO: task x:1 blocked for more than 120 seconds.
		rcu: INFO: rcu_preempt self-detected stall on CPU
		Kernel panic - not syncing: x
		Badness in x at mm/x.c:1
		Debug: sleeping function called from invalid context at mm/x.c:1
		bad: scheduling while atomic!
		Slab corruption: start=c1000000
	END
}

test_console_check_passes_harmless_lines()
{
	printf '%s\n' 'CONFIG_DEBUG_VM is on' 'Warning: unable to open an initial console.' \
		$'\rBIOS BUG: CPU#0 is skewed' 'Kernel command line: panic=1' >log
	succeeds "$top/scripts/guest/check-console.sh" log
}

# A tree that looks built; it is never booted.
built_fixture()
{
	applied old
	seem_built
}

test_kernel_check_accepts_local_fixes_and_a_newer_checkout()
{
	built_fixture
	sed -i '1i local fix' tree/kernel/one.c
	touch -d 'next week' project/patches/2.6.0-test2/*
	succeeds project/scripts/kernel/kernel-dir.sh test tree
}

test_kernel_check_refuses_an_image_older_than_the_series()
{
	built_fixture
	touch -d 'next week' tree/mm/two.c
	refuses 'older than the series \(mm/two.c' test
	rm tree/arch/i386/boot/bzImage
	refuses 'no x86 bzImage' test
}

test_kernel_check_refuses_another_version_of_the_series()
{
	built_fixture
	sed -i 's/^+first hook/+better hook/' project/patches/2.6.0-test2/first.patch
	refuses 'another version of it' run
}

test_kernel_check_names_every_missing_option()
{
	built_fixture
	sed -i '/CONFIG_SMP=/d; s/CONFIG_EXT2_FS=y/CONFIG_EXT2_FS=m/' tree/.config
	refuses 'built in: CONFIG_EXT2_FS CONFIG_SMP$' test
}
