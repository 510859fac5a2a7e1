# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2154
# profev beside 1,000,000 code mappings, and over 1,000 rotations.

# measure WHAT ARGUMENT...: run profev, and add its costs to the table.
measure()
{
	/usr/bin/time -o cost -f '%e %U %S %M' profev "${@:2}" >/dev/null
	awk -v what="$1" -v size="$(stat -c %s data)" '{
		printf "# %-34s %8.1f %8.1f %9d %9d\n", what, $1, $2 + $3, $4, size / 1024
	}' cost
}

# beside PROCESSES
beside()
{
	printf '# %-34s %8s %8s %9s %9s\n' "$1 processes, $(($1 * 500)) mappings" \
		seconds CPU 'peak KiB' 'file KiB'
	background actor crowd "$1" 500 0
	wait_until test -e ready

	measure 'record a command' record -o data -- actor spin 300
	is_whole
	measure 'record the whole system' record -f -a -o data -- actor spin 300
	measure 'report on that' report data
	is_whole
	same "$(profev trace -ri data | grep -c crowd/library)" $(($1 * 500))
}

case_nothing_is_unattributed_or_lost_beside_200_processes()
{
	beside 200
}

case_nothing_is_unattributed_or_lost_beside_2000_processes()
{
	beside 2000
}

# footprint PID: its resident KiB and descriptors, then the files and KiB of its row.
footprint()
{
	kill -STOP "$1"
	echo "$(awk '$1 == "RssAnon:" { print $2 }' "/proc/$1/status")" \
		"$(find "/proc/$1/fd" -mindepth 1 | wc -l)" \
		"$(find row -type f | wc -l)" "$(du -sk row | cut -f 1)"
	kill -CONT "$1"
}

has_rotated()
{
	local last

	last=$(printf '%s\n' row/*[0-9] | sed 's/.*-//' | sort | tail -n 1)
	[[ $last =~ ^[0-9]+$ ]] && ((10#$last >= $1))
}

case_memory_descriptors_and_kept_files_stay_flat_over_1000_rotations()
{
	local early late recorder

	mkdir row
	background sh -c 'while :; do cp /guest/actor new && mv new prog && ./prog spin 3
		actor threads 3; done'
	background profev record --stacks --keep-files --rotate 0.05s --keep 5 -o row/r 2>log
	recorder=$!
	wait_until has_rotated 200
	read -ra early < <(footprint $recorder)
	wait_until has_rotated 1200
	read -ra late < <(footprint $recorder)
	kill $recorder
	wait $recorder
	echo "# KiB of memory, descriptors, files, KiB on disk: ${early[*]}; 1,000 later: ${late[*]}"

	has log '0 samples and 0 records lost'
	! grep warning log || die "a file was not kept"
	((late[0] <= early[0] + 1024 && late[1] <= early[1] + 32 && late[2] <= 60)) ||
		die "something has grown"
	same "$(find row -maxdepth 1 -type f | wc -l)" 5
	for file in row/*[0-9]; do
		ln -sf "$file" data
		is_whole
	done
}
