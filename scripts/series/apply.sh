#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: [PART=name] apply.sh [-n] TREE
#
# Apply the series for TREE's kernel version with quilt, up to the end of PART if
# that is set. If one patch fails, none is applied.
#
#   -n   leave out the assembled patches: profev and the selftests

set -euo pipefail
. "$(dirname "$0")/../lib.sh"
. "$top/scripts/series/series-lib.sh"
. "$top/scripts/series/quilt-lib.sh"
. "$top/scripts/kernel/kbuild-lib.sh"

# Kconfig leaves new options off without a word.
name_options()
{
	local option missing=

	! stops_before events || return 0
	for option in CONFIG_PROFILING=y $(series_options "$scratch/stage"); do
		option=${option%=*}
		has_option "$tree" "${option#CONFIG_}" || missing+=" $option"
	done
	[ -z "$missing" ] || say "Turn these on in your configuration; olddefconfig does not:$missing"
}

[[ $# -eq 1 || ($# -eq 2 && $1 = -n) ]] || usage
open_tree "${*: -1}" "${PART:-}"

applied=$(applied_patches "$tree")
if [[ -f $tree/$receipt && $applied || ${applied%%$'\n'*} = "${patches[0]}" ]]; then
	die "the series is already applied to $tree, up to ${applied##*$'\n'};" \
	    "to have more or less of it, run \"make unapply\" first"
elif [ "$applied" ]; then
	die "quilt has other patches applied in $tree, up to ${applied##*$'\n'}; pop them first"
elif held=$(part_held_by "$tree"); then
	die "the series is already applied to $tree, up to the part \"$held\", though not by quilt"
fi
[ "$baseline" != 2.6.0-test2 ] || series_files | verify_pristine "$tree" "$tree"
[ $# -eq 2 ] || assemble

# A trial without quilt names the hunk that fails, if one does.
series_files | copy_files "$tree" "$scratch/trial"
apply_series "$scratch/trial"

series_files | copy_files "$tree" "$scratch/stage"
push_series "$scratch/stage"
carry_over "$scratch/stage" < <(series_files)
say "Applied ${#patches[@]} patches for Linux $baseline${PART:+, up to the end of $PART,} to $tree"
name_options
