#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: [ONLY=pattern] cases.sh debian|series|fallback...
#
# Runs in the guest. The cases for Debian's perf; for the series' own, which is
# "new-perf" there; and for that one on a kernel without the series.

# shellcheck disable=SC2317 # the cases are called by name
set -o pipefail
. "$(dirname "$0")/../attribution/functions/workloads.sh"
. "$(dirname "$0")/../runner/tap-lib.sh"

# same GOT WANTED
same()
{
	[ "$1" = "$2" ] || ! printf 'got:\n%s\nwanted:\n%s\n' "$1" "$2"
}

# answers [without_kcore]: FUNCTION<CALLER for the samples in the loops, in their order.
answers()
{
	samples "$@" | awk 'NR == FNR { loop[$1]; next } $1 in loop { print $2 "<" $3 }' truth - |
		uniq | xargs
}

# names WORKLOAD ANSWER...
names()
{
	run_workload "$1"
	same "$(answers)" "${*:2}"
	[ ! -d /results ] || cp data "/results/$1"
}

always_names()
{
	names "$@"
	same "$(answers without_kcore)" "${*:2}"
}

# On 7.3, patched or not, Debian's perf without kcore takes these modules for part
# of the one before them. "make attribution" compares that with the unpatched kernel.
module_keeps_names()
{
	case $(uname -r) in
	6.12.*) always_names "$@" ;;
	*) names "$@" ;;
	esac
}

records()
{
	"$perf" script -i data --show-mmap-events -F pid
}

# reproduce [OPTION]... ACTION
reproduce()
{
	record -e cpu-clock:u -F 1000 "${@:1:$#-1}" -- repro "${@: -1}"
}

# The ranges of the records about the reproducer's pages.
ranges()
{
	records | sed -En 's/.*PERF_RECORD_([A-Z2]+) [^[]*\[(0x1000.000\(0x[0-9a-f]+\)).*/\1 \2/p' | xargs
}

# The processes that those records name.
mappers()
{
	records | sed -En 's/.*PERF_RECORD_[A-Z2]+ ([0-9]+)\/[^[]*\[0x1000.000.*/\1/p' | sort -u | xargs
}

report_says_hot()
{
	reproduce "$1"
	same "$("$perf" report -i data --stdio -q --sort sym | awk 'NR == 1 { print $3 }')" hot
}

heap_keeps_its_name()
{
	run_workload data-heap
	same "$(data_samples | grep "^$(cut -d ' ' -f 1 truth)" | cut -f 2)" '[heap]'
}

# It grows about 3,000 times.
arena_stays_one_map()
{
	run_workload data-arena
	maps | grep -c //anon | tee count
	(($(<count) < 30))
}

# samply forgets all of a mapping that a later record overlaps.
reprotected_text_is_reported_whole()
{
	names reprotect 'own_hot<call_hot'
	records | sed -n 's/.*\[\(0x[^ ]*\) .* r-xp .guest.subject$/\1/p' | uniq -c >text
	same "$(awk '{ print $1 }' text)" 2
}

executable_stack_is_reported_once()
{
	record -e dummy -- execstack hole
	same "$(records | grep -c ' rwxp ')" 1
}

# hears_of_modules [SETPRIV-OPTION]...: does a perf so started? Prints yes or no.
hears_of_modules()
{
	[ ! -d /sys/module/alpha ] || rmmod alpha
	setpriv "$@" "$perf" record -q -N -e dummy -o data -- insmod /modules/alpha.ko || return
	"$perf" report -D -i data 2>/dev/null |
		awk '/PERF_RECORD_(MMAP|KSYMBOL).*alpha/ { heard = 1 } END { print heard ? "yes" : "no" }'
}

no_module_record()
{
	same "$(hears_of_modules)" no
}

modules_follow_kptr_restrict()
{
	local setting=/proc/sys/kernel/kptr_restrict heard

	heard=$(
		echo 1 >$setting
		hears_of_modules
		hears_of_modules --bounding-set -syslog
		echo 2 >$setting
		hears_of_modules
	) || true
	echo 0 >$setting
	same "$(xargs <<<"$heard")" 'yes no no'
}

# only_the_cgroup_is_heard ACTION [OPTION]: of two that do the same, one is in the
# cgroup. cgroup2 would need another controller too.
only_the_cgroup_is_heard()
{
	mkdir groups
	mount -t cgroup -o perf_event none groups
	mkdir -p groups/inner
	# For any other event, perf adds a dummy one that is not in the cgroup.
	record "${@:2}" -e dummy -G inner -a --no-bpf-event -- sh -c \
		"repro $1; echo \$\$ | tee inner >groups/inner/tasks; exec repro $1"
	same "$(mappers)" "$(<inner)"
}

