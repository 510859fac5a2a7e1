#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: checkpatch.sh KIND FILE...
#
# Run 6.12's checkpatch.pl --strict on patches or source files, less the rules
# that scripts/checkpatch-ignore lists for KIND.

set -euo pipefail
. "$(dirname "$0")/lib.sh"

[ $# -ge 2 ] || usage
pristine=$("$top/scripts/source.sh")
ignored=$(awk -v kind="$1" '$1 == kind { printf "%s,", $2 }' "$top/scripts/checkpatch-ignore")
[ "$ignored" ] || die "scripts/checkpatch-ignore knows no kind \"$1\""

options=(--root="$pristine" --strict --quiet --terse --no-summary --show-types --no-signoff
	 --ignore="${ignored%,}")
[[ $2 = *.patch ]] || options+=(--file)

printf '%s\0' "${@:2}" | xargs -0 -n 4 -P "$(nproc)" \
	perl "$pristine/scripts/checkpatch.pl" "${options[@]}"
