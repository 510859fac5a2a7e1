# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For the guest. Each workload leaves perf's recording in ./data, and in ./truth
# what the subject or a module has said of its loops. $perf is the perf to use.
# If $recorder is profev, that records, and ./data is its export.

functions=$(dirname "${BASH_SOURCE[0]}")
perf=perf recorder=perf

frames=(-e cpu-clock:u -F 1000 -g)
dwarf=(-e cpu-clock:u -F 1000 --call-graph 'dwarf,2048')
faults=(-e page-faults:u -c 1 -d)
keep_files=()

workload_names=()
declare -A workload_commands=()

# workload NAME COMMAND...
workload()
{
	workload_names+=("$1")
	workload_commands[$1]=$(printf '%q ' "${@:2}")
}

# record [OPTION]... -- COMMAND...: with no cache, so that no run affects the next.
record()
{
	if [ "$recorder" = profev ]; then
		record_with_profev "$@"
	else
		"$perf" record -q -N -o data "$@"
	fi
}

# It has perf's options, but for the event. An export moves some code to spare
# addresses, so the true ones come from the recording.
record_with_profev()
{
	[ "$1" != -a ] || set -- "$2" "$3" -a "${@:4}"
	if ! { profev record -f -o recording "${keep_files[@]}" "${@:3}" &&
	       profev export -f -o data recording; } 2>messages; then
		cat messages >&2
		return 1
	fi
	profev report --samples --json recording |
		sed -n 's/.*"address":"0x0*\([^"]*\)".*/\1/p' >addresses
}

# user ACTION OPTION...
user()
{
	record "${@:2}" -- subject "$1" >truth
}

# The kernel frees a module's memory a little later, and where the next goes depends on it.
load()
{
	insmod "/modules/$1.ko" "${@:2}" && sleep 0.1
}

unload()
{
	rmmod "$@" && sleep 0.1
}

run()
{
	echo 1 >"/sys/module/$1/parameters/run"
}

# mark MODULE, then "is at MODULE" or "is away MODULE": the kernel chooses the
# addresses, so a workload that needs one reused, or not, may have to be run again.
mark()
{
	cat "/sys/module/$1/sections/.text" >mark
}

is()
{
	local place=away

	[ "$(<"/sys/module/$2/sections/.text")" != "$(<mark)" ] || place='at'
	[ "$place" = "$1" ] || touch again
}

# A process that perf does not follow loads the module, when "ask" tells it to.
load_when_asked()
{
	mkfifo asked answered
	{ read -r <asked && load "$1"; echo >answered; } &
}

ask()
{
	echo >asked && read -r <answered
}

export -f load unload run mark is ask

# modules BEFORE DURING: the commands for before the recording, and those to record.
modules()
{
	local name

	for _ in {1..5}; do
		rm -f again
		for name in alpha beta large; do
			[ ! -d /sys/module/$name ] || unload $name
		done
		[ -d /sys/module/anchor ] || load anchor
		dmesg -C
		eval "$1"
		record -e cpu-clock -F 1000 -g -- bash -ec "$2"
		dmesg | sed -n 's/.* truth: //p' >truth
		[ -e again ] || return 0
	done
	echo 'the kernel never put the modules where this workload needs them' >&2
	return 1
}

# program COMMAND...: one whose truth is not known.
program()
{
	record -e cpu-clock -F 500 -g -- "$@" >/dev/null
}

unwound_program()
{
	record -e cpu-clock -F 200 --call-graph dwarf -- "$@" >/dev/null
}

without_truth()
{
	"$@"
	: >truth
}

# QEMU lets a CPU that spins starve the other, and with it a recorder that is there.
on_one_cpu()
(
	taskset -p 1 $BASHPID >/dev/null
	"$@"
)

with_huge_pages()
{
	echo 1 >/proc/sys/vm/nr_hugepages
	"$@"
}

# gone COMMAND: its files are not there afterwards.
gone()
{
	keep_files=(--keep-files)
	record "${frames[@]}" -- bash -ec "$1" >truth
}

workload untouched user untouched "${frames[@]}"
for name in anon shared memfd file unmapped between fixed; do
	workload "text-$name" on_one_cpu user "text_$name" "${frames[@]}"
done
workload text-hugetlb on_one_cpu with_huge_pages user text_hugetlb "${frames[@]}"
workload mremap-up user up "${frames[@]}"
workload mremap-down user down "${frames[@]}"
workload mremap-file user over "${frames[@]}"
workload mremap-into user into "${frames[@]}"
workload mremap-end user end "${frames[@]}"
workload mremap-grow user grow "${frames[@]}"
workload mremap-stale user stale "${frames[@]}"
for name in keep back down grow; do
	workload "dwarf-$name" user "$name" "${dwarf[@]}"
