#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: unapply.sh TREE
#
# Take the series out of TREE again: all of it, or nothing. An edit that would
# be lost is a reason to refuse.

set -euo pipefail
. "$(dirname "$0")/../lib.sh"
. "$top/scripts/series/series-lib.sh"
. "$top/scripts/series/quilt-lib.sh"

# The stage is back at the baseline: patch it anew and compare with the tree.
check_nothing_is_lost()
{
	local name file

	cp -a "$stage" "$scratch/expected"
	for name in "${applied[@]}"; do
		[[ " ${patches[*]} " = *" $name "* ]] ||
			die "quilt has applied $name in $tree, which is not in the series; pop it first"
		apply_patch "$scratch/expected" "$patch_dir/$name"
	done
	while read -r file; do
		cmp -s "$scratch/expected/$file" "$tree/$file" ||
			die "$tree/$file has been edited since the series was applied"
	done < <(quilt_files "$tree")
}

[ $# -eq 1 ] || usage
open_tree "$1"
! has_assembled "$tree" || add_assembled
stage=$scratch/stage

mapfile -t applied < <(applied_patches "$tree")
if [ "${#applied[@]}" -eq 0 ]; then
	! part_held_by "$tree" >/dev/null ||
		die "the series is in $tree, but quilt did not put it there and cannot take it out"
	die "the series is not applied to $tree"
fi

stage_applied "$stage"
pop_regardless "$stage"
rm -rf "$stage/.pc"
(cd "$tree" && sha256sum --status -c "$receipt" 2>/dev/null) || check_nothing_is_lost

carry_over "$stage" < <(quilt_files "$tree")
say "Removed ${#applied[@]} patches from $tree"
