# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The benchmark's gate, fed with invented figures: each bound, at it and past it

# With the bound of each, in hundredths of perf's cost.
bench_rows=(code-mmap+munmap=60 fork+exit=50 fork+exec+exit=50 first-mapping=100
	    'fork+exit@1000=100' python=75 make=105)
# With the hooks that each passes on 2.6.0-test2.
bench_operations=(data-mmap+munmap=2 code-mmap=1 code-mmap+munmap=2 mprotect-off+on=4
		  mremap-grow+shrink=2 mremap-move+back=4 mremap-file=4 brk-up+down=2
		  fork+exit=2 fork+exec+exit=10 module-load+unload=3)

# invent WHO WHAT QUANTITY=VALUE...
invent()
{
	local figure

	for figure in "${@:3}"; do
		echo "$1 $2 ${figure/=/ }"
	done
}

# A round is 10,000 alone; perf adds 2,000 and profev 500.
invent_totals()
{
	local row work

	for row in "${bench_rows[@]%=*}"; do
		work=(work=1{,,})
		[[ $row =~ @|python|make ]] || work=(work=1)
		invent 'unpatched nobody' "$row" rounds=100 {,empty-}finish=1000 "${work[@]/%/000000}"
		invent 'unpatched perf' "$row" bytes=9000 "${work[@]/%/200000}"
		invent 'ours perf' "$row" work=1200000
		invent 'ours profev' "$row" "${work[@]/%/050000}" finish=3000 empty-finish=3000 \
			bytes=4000 samples=100 lost=0
	done
}

# In all, perf adds 300,000 and profev 100,000.
invent_options()
{
	local row

	for row in dwarf keep-files jit; do
		invent 'unpatched nobody' $row start=1000 work=1000000 finish=1000
		invent 'unpatched perf' $row start=51000 work=1200000 finish=51000 bytes=9000
		invent 'ours profev' $row start=1000 work=1100000 finish=1000 bytes=4000 samples=1 lost=0
	done
	invent 'unpatched nobody' dwarf rounds=100 empty-finish=1000
	invent 'ours profev' dwarf empty-finish=1000
}

# Every operation is 2,000, of which 0.3% is 6.
invent_operations()
{
	local what who

	for what in "${bench_operations[@]%=*}"; do
		for who in unpatched\ nobody ours\ {nobody,typed,chains}; do
			invent "$who" "$what" round=2000
		done
		for who in ours\ {recorder,perf,perf-munmap,tracepoints} unpatched\ perf; do
			invent "$who" "$what" round=2000 records=1
		done
	done
}

invent_scaling()
{
	local what

	for what in {{mmaps,execs}-everywhere,sleep}@{1,8,32}; do
		invent 'ours nobody' "$what" rounds=1 work=5000 finish=9 empty-finish=9
		invent 'ours profev' "$what" work=6000 finish=9 empty-finish=9 lost=0
	done
}

invent_attach()
{
	printf 'ours %s longest 300000\n' {nobody,recorder}\ {1000,30000}
}

