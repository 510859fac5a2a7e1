#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: run.sh [TREE UNPATCHED]
#
# Measure what the series costs, print Markdown, and fail if a bound is missed. The
# default is $KERNEL on x86-64. Otherwise name two trees that are built alike,
# without debug options: one with the series and the recorder, and one without.
#
# PARTS chooses among: totals options operations scaling attach wall size. STORMS is
# the number of paired wall-clock runs (25); they want an idle machine. The
# measurements, and the counts for each function, are left in build/bench.

set -euo pipefail
. "$(dirname "$0")/../scripts/lib.sh"

# Apart from the recorder, the two kernels must differ by the series alone.
check_pair()
{
	local kernel option

	[ "$(baseline_of "$unpatched")" = "$baseline" ] || die "$unpatched is not Linux $baseline"
	[ ! -e "$(source_of "$unpatched")/include/linux/profile_hooks.h" ] ||
		die "$unpatched has the series applied"
	for kernel in "$ours" "$unpatched"; do
		for option in DEBUG_SLAB DEBUG_SPINLOCK DEBUG_SPINLOCK_SLEEP LOCKDEP KASAN; do
			! has_option "$kernel" "$option" ||
				die "$kernel has CONFIG_$option, which would be measured too"
		done
	done
	diff <(grep ^CONFIG_ "$ours/.config" | grep -v PROFILE_RECORDER) \
	     <(grep ^CONFIG_ "$unpatched/.config") >&2 ||
		die "the two kernels are configured differently"
	[ "$(version_of "$ours")" = "$(version_of "$unpatched")" ] ||
		say "note: loading a module compares the version, so give both trees one EXTRAVERSION"
}

# measure ours|unpatched JOB OBSERVERS WHAT...
measure()
{
	say "Measuring $1: ${*:2:2}"
	"$top/bench/measure.sh" -c "${cpus:-1}" -p "$scratch/$1.profile" "${!1}" "${@:2}" |
		sed "s/^/$1 /"
	[[ $2 =~ attach|wall ]] || cat "$scratch/$1.profile" >>"$out/$part-$1.profile"
}

# on_both JOB UNPATCHED-OBSERVERS OUR-OBSERVERS WHAT...: at once, as load changes no count.
on_both()
{
	local status=0

	measure unpatched "$1" "$2" "${@:4}" >"$scratch/unpatched" &
	(measure ours "$1" "${@:3}") || status=1
	wait $! || status=1
	cat "$scratch/unpatched"
	return $status
}

# repeat COUNT OBSERVERS
repeat()
{
	local list=$2 run

	for ((run = 1; run < $1; run++)); do
		list+=,$2
	done
	echo "$list"
}

# repeated COUNT JOB UNPATCHED-OBSERVERS OUR-OBSERVERS WHAT...
repeated()
{
	on_both "$2" "$(repeat "$1" "$3")" "$(repeat "$1" "$4")$perf" "${@:5}"
}

# What most rows add is small beside what chance does, so they are run several times.
measure_totals()
{
	local theirs=nobody$perf

	on_both total "$theirs" "profev$perf" code-mmap+munmap fork+exec+exit first-mapping
	on_both total "$(repeat 8 "$theirs")" "$(repeat 8 "profev$perf")" fork+exit
	repeated 12 total "$theirs" profev fork+exit@1000
	[ -z "$perf" ] || repeated 10 total "$theirs" profev python
	[ -z "$perf" ] || repeated 3 total "$theirs" profev make
}

measure_options()
{
	on_both total nobody,perf profev dwarf keep-files jit
}

# What was loaded before changes a module's cost, so the boots to compare have one history.
measure_operations()
{
	local both=nobody only_ours=typed,chains,recorder
	local all=({data,code}-mmap+munmap code-mmap mprotect-off+on mremap-{grow+shrink,move+back,file}
		   brk-up+down fork{,+exec}+exit module-load+unload)

	if is_modern "$baseline"; then
		both+=,perf
		only_ours+=,perf-munmap,tracepoints
	fi
	on_both operation $both $both "${all[@]}"
	measure ours operation $only_ours "${all[@]}"
}

