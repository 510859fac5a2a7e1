# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Sourced by run.sh and tools.sh.

. "$(dirname "${BASH_SOURCE[0]}")/../attribution/functions/lib.sh"
. "$top/tests/host/lib.sh"
. "$top/tests/posting/relay.sh"

posting=$top/tests/posting

# What cases.sh runs.
add_programs()
{
	local cc=(gcc -O2 -Wall -Wextra -Werror)

	need guest perf
	add_subject
	"${cc[@]}" -o "${scratch:?}/bin/repro" "$posting/repro.c"
	"${cc[@]}" -static -z execstack -o "$scratch/bin/execstack" "$posting/repro.c"
	"${cc[@]}" -o "$scratch/bin/reopen" "$posting/reopen.c"
}