# invent_wall [PROFEV/PERF]...
invent_wall()
{
	local what pair

	[ $# -gt 0 ] || set -- 1000/1000
	for what in forks storm; do
		for pair; do
			invent 'ours nobody' $what {rounds,command}-ms=500
			invent 'ours profev' $what {rounds,command}"-ms=${pair%/*}" lost=0
			invent 'ours perf' $what {rounds,command}"-ms=${pair#*/}"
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
		most=$((${row#*=} * 2000)) row=${row%=*}
		bound totals "ours profev $row work" $((1000000 + most)) $((1000100 + most))
		bound totals "ours profev $row bytes" 4500 4501
		bound totals "ours profev $row lost" 0 1
		bound totals "ours perf $row work" 1211999 1212001
	done
	bound totals 'ours profev fork+exit finish' 53000 53100
	# What the workload itself leaves for its exit is not the recorder's.
	sed -E 's/(fork\+exit finish) (.000)/\1 90\2/' totals | succeeds gate totals
	bound totals 'ours profev make samples' 1 0
	bound totals 'unpatched perf make work' 1200000 1000000
	bound totals 'ours profev fork+exit work' 1000100 1000000
}

test_bench_gate_trusts_no_mean_that_is_within_the_noise()
{
	invent_totals | grep -v '^ours profev make work' >others
	invent 'ours profev' make work=1{199,200,201}000 | cat others - | succeeds gate totals
	says ' 1\.00 ± 0\.01 '
	invent 'ours profev' make work=1{180,200,220}000 | cat others - |
		fails '± 0\.12 \*\*MISSED' gate totals
}

test_bench_gate_bounds_every_option_by_perf()
{
	for row in dwarf keep-files jit; do
		bound options "ours profev $row start" 201000 201001
		bound options "ours profev $row bytes" 9000 9001
		bound options "ours profev $row lost" 0 1
	done
	bound options 'ours profev jit finish' 201000 201001
	bound options 'ours profev dwarf work' 1200000 1200100
}

test_bench_gate_bounds_every_idle_operation()
{
	for what in "${bench_operations[@]}"; do
		most=$((2000 + 3 * ${what#*=})) figure="ours nobody ${what%=*} round"
		bound operations "$figure" 2006 2007
		bound operations "$figure" $most $((most + 1)) 2.6.0-test2 i386
	done
}

test_bench_gate_bounds_perf_where_it_gets_no_new_record()
{
	for what in "${bench_operations[@]%=*}"; do
		[ "$what" = mremap-file ] || bound operations "ours perf $what round" 2019 2021
	done
	sed 's/^ours perf mremap-file round .*/&0/' operations | succeeds gate operations
}

test_bench_gate_wants_the_same_cost_on_any_machine()
{
	for what in {mmaps,execs}-everywhere@{1,8,32}; do
		bound scaling "ours profev $what work" 6149 6151
	done
	bound scaling 'ours profev mmaps-everywhere@32 work' 5870 5869
	bound scaling 'ours profev mmaps-everywhere@32 lost' 0 1
	bound attach 'ours recorder 30000 longest' 450000 450001
}

test_bench_gate_takes_the_median_of_pairs()
{
	for figure in {forks,storm}\ command-ms 'storm rounds-ms'; do
		bound wall "ours profev $figure" 1000 1001
	done
	bound wall 'ours profev storm lost' 0 1
	invent_wall 9000/1000 900/1000 500/1000 | succeeds gate wall
	says ' 0\.90 \(0\.50 to 9\.00\) '
	# Here the two medians are equal.
	invent_wall 1300/1000 2600/2000 2000/4000 | fails MISSED gate wall
}

# Of a figure that is measured three times, one run is too many to lose.
test_bench_gate_misses_no_absent_figure()
{
	for part in totals options operations scaling attach wall; do
		"invent_$part" >all
		succeeds gate $part <all
		for line in $(awk '!seen[$1, $2, $4]++ || !seen[$3]++ { print NR }' all) \
			    $(grep -n 'make work' all | cut -d : -f 1); do
			sed "${line}d" all | fails 'not measured' gate $part
		done
		fails 'not measured' gate $part </dev/null
		sed '1s/[0-9]*$/?/' all | fails 'not a measurement' gate $part
	done
}

test_bench_gate_says_what_it_skips_on_an_old_kernel()
{
	invent_totals | grep -vE ' (perf|python|make) ' | tee totals |
		succeeds gate totals 2.6.0-test2 i386
	says '^\| fork, exit \| 10,000 \| \+500 \|$'
	says '^Skipped: perf'
	bound totals 'ours profev code-mmap+munmap lost' 0 1 2.6.0-test2 i386
	{ invent_scaling | grep -v @32 && echo 'ours kernel cpus most 16'; } |
		succeeds gate scaling 2.6.0-test2 i386
	says '^Skipped: 32 CPUs'
}

test_bench_refuses_an_unknown_part()
{
	fails 'choose among: totals' real bench PARTS=total
}
