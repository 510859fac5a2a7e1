# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# The cases of run.sh about "record --call-graph dwarf" that need no guest.

# snapshots OPTION...: a script in which one process runs a program twice, each time elsewhere.
snapshots()
{
	gcc -D_GNU_SOURCE -O2 -fomit-frame-pointer "$@" -o snapshot "$suite/programs/snapshot.c"
	echo 'origin flags=1 machine=x86_64 register_mask=0xff0fff'
	for space in 1 2; do
		echo "exec pid=4000001 from=4000001 space=$space name=snapshot"
		./snapshot $space
	done
}

# stacks: of each sample in perf.data, the functions that are the program's own.
stacks()
{
	quiet_perf script --no-inline -F ip,sym | awk -v RS= '{
		for (i = 2; i <= NF; i += 2)
			if ($i ~ /^(compare|sort_two|main|_start)$/)
				printf "%s ", $i
		printf ";"
	}'
}

case_perf_unwinds_a_snapshot_however_the_program_was_linked()
{
	for options in -pie -no-pie -static-pie -fuse-ld=lld -Wl,-z,noseparate-code; do
		snapshots $options | exported
		same "$options $(stacks)" "$options $(printf 'compare sort_two main _start ;%.0s' 1 2)"
	done
}

case_a_stray_mapping_of_a_program_does_not_mislead_the_unwinder()
{
	snapshots >lines
	{
		head -n 2 lines
		sed -n '3s/start=[0-9]* end=[0-9]*/start=65536 end=69632/p' lines
		sed -n '3,/^sample/p' lines
		echo 'sample pid=4000001 start=65536'
		grep -m 1 ^sample lines
	} | exported
	[[ $(stacks) = 'compare sort_two main _start ;'*';compare sort_two main _start ;' ]]
}

case_frame_pointers_serve_where_a_snapshot_cannot()
{
	snapshots >lines
	sed 's/^exec.*space=\(.\).*/&\nload space=\1 start=1 end=2/' lines | exported
	same "$(stacks)" 'compare ;compare ;'
	quiet_perf script -F ip,dso >places
	has places '1 (/tmp/perf-4000001.map)'

	# Those of a 32-bit program, too few, and none of the stack.
	for change in s/registers=2/registers=1/ s/registers=2,0/registers=2/ 's/bytes=.*//'; do
		sed "$change" lines | exported
		same "$(stacks)" 'compare ;compare ;'
	done

	snapshots -Wl,--no-eh-frame-hdr | exported
	same "$(stacks)" 'compare ;compare ;'
	has err "2 samples cannot be unwound, the first in $PWD/snapshot"
}

case_hotspot_unwinds_a_snapshot()
{
	need_hotspot
	snapshots | exported
	same "$(in_hotspot '^(compare|sort_two|main)$')" 'compare;main;sort_two;'
}

case_samply_unwinds_a_snapshot()
{
	need_samply
	snapshots | exported
	same "$(in_samply)" 'snapshot compare;snapshot compare;'
	jq -e '[.threads[].stackTable.length] | max >= 6' samply.json
}
