# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The benchmark's gate, fed with invented figures: each bound, at it and past it

bench_rows=(code-mmap+munmap fork+exec+exit fork+exit fork+exit@1000 make)
bench_operations=({data,code}-mmap+munmap {code,new-file}-mmap mprotect-off+on
		  mremap-{grow+shrink,move+back} brk-up+down fork{,+exec}+exit module-load+unload)

# invent WHO WHAT QUANTITY=VALUE...
invent()
{
	local figure

	for figure in "${@:3}"; do
		echo "$1 $2 ${figure/=/ }"
	done
}

# A round is 10,000 alone; perf adds 2,000 and profev 1,000.
invent_totals()
{
	local row

	for row in "${bench_rows[@]}"; do
		invent 'unpatched nobody' "$row" rounds=100 start=1000 work=1000000 finish=1000
		invent 'unpatched perf' "$row" rounds=100 start=501000 work=1200000 finish=501000 \
			bytes=9000 samples=100
		invent 'ours perf' "$row" rounds=100 work=1200000
		invent 'ours profev' "$row" rounds=100 start=2000 work=1100000 finish=3000 \
			empty-finish=3000 bytes=4000 samples=100 lost=0
	done
}

# Every operation is 2,000, of which 0.2% is 4.
invent_operations()
{
	local what who cost

	for what in "${bench_operations[@]}"; do
		cost=round=2000
		if [[ $what = module* ]]; then
			for who in unpatched\ {nobody,perf} 'ours perf'; do
				invent "$who" "$what" $cost
			done
			cost=round-own=500
		fi
		for who in unpatched\ nobody ours\ {nobody,typed,chains}; do
			invent "$who" "$what" $cost
		done
		for who in ours\ {recorder,recorder-1,perf,perf-munmap,tracepoints} \
			   unpatched\ {perf,sched-trace,connector}; do
			invent "$who" "$what" $cost records=1
		done
	done
}

invent_scaling()
{
	local what

	for what in fork+exit@{10,100,1000,10000}; do
		invent 'ours nobody' "$what" round-own=5000
		invent 'ours recorder' "$what" round-own=6000
	done
	for what in code-mmap@{100,1000,10000}; do
		invent 'ours nobody' "$what" round=5000
		invent 'ours recorder' "$what" round=6000
	done
	invent 'ours recorder' replay@100 round=100000 records=100
	invent 'ours recorder' replay@1000 round=1000000 records=1000
}

# invent_wall [PROFEV/PERF]...
invent_wall()
{
	local what pair

	[ $# -gt 0 ] || set -- 1000/1000
	for what in forks storm; do
		for pair; do
			invent 'ours nobody' $what milliseconds=500
			invent 'ours profev' $what "milliseconds=${pair%/*}" lost=0
			invent 'ours perf' $what "milliseconds=${pair#*/}"
		done
	done
}

# gate PART [BASELINE ARCH]: on the standard input.
gate()
{
	"${top:?}/bench/report.sh" "$1" "${2:-6.12}" "${3:-x86_64}" -
}

# bound PART FIGURE LAST-GOOD FIRST-BAD [BASELINE ARCH]
bound()
{
	[ -f "$1" ] || "invent_$1" >"$1"
	sed "s/^$2 .*/$2 $3/" "$1" | succeeds gate "$1" "${@:5}"
	sed "s/^$2 .*/$2 $4/" "$1" | fails '\*\*MISSED\*\*' gate "$1" "${@:5}"
}

test_bench_gate_bounds_every_total_by_perf()
{
	for row in "${bench_rows[@]}"; do
		bound totals "ours profev $row work" 1200000 1200100
		bound totals "ours profev $row finish" 103000 103100
		bound totals "ours profev $row start" 1099000 1099001
		bound totals "ours profev $row bytes" 9000 9001
		bound totals "ours profev $row samples" 1 0
		bound totals "ours profev $row lost" 0 1
		bound totals "unpatched perf $row work" 1200000 1000000
		bound totals "ours perf $row work" 1211999 1212001
	done
}

test_bench_gate_bounds_every_idle_operation()
{
	modern=(5 5 4 4 4 6 12 6 6 24) old=(7 4 4 4 20 8 8 6 4 4)
	for i in "${!modern[@]}"; do
		figure="ours nobody ${bench_operations[i]} round"
		bound operations "$figure" $((2000 + modern[i])) $((2001 + modern[i]))
		bound operations "$figure" $((2000 + old[i])) $((2001 + old[i])) 2.6.0-test2 i386
	done
	bound operations 'ours nobody module-load+unload round-own' 504 505
	bound operations 'ours recorder data-mmap+munmap round' 2020 2021
}

test_bench_gate_bounds_perf_in_every_operation()
{
	for what in "${bench_operations[@]}"; do
		bound operations "ours perf $what round" 2019 2021
	done
}

test_bench_gate_wants_flat_costs()
{
	for size in 10 100 1000 10000; do
		bound scaling "ours recorder fork+exit@$size round-own" 6099 6101
	done
	bound scaling 'ours recorder code-mmap@1000 round' 6049 6051
	bound scaling 'ours recorder code-mmap@10000 round' 6049 6051
	bound scaling 'ours recorder replay@1000 round' 1049000 1051000
}

test_bench_gate_takes_the_median_of_pairs()
{
	for what in forks storm; do
		bound wall "ours profev $what milliseconds" 1199 1201
		bound wall "ours profev $what lost" 0 1
	done
	invent_wall 9000/1000 1100/1000 500/1000 | succeeds gate wall
	says ' 1\.10 \(0\.50 to 9\.00\) '
	# Here the two medians are equal.
	invent_wall 1300/1000 2600/2000 2000/4000 | fails MISSED gate wall
}

test_bench_gate_misses_no_absent_figure()
{
	for part in totals operations scaling wall; do
		"invent_$part" >all
		succeeds gate $part <all
		for line in $(seq "$(wc -l <all)"); do
			sed "${line}d" all | fails 'not measured' gate $part
		done
		fails 'not measured' gate $part </dev/null
		sed '1s/[0-9]*$/?/' all | fails 'not a measurement' gate $part
	done
}

test_bench_gate_says_what_it_skips_without_perf()
{
	invent_totals | grep -vE ' (perf|make) ' | succeeds gate totals 2.6.0-test2 i386
	says '^\| fork, exit \| 100 \| 10,000 \| \+1,000 \|$'
	says '^Skipped: perf'
}

test_bench_refuses_an_unknown_part()
{
	fails 'choose among: totals' real bench PARTS=total
}
