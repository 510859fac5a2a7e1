#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: checksums.sh TREE
#
# Rewrite patches/2.6.0-test2/checksums from a pristine 2.6.0-test2 tree, to which
# every hunk must apply at the very line that it names.

set -euo pipefail
. "$(dirname "$0")/../lib.sh"
. "$top/scripts/series/series-lib.sh"

[ $# -eq 1 ] || usage
[ "$1" ] || die "name a pristine 2.6.0-test2 tree: TREE=folder"
version=$(version_of "$1")
[ "$version" = 2.6.0-test2 ] || die "$1 is Linux $version, not pristine 2.6.0-test2"
baseline=2.6.0-test2
select_series $baseline
make_scratch
! part_held_by "$1" >/dev/null || die "$1 is not pristine: the series is applied to it"

series_files | copy_files "$1" "$scratch/files"
(cd "$scratch/files" && find . -type f -printf '%P\n' | LC_ALL=C sort | xargs -r sha256sum) \
	>"$scratch/checksums"
for name in "${patches[@]}"; do
	apply_patch "$scratch/files" "$patch_dir/$name"
	! awk '/^patching file / { file = $3 } /offset/ { print "  " file ": " $0 }' \
		<<<"$patch_output" | grep . >&2 ||
		die "$name applies only with an offset; correct the numbers in its @@ lines"
done
cp "$scratch/checksums" "$top/patches/2.6.0-test2/checksums"
say "Recorded $(wc -l <"$scratch/checksums") files in patches/2.6.0-test2/checksums"