ids_are_those_of_perfs_namespace()
{
	unshare --pid --fork --mount-proc "$perf" record -q -N "${@:2}" -e cpu-clock -o data -- repro "$1"
	same "$(mappers)" 2
}

as_nobody()
{
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	(cd /tmp && setpriv --reuid 65534 --regid 65534 --clear-groups "$@")
}

# The selftest skips what perf_event_paranoid forbids: here, its cases for a whole CPU.
a_user_hears_only_of_its_own_tasks()
{
	as_nobody side_band | awk '/^ok / && !/# SKIP/' >passed
	grep -q '\.task\.' passed
	same "$(grep -c '\.cpu\.' passed)" 0
}

function_call_interrupts()
{
	awk '$1 == "CAL:" { for (i = 2; $i ~ /^[0-9]+$/; i++) sum += $i; print sum }' /proc/interrupts
}

# Patching the kernel's text at each of the 1,000 would take thousands.
reopening_interrupts_nobody()
{
	local before

	before=$(function_call_interrupts)
	as_nobody reopen
	echo $(($(function_call_interrupts) - ${before:?})) | tee count
	(($(<count) < 500))
}

# hole_gives RECORDS [OPTION]...
hole_gives()
{
	reproduce "${@:2}" hole
	same "$(ranges)" "$1"
}

mapped='MMAP2 0x10000000(0x3000)'
unmapped="$mapped MUNMAP 0x10001000(0x1000)"

unmapped_code_is_retired()
{
	reproduce --munmap hole
	same "$(maps | awk '/^ *1000.000-/ { print $1 "@" $3 }' | xargs)" \
		'10000000-10001000@00000000 10002000-10003000@00002000'
}

inject_keeps_the_unmap_record()
{
	reproduce --munmap hole
	"$perf" inject -b -i data -o injected
	mv injected data
	same "$(ranges)" "$unmapped"
}

debians_perf_meets_no_unmap_record()
{
	record --munmap -e dummy -- perf record -q -N -e cpu-clock -o inner repro hole
	[[ $(ranges) = *MUNMAP* ]]
	mv inner data
	same "$(perf=perf ranges)" "$mapped"
}

# debians_perf_reads WORKLOAD ANSWER...: all of the recording, with no warning.
debians_perf_reads()
{
	run_workload "$1"
	same "$(perf script -i data -G -F time 2>errors | wc -l)" "$("$perf" script -i data -G -F time | wc -l)"
	perf report -i data --stdio >/dev/null 2>>errors
	same "$(<errors)" ''
	same "$(perf=perf answers)" "${*:2}"
}

through_a_pipe()
{
	[[ $(uname -r) = 6.12.* ]] || skip "perf 6.1 refuses header features that every perf 7.3 writes"
	record()
	{
		"$perf" record -q -N -o - "$@" >data
	}
	"$@"
}

a_writable_caller_keeps_its_name()
{
	user jit_caller --munmap "${frames[@]}"
	records | grep 'MUNMAP.*\[0x10000000'
	same "$(answers)" 'called_hot<jitted_caller'
}

# Unsorted, the first CPU's unmap comes before the second one's samples.
unsorted_samples_keep_their_names()
{
	taskset -p 1 $BASHPID
	user migrate --munmap -e cpu-clock:u -F 1000
	records | grep 'MUNMAP.*\[0x10000000'
	same "$("$perf" script -i data --show-round-events -F ip,sym |
		awk 'NR == FNR { loop[$1]; next } $1 in loop { print $2 }' truth - | uniq)" first_hot
}

# kmod unpacks it and calls init_module(), so the kernel knows no path.
a_compressed_module_is_found()
{
	local installed

	installed=$(modinfo -n alpha)
	xz -C crc32 "$installed"
	depmod
	# shellcheck disable=SC2064 # the name is local
	trap "unxz $installed.xz && depmod" EXIT
	modules '' 'modprobe alpha; run alpha; unload alpha'
	same "$(answers)" 'alpha_hot<alpha_run'
}

a_replaced_file_lends_no_names()
{
	cp /modules/alpha.ko .
	modules '' 'insmod alpha.ko; run alpha; unload alpha; cp /modules/beta.ko alpha.ko'
	same "$(answers)" '[unknown]<[unknown]'
}

# check DESCRIPTION COMMAND...: a case for $perf.
check()
{
	[[ $1 =~ ${ONLY:-} ]] || return 0
	tap_case "$label: $1" with_perf "$perf" "${@:2}"
}

