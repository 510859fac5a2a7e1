#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: edit.sh
#
# Make a tree of your own with the series applied by quilt: build/edit or, with
# KERNEL=7.3, build/7.3/edit.

set -euo pipefail
. "$(dirname "$0")/../lib.sh"
. "$top/scripts/series/quilt-lib.sh"

[ $# -eq 0 ] || usage
tree=$(edit_tree)

if [ ! -d "$tree" ]; then
	need source quilt mail
	pristine=$("$top/scripts/kernel/source.sh")
	copy_tree "$pristine" "$tree"
fi
[ -s "$tree/.pc/applied-patches" ] || "$top/scripts/series/apply.sh" -n "$tree"
say "Edit the files in $tree, then: make refresh test PATCH=name${KERNEL:+ KERNEL=$KERNEL}"
