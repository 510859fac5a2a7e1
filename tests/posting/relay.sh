# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Makes cases of the results that a guest prints.

. "$(dirname "${BASH_SOURCE[0]}")/../runner/tap-lib.sh"

# failed TEXT
failed()
{
	echo "$1"
	return 1
}

# relay LABEL COMMAND...: run it now, and list each result of its TAP as a case.
# It is a failed case too if it ends badly, or does not keep to its plan.
relay()
{
	local status=0 output=${scratch:?}/relayed count=0 line name

	# Not in a condition, where "set -e" would do nothing.
	"${@:2}" >"$output" &
	wait $! || status=$?
	while IFS= read -r line; do
		[[ $line =~ ^(ok|not\ ok)\ [0-9]+\ (-\ )?(.*) ]] || continue
		count=$((count + 1)) name="$1: ${BASH_REMATCH[3]}"
		if [ "${BASH_REMATCH[1]}" != ok ]; then
			tap_case "$name" failed "$(comments_on "$line" <"$output")"
		elif [[ $name =~ (.*)\ \#\ SKIP\ *(.*) ]]; then
			tap_case "${BASH_REMATCH[1]}" skip "${BASH_REMATCH[2]}"
		else
			tap_case "$name" true
		fi
	done <"$output"
	if ((!count)) || ! grep -qx "1\.\.$count" "$output" ||
	   { ((status)) && ! { ((status == 1)) && grep -q '^not ok' "$output"; }; }; then
		tap_case "$1: it runs to its end" failed "status $status, after: $(tail "$output")"
	fi
}

# comments_on RESULT: those after it, or in a kselftest those from its RUN on.
comments_on()
{
	result=$1 awk '$0 == ENVIRON["result"] { found = 1; next }
		/^(ok|not ok) |^# +RUN / { if (found) exit; text = ""; running = /^#/ }
		/^#/ && (found || running) { text = text $0 "\n" }
		END { printf "%s", text }'
}
