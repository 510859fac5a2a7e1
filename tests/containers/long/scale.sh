# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2154
# profev beside 2,000 processes with 1,000,000 code mappings, and beside a tenth of that.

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
