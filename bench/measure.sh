#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: measure.sh [-c CPUS] [-p PROFILE] KERNEL_DIR JOB OBSERVER[,OBSERVER]... WHAT...
#
# Boot once, and print lines of "OBSERVER WHAT QUANTITY VALUE". The jobs are total,
# wall, operation and attach; the tables in guest/ name the rest.
#
#   -c CPUS      processors (1; to attach, and for the wall clock, 2)
#   -p PROFILE   write there "OBSERVER WHAT QUANTITY FUNCTION COUNT", dearest first

set -euo pipefail
. "$(dirname "$0")/../scripts/lib.sh"
. "$top/bench/root.sh"

# Programs overlap, so what gcc executes goes under the names of profev's functions.
list_functions()
{
	{
		nm "$root/bin/bench" | awk '$3 ~ /^count_(begin|end|report)$/'
		nm "$root/bin/bench" | awk '$3 == "_end" { print $1, "t [programs]" }'
		[ ! -e "$root/bin/profev" ] || nm "$root/bin/profev" | sed 's/ [tT] /&profev:/'
		sed 's/ . _end$/ t [modules]/' "$kernel/System.map"
	} | awk 'BEGIN { print 0, "[programs]" } $2 ~ /^[tTW]$/ && $3 !~ /^__pfx_/ { print $1, $3 }' |
		LC_ALL=C sort
}

# Under -icount the clocks advance by 1 ns for each instruction, whatever the host does.
steady_options()
{
	options+=(-q -icount -q "shift=0,sleep=off" -q -seed -q 1 -q -rtc -q "base=2003-08-04,clock=vm"
		  -a "norandmaps nokaslr tsc=reliable tsc_early_khz=1000000")
	# Freed pages stay on the CPU's list. Merging them costs what chance has it cost.
	! is_modern "$baseline" || options+=(-a sysctl.vm.percpu_pagelist_high_fraction=8)
}

counting_options()
{
	steady_options
	"$top/bench/build-counter.sh" "$scratch/counter.so"
	list_functions >"$scratch/functions"
	options+=(-q -plugin -q "$scratch/counter.so,symbols=$scratch/functions,output=$scratch/counts")
}

# A CPU's turn ends when a timer of QEMU's is due, and this one is every 50 microseconds.
# It belongs to a hub that leads nowhere, of which QEMU warns.
take_short_turns()
{
	options+=(-q -netdev -q "hubport,id=none,hubid=0"
		  -q -object -q "filter-buffer,id=turns,netdev=none,interval=50")
}

fill_in_counts()
{
	awk -v counts="$scratch/counts" -v profile="$scratch/profile" '
	$4 != "?" { print; next }
	{
		for (all = 0; (getline line <counts) > 0 && split(line, word); all += word[2])
			if ($3 != "-")
				print $1, $2, $3, line >profile
		if (!all)
			exit 1
		if ($3 != "-")
			printf "%s %s %s %.0f\n", $1, $2, $3, all
	}
	END { if ((getline line <counts) > 0) exit 1 }' "$scratch/output" ||
		die "QEMU's counts do not match what the guest ran"
}

cpus='' profile=
while getopts c:p: option; do
	case $option in
	c) cpus=$OPTARG ;;
	p) profile=$OPTARG ;;
	*) usage ;;
	esac
done
shift $((OPTIND - 1))
[ $# -ge 4 ] || usage
kernel=$1
baseline=$(baseline_of "$kernel")
arch=$(arch_of "$kernel")

need guest
make_scratch
root=$scratch/root
fill_root "$@"

# Checking its own certificate is half of the boot, and no module here is signed.
options=(-a initcall_blacklist=load_system_certificate_list)
# As every x86-64 of the last fifteen years, for the instruction that checksums.
[ "$arch" != x86_64 ] || options+=(-q -cpu -q "qemu64,+ssse3,+sse4.1,+sse4.2")
case $2 in
wall) options+=(-c "${cpus:-2}" -p) ;;
attach)
	options+=(-c "${cpus:-2}" -m 2048)
	steady_options
	take_short_turns
	;;
*)
	options+=(-c "${cpus:-1}")
	counting_options
	;;
esac
# Calibrating that timer takes long under -icount, and this job leaves the ticks out.
[ "$2" != operation ] || options+=(-a noapictimer)
"$top/scripts/boot.sh" -t 3000 "${options[@]}" "$kernel" "$root" /bin/bench "${@:2}" \
	>"$scratch/output" 2> >(grep -v 'none has no peer' >&2) ||
	die "the benchmark failed: $(tail -n 5 "$scratch/output")"

if [[ $2 =~ wall|attach ]]; then
	cat "$scratch/output"
else
	fill_in_counts
	[ -z "$profile" ] || sort -k 1,3 -k 5nr "$scratch/profile" >"$profile"
fi