with_perf()
{
	perf=$1
	"${@:2}"
}

list_debian()
{
	local kind own='own_hot<call_hot' first='first_hot<call_hot' alpha='alpha_hot<alpha_run'

	label="Debian's perf" perf=perf
	check 'a new module is named through kcore' names module-core "$alpha"
	check 'a reloaded module keeps its names' module_keeps_names module-reload "$alpha"
	check "a module keeps its names when its neighbour comes and goes" \
		module_keeps_names module-beside 'large_hot<large_run'
	check 'it gets no record of a module' no_module_record
	for kind in anon shared memfd file unmapped between; do
		check "text keeps its names under a copy ($kind)" names "text-$kind" "$own"
	done
	check 'text keeps its names on hugetlb pages' names text-hugetlb "$first"
	check 'DWARF callers outlast a second mapping' names dwarf-keep "$own"
	check 'DWARF callers outlast it with -a too' names dwarf-all "$own"
	check 'DWARF callers outlast a move there and back' names dwarf-back "$own"
	check 'the heap keeps its name' heap_keeps_its_name
	check "a thread's arena stays one map" arena_stays_one_map
	check 'text that is executable again is reported whole' reprotected_text_is_reported_whole
	check 'code that is moved down is named' names mremap-down "$own" 'own_after<call_hot'
	check 'code that is moved over a library is named' names mremap-file "$first"
	# That move is not reported, so the moved page keeps the name of the one that it replaces.
	check 'a move into a library leaves the rest of it' \
		names mremap-into 'second_hot<call_hot' 'second_before<call_hot' 'second_after<call_hot'
	check 'a move over one end of a library leaves the rest of it' \
		names mremap-end 'second_after<call_hot' 'second_hot<call_hot'
	check 'a move leaves no name for later code' names mremap-stale '[unknown]<call_hot'
	check "the reproducer's moved code is named" report_says_hot move
	check "the reproducer's grown code is named" report_says_hot grow
	check 'an executable stack is reported once' executable_stack_is_reported_once
	check 'only the cgroup is heard' only_the_cgroup_is_heard move
	check "ids are those of perf's namespace" ids_are_those_of_perfs_namespace move
	check 'a user hears only of its own tasks' a_user_hears_only_of_its_own_tasks
}

list_series()
{
	local alpha='alpha_hot<alpha_run' beta='beta_hot<beta_run'

	label="the series' perf" perf=new-perf
	check 'init text is named' always_names module-init 'alpha_init_hot<alpha_init_run'
	check 'two modules at one address are named' always_names module-reuse "$alpha" "$beta"
	check 'a module that is reloaded elsewhere is named' always_names module-moved "$alpha" "$beta"
	check "a module's neighbours keep their names" \
		always_names module-beside 'large_hot<large_run'
	check "another process's module is named" always_names module-other "$alpha"
	check 'a compressed module is found' a_compressed_module_is_found
	check 'a replaced module file lends no names' a_replaced_file_lends_no_names
	check 'module records follow kptr_restrict' modules_follow_kptr_restrict
	check "Debian's perf reads its pipe" through_a_pipe debians_perf_reads module-reload "$alpha"
	check "Debian's perf reads its file" debians_perf_reads module-reload "$alpha"
	check 'no flag, no unmap record' hole_gives "$mapped"
	check '--no-munmap is accepted' hole_gives "$mapped" --no-munmap
	check '--munmap shows unmapped code' hole_gives "$unmapped" --munmap
	check 'unmapped code is retired' unmapped_code_is_retired
	check 'inject keeps the unmap record' inject_keeps_the_unmap_record
	check "Debian's perf under it meets no unmap record" debians_perf_meets_no_unmap_record
	check 'a writable caller keeps its name' a_writable_caller_keeps_its_name
	check 'unsorted samples keep their names' unsorted_samples_keep_their_names
	check 'reopening an event interrupts nobody' reopening_interrupts_nobody
	check 'only the cgroup is heard' only_the_cgroup_is_heard hole --munmap
	check "ids are those of perf's namespace" ids_are_those_of_perfs_namespace hole --munmap
}

list_fallback()
{
	label="the series' perf" perf=new-perf
	check 'it records' hole_gives "$mapped"
	check 'it records with --munmap' hole_gives "$mapped" --munmap
}

for group in "${@:-}"; do
	if ! declare -F "list_$group" >/dev/null; then
		echo 'usage: cases.sh debian|series|fallback...' >&2
		exit 2
	fi
	"list_$group"
done
scratch=$(mktemp -d)
tap_run
