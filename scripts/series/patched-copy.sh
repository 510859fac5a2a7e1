#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: [PART=name] patched-copy.sh [TREE]
#
# Leave a copy of Linux $KERNEL, or of the pristine TREE, in build/VERSION/patched,
# with the series applied up to the end of PART, and name its new files. It shares
# no file with its source, and an edit to it is never lost.

set -euo pipefail
. "$(dirname "$0")/../lib.sh"
. "$top/scripts/series/series-lib.sh"

list_new_files()
{
	local name file

	for name in "${patches[@]}"; do
		for file in $(files_of "$patch_dir/$name"); do
			[ -e "$pristine/$file" ] || printf '  %-14s%s\n' "${part_of[$name]}" "$file"
		done
	done | awk '!seen[$2]++'
	for file in tools/profev tools/testing/selftests/profile_events; do
		[ ! -d "$copy/$file" ] || printf '  %-14s%s\n' recorder "$file/"
	done
}

[ $# -le 1 ] || usage
if [ "${1:-}" ]; then
	baseline=$(baseline_of_tree "$1")
else
	baseline=$(chosen_baseline)
fi
select_series "$baseline" "${PART:-}"
pristine=${1:-$("$top/scripts/kernel/source.sh")}
origin="$(realpath "$pristine") $(version_of "$pristine")"
copy=$build/$baseline/patched
lock "$copy.lock"

if [ ! -d "$copy" ]; then
	[ ! -s "$pristine/.pc/applied-patches" ] || die "$pristine is patched; name a pristine tree"
	copy_tree "$pristine" "$copy"
	echo "$origin" >"$copy/.id"
fi
[ "$(cat "$copy/.id")" = "$origin" ] ||
	die "$copy is a copy of another source; remove it, or move it away"
[ ! -s "$copy/.pc/applied-patches" ] || "$top/scripts/series/unapply.sh" "$copy"
"$top/scripts/series/apply.sh" "$copy"

echo "The patched tree is $copy"
echo "Its new files, and the parts that bring them:"
list_new_files | grep . || echo '  none'
echo "There, \"quilt applied\" lists the patches and \"quilt files -a\" all that they change."
