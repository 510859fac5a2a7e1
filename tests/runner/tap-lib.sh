# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The runner through which the shell suites print TAP, on the host or in a guest.
# A suite sources it, sets $scratch to a folder, lists its cases and runs them:
#
#	tap_case 'it boots' boots "$kernel"	a description, then a function or command
#	tap_case 'it traces' skip 'no tracefs'	a case that is known not to apply
#	tap_run					or "tap_run 4", for four at a time
#
# A case runs in a subshell, in an empty folder, and fails at its first failing
# command. "skip REASON" ends it as skipped. The output of a failed case becomes
# comments; of any other, only the lines that begin with "# " are shown.
# tap_run returns 1 if a case failed. Do not call it in a condition or before
# "||", where bash ignores "set -e". "tap_skip_all REASON" ends the whole suite.

tap_descriptions=() tap_commands=()

tap_case()
{
	tap_descriptions+=("$1")
	tap_commands+=("$(printf '%q ' "${@:2}")")
}

skip()
{
	echo "$*" >"$tap_folder.skipped"
	exit 0
}

tap_skip_all()
{
	echo "1..0 # SKIP $*"
	exit 0
}

# tap_start INDEX: run a case, and leave its status and output beside its folder.
tap_start()
(
	tap_folder=${scratch:?}/case-$1
	set +e
	(
		set -eE
		trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: failed: $BASH_COMMAND" \
			>>"$tap_folder.log"' ERR
		mkdir "$tap_folder"
		cd "$tap_folder"
		eval "${tap_commands[$1]}"
	) >>"$tap_folder.log" 2>&1
	echo $? >"$tap_folder.status"
)

# tap_report INDEX
tap_report()
{
	local folder=$scratch/case-$1 result="$(($1 + 1)) - ${tap_descriptions[$1]}"

	if ! grep -qsx 0 "$folder.status"; then
		echo "not ok $result"
		cat -v "$folder.log" | tail -n 100 | awk '{ sub(/^(# )?/, "# ") } 1'
		return 1
	fi
	[ ! -e "$folder.skipped" ] || result+=" # SKIP $(paste -s "$folder.skipped")"
	echo "ok $result"
	cat -v "$folder.log" | awk '/^# /'
}

# shellcheck disable=SC2120
tap_run()
{
	local tap_jobs=${1:-1} tap_count=${#tap_commands[@]} tap_pids=() tap_at tap_status=0

	printf 'TAP version 13\n1..%d\n' "$tap_count"
	for ((tap_at = 0; tap_at < tap_count; tap_at++)); do
		if ((tap_jobs == 1)); then
			# Not in the background, where the case would ignore SIGINT.
			tap_start $tap_at
		else
			while ((${#tap_pids[@]} < tap_count && ${#tap_pids[@]} < tap_at + tap_jobs)); do
				tap_start ${#tap_pids[@]} &
				tap_pids+=($!)
			done
			wait "${tap_pids[tap_at]}"
		fi
		tap_report $tap_at || tap_status=1
	done
	return $tap_status
}