# Calibrating the timer makes the boot slow in proportion to the CPUs. On 32, what
# one run of execs adds varies by a tenth, with the scheduler's balancing.
measure_scaling()
{
	local cpus

	for cpus in 1 8 32; do
		if ((cpus > 16)) && ! has_option "$ours" ACPI; then
			echo "ours kernel cpus most 16"
			return
		fi
		{
			measure ours total nobody,profev mmaps-everywhere sleep
			measure ours total "$(repeat 8 nobody,profev)" execs-everywhere
		} | awk -v cpus=$cpus '{ $3 = $3 "@" cpus; print }'
	done
}

measure_attach()
{
	cpus=2 measure ours attach nobody,recorder 1000 30000
}

# profev and perf take turns to go first.
measure_wall()
{
	local run turns=("nobody,profev$perf" "nobody$perf,profev") order=() cpus

	cpus=$(($(nproc) < 8 ? $(nproc) : 8))
	for ((run = 0; run < storms; run++)); do
		order+=("${turns[run % 2]}")
	done
	measure ours wall "$(IFS=, && echo "${order[*]}")" storm forks
}

# why_skipped PART
why_skipped()
{
	case $1 in
	options) [ "$perf" ] || echo "profev's options beside perf's, which takes an x86-64 kernel" ;;
	scaling | attach | wall)
		if ! has_option "$ours" SMP; then
			echo "$1, which takes SMP kernels"
		elif [ "$1" != wall ] && ! is_modern "$baseline"; then
			echo "$1: under the counter, 2.6.0-test2 waits for other CPUs without ending its turn"
		elif [[ $1 = wall && $storms = 0 ]]; then
			echo "the wall clock, as STORMS is 0"
		fi
		;;
	esac
}

report_size()
{
	"$top/bench/size.sh" "$ours" "$unpatched" || return
	echo
	if [ "$named_trees" ]; then
		echo "Skipped: PROFILING=n, which would take building in your trees."
	else
		"$top/bench/compiled-out.sh" "$(source_of "$ours")" "$(source_of "$unpatched")"
	fi
}

list_misses()
{
	printf '\nThe rows that missed their bounds, again.\n'
	awk '/:$/ { title = $0 } /MISSED/ { if (title) print "\n" title; title = ""; print }' \
		"$scratch/tables"
}

all_parts='totals options operations scaling attach wall size'
read -ra parts <<<"${PARTS:-$all_parts}"
for part in "${parts[@]:-}"; do
	[[ " $all_parts " = *" $part "* ]] || die "PARTS has \"$part\"; choose among: $all_parts"
done
storms=${STORMS:-25}
[[ $storms =~ ^(0|[1-9][0-9]*)$ ]] || die "STORMS must be a whole number, not \"$storms\""

named_trees=${1:-}
case $# in
0)
	ours=$("$top/scripts/kernel.sh" programs)
	unpatched=$("$top/scripts/kernel.sh" programs-unpatched)
	;;
2)
	[ "$2" ] || die "name a tree without the series too: UNPATCHED=folder"
	ours=$("$top/scripts/kernel/kernel-dir.sh" run "$1")
	unpatched=$2
	;;
*) usage ;;
esac
baseline=$(baseline_of "$ours")
arch=$(arch_of "$ours")
check_pair
# The host's perf and compiler are x86-64 programs.
perf=
[ "$arch" != x86_64 ] || perf=,perf

make_scratch
: >"$scratch/tables"
out=$build/bench/$baseline
mkdir -p "$out"
echo "Linux $(version_of "$ours") on $arch"
status=0
for part in "${parts[@]}"; do
	reason=$(why_skipped "$part")
	if [ "$reason" ]; then
		printf '\nSkipped: %s.\n' "$reason"
	elif [ "$part" = size ]; then
		report_size || status=1
	else
		rm -f "$out/$part"-*.profile
		"measure_$part" >"$out/$part"
		"$top/bench/report.sh" "$part" "$baseline" "$arch" "$out/$part" |
			tee -a "$scratch/tables" || status=1
	fi
done
[ "$status" = 0 ] || { list_misses && die "a bound was missed, or a figure is absent"; }
printf '\nEvery bound that was measured holds.\n'