done
workload dwarf-all user keep -a "${dwarf[@]}"
workload reprotect user reprotect "${frames[@]}"
workload jit-merge user jit "${frames[@]}"
workload jit-caller user jit_caller "${frames[@]}"
workload jit-reuse user jit_reuse "${frames[@]}"
workload jit-on-text user jit_on_text "${frames[@]}"
workload gone-library gone 'cp /guest/libgone.so .; subject deleted'
workload gone-replaced gone 'cp /guest/older program; ./program; rm program
	cp /guest/newer program; ./program'
workload gone-container gone 'mkdir root
	unshare --mount sh -ec "mount -t tmpfs none root; cp /guest/older root; root/older"'
workload data-heap user raise_break "${faults[@]}"
workload data-arena user arena "${faults[@]}"
workload data-mremap without_truth user up "${faults[@]}"

workload module-core modules '' 'load alpha; run alpha'
workload module-init modules '' 'load alpha in_init=1'
workload module-gone modules '' 'load alpha; run alpha; unload alpha'
workload module-reload modules 'load alpha; mark alpha' \
	'unload alpha; load alpha; is at alpha; run alpha'
workload module-moved modules 'load alpha; mark alpha' \
	'unload alpha; load beta; load alpha; is away alpha; run alpha; run beta'
workload module-beside modules 'load alpha; load beta; unload alpha; load large' \
	'load alpha; run large; unload alpha; run large'
workload module-reuse modules '' \
	'load alpha; mark alpha; run alpha; unload alpha; load beta; is at beta; run beta'
workload module-probe modules '' 'modprobe alpha; run alpha'
workload module-other modules 'load_when_asked alpha' 'ask; run alpha'

javascript='for (let i = 0; i < 300; i++) JSON.parse(JSON.stringify(process.versions));
	let sum = 0; for (let i = 0; i < 2e7; i++) sum ^= i'
python='import json
for i in range(200): json.loads(json.dumps(list(range(1000))))'
compilation=(gcc -O2 -S -D_GNU_SOURCE -o /dev/null "$functions/../../../demo/work.c")
workload gcc program "${compilation[@]}"
workload gcc-dwarf unwound_program "${compilation[@]}"
workload python program /usr/bin/python3 -c "$python"
workload python-dwarf unwound_program /usr/bin/python3 -c "$python"
workload node program node --perf-basic-prof -e "$javascript"
workload node-huge on_one_cpu program node --perf-basic-prof --use-largepages=on -e "$javascript"
workload java program java -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:+PreserveFramePointer \
	-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit -cp /guest Sort
flushing=(-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xbatch -XX:ReservedCodeCacheSize=3m
	-XX:SweeperThreshold=0.01 '-XX:CompileCommand=compileonly,Work*::*' -cp /guest)
workload flush-exit program java "${flushing[@]}" \
	-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit Flush 12
workload flush-jcmd program java "${flushing[@]}" Flush 12 6
workload luajit program luajit -e 'local t = {}
for i = 1, 100000 do t[i % 1000] = tostring(i):rep(3) end
for i = 1, 2e7 do t[1] = i end'
workload modprobe program bash -ec 'for _ in {1..10}; do modprobe beta; modprobe -r beta; done'

# run_workload NAME
run_workload()
{
	rm -f /tmp/perf-*.map
	eval "${workload_commands[$1]}"
}

# without_kcore COMMAND...: hide it as a container does.
without_kcore()
{
	# shellcheck disable=SC2016 # the inner shell expands it
	unshare --mount sh -c 'mount --bind /dev/null /proc/kcore && exec "$@"' sh "$@"
}

# samples [without_kcore]: what $perf makes of ./data, as samples.awk prints it.
samples()
{
	[ -e addresses ] ||
		"$perf" script -i data -G -F ip --symfs /guest --kallsyms /dev/null >addresses 2>/dev/null
	"$@" "$perf" script -i data -F comm,ip,sym,dso --max-stack 2 --no-inline --no-demangle |
		awk -v addresses=addresses -f "$functions/samples.awk"
}

# For a recording with -d: each data address, and its map.
data_samples()
{
	"$perf" script -i data -F addr,sym,dso | awk -v OFS='\t' '{ gsub(/[()]/, ""); print $1, $NF }'
}

# The maps that the processes have at the end.
maps()
{
	"$perf" report -i data --mmaps | grep -E '^ +[0-9a-f]+-[0-9a-f]+ '
}
