#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: tap.sh KERNEL_DIR SUITE_DIR...
#
# Run each SUITE_DIR/run.sh, merge their TAP into one stream and close with
# "N passed, N failed, N skipped". A suite that does not begin with its plan,
# does not keep to it, bails out or exits non-zero counts as a failure.

set -euo pipefail
. "$(dirname "$0")/lib.sh"

passed=0 failed=0 skipped=0

# result VERDICT DESCRIPTION
result()
{
	if [ "$1" != ok ]; then
		failed=$((failed + 1))
	elif [[ ${2^^} =~ \#\ *SKIP ]]; then
		skipped=$((skipped + 1))
	else
		passed=$((passed + 1))
	fi
	echo "$1 $((passed + failed + skipped)) - $suite: $2"
}

# Sets $planned, $seen and, if the stream itself is wrong, $fault.
read_tap()
{
	local line

	while IFS= read -r line || [ "$line" ]; do
		if [[ $line =~ ^(ok|not\ ok)(\ +([0-9]+))?(\ +-)?(\ +(.*))?$ ]]; then
			seen=$((seen + 1))
			[ "$planned" ] || fault=${fault:-a result came before the plan}
			[ "${BASH_REMATCH[3]:-$seen}" = "$seen" ] ||
				fault=${fault:-result $seen is numbered ${BASH_REMATCH[3]}}
			result "${BASH_REMATCH[1]}" "${BASH_REMATCH[6]:-case $seen}"
		elif [[ $line =~ ^1\.\.([0-9]+)\ *(.*) ]]; then
			[ -z "$planned" ] || fault=${fault:-it has two plans}
			planned=${BASH_REMATCH[1]} remark=${BASH_REMATCH[2]}
		elif [[ $line = 'Bail out!'* ]]; then
			fault=${fault:-$line}
		elif [[ $line = \#* ]]; then
			printf '%s\n' "$line"
		elif [[ $line && $line != 'TAP version '* ]]; then
			printf '# %s\n' "$line"
		fi
	done
}

# judge KERNEL_DIR SUITE_DIR
judge()
{
	local planned='' remark='' seen=0 fault='' status=0 failed_before=$failed runner

	suite=$(basename "$2")
	exec 3< <("$2/run.sh" "$1" </dev/null)
	runner=$!
	read_tap <&3
	wait "$runner" || status=$?

	if [ -z "$planned" ]; then
		fault=${fault:-it printed no plan}
	elif [ "$planned" -ne "$seen" ]; then
		fault=${fault:-it planned $planned results and gave $seen}
	elif [[ $planned -eq 0 && ${remark^^} != *SKIP* ]]; then
		fault=${fault:-it planned nothing and gave no reason}
	fi
	# Status 1 after a failed case says nothing new.
	[[ $status -eq 0 || ($status -eq 1 && $failed -gt $failed_before) ]] ||
		fault="${fault:+$fault; }it exited with status $status"

	if [ "$fault" ]; then
		result 'not ok' "$fault"
	elif [ "$planned" -eq 0 ]; then
		result ok "all cases $remark"
	fi
}

[ $# -ge 2 ] || usage
for folder in "${@:2}"; do
	[ -x "$folder/run.sh" ] || die "there is no test suite $folder/run.sh"
done

echo 'TAP version 13'
for folder in "${@:2}"; do
	judge "$1" "$folder"
done
echo "1..$((passed + failed + skipped))"
echo "$passed passed, $failed failed, $skipped skipped"
[ "$failed" -eq 0 ]
