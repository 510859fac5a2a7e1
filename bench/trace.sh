# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A tighter measure for fork on 6.12, where the state of the allocators moves a
# whole operation by hundreds of instructions. QEMU logs each instruction that
# runs in the files that the series touches, in SRCU or in a module, and the
# lines between two marker system calls are counted.

# address_of KERNEL_DIR SYMBOL
address_of()
{
	awk -v name="$2" '$3 == name { print $1; found = 1; exit } END { exit !found }' \
		"$1/System.map" || die "$1/System.map lacks $2"
}

# text_range KERNEL_DIR OBJECT: where the object's .text was linked, as START+SIZE.
text_range()
{
	local offset symbol address

	read -r offset symbol < <(objdump -t "$1/$2" |
		awk '$2 == "g" && $4 == ".text" { print $1, $NF; exit }')
	address=$(address_of "$1" "$symbol") || exit
	printf '%#x+%d' $((0x$address - 0x$offset)) \
		"$(size -A "$1/$2" | awk '$1 == ".text" { print $2 }')"
}

# trace_options KERNEL_DIR LOG: set $trace to options for boot.sh, and $begin and
# $end to the markers' addresses.
trace_options()
{
	local object filter

	begin=$(address_of "$1" __ia32_sys_getppid)
	end=$(address_of "$1" __ia32_sys_getpgrp)
	filter=0x$begin+1,0x$end+1,0x$(address_of "$1" _end)..0xff000000
	for object in $(changed_objects "$1") kernel/rcu/srcutree.o; do
		filter+=,$(text_range "$1" "$object")
	done

	trace=(-q -d -q "exec,nochain" -q -dfilter -q "$filter" -q -D -q "$2")
	if qemu-system-i386 -help | grep -e -singlestep >/dev/null; then
		trace+=(-q -singlestep)
	else
		trace+=(-q -global -q tcg-accel.one-insn-per-tb=on)
	fi
}

# recount LOG OUTPUT: the guest's output, with the log's counts for its costs.
recount()
{
	awk -v begin="/$begin/" -v end="/$end/" '
	FNR != NR {
		if (!size && !(size = rounds / lines) || rounds % lines)
			exit 1
		$4 = count[++used]
		while (used % size)
			$4 = count[++used] < $4 ? count[used] : $4
		print
		next
	}
	/^Stopped|^cpu_io_recompile/ { instructions--; next }	# logged, but not run
	index($0, begin) { instructions = 0; inside = 1; next }
	index($0, end) && inside { count[++rounds] = instructions; inside = 0; next }
	{ instructions++ }
	END { exit !rounds }' lines="$(wc -l <"$2")" "$1" "$2" ||
		die "QEMU's instruction log does not match what the guest ran"
}
