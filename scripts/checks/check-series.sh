#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: check-series.sh 2.6.0-test2|6.12|7.3
#
# Check what can be checked of a series without a kernel tree.

set -euo pipefail
. "$(dirname "$0")/../lib.sh"
. "$top/scripts/series/series-lib.sh"

faults=0

fault()
{
	say "$*"
	faults=$((faults + 1))
}

check_patch()
{
	local patch=$patch_dir/$1

	grep -q '^Subject: .' <(head -n 1 "$patch") || fault "$1: the first line is no Subject:"
	grep -qx -- --- "$patch" || fault "$1: no --- line ends the changelog"
	[ "$(header_of "$patch" | sed 1d | wc -w)" -gt 0 ] || fault "$1: no changelog"
	! grep -qE '^(From|[A-Z][a-z-]*-by): ' <(header_of "$patch") ||
		fault "$1: names an author or a sign-off, which is for \"make mbox\" to add"
	(cd / && git apply --numstat "$patch") >/dev/null || fault "$1: not a well-formed diff"
}

check_checksums()
{
	local file

	while read -r file; do
		fault "$file: the series and its checksums disagree; run \"make checksums\""
	done < <(awk '{ print $2 }' "$top/patches/$baseline/checksums" | sort |
		 comm -3 - <(changed_files))
}

check_listing()
{
	local patch

	for patch in "$top/patches/$baseline"/*.patch; do
		[[ " ${patches[*]} " = *" ${patch#"$patch_dir"/} "* || ! -e $patch ]] ||
			fault "${patch#"$top"/} is not in the series"
	done
	is_modern "$baseline" || [[ " ${patches[*]}" != *" modern/"* ]] ||
		fault "$series names a patch of modern/"
	for patch in "$top"/patches/{common,modern}/*.patch; do
		[ ! -e "$patch" ] || cut -d ' ' -f 1 "$top/series" "$top"/patches/*/series |
			grep -xF "${patch#"$top"/patches/}" >/dev/null ||
			fault "${patch#"$top"/} is in no series"
	done
	[ "${patches[*]:0:${#required[@]}}" = "${required[*]}" ] ||
		fault "$series: local-only patches must come last"
	[ "${required[*]:0:${#mailed[@]}}" = "${mailed[*]}" ] ||
		fault "$series: the mailed patches must come first"
}

check_covers()
{
	local cover covers=(letter) folder=patches/$baseline

	[[ -f $top/$folder/cover-letter.txt || ${postings[0]} = all ]] || covers=("${postings[@]}")
	for cover in "${covers[@]}"; do
		grep -qs '^Subject: .' "$top/$folder/cover-$cover.txt" ||
			fault "$folder/cover-$cover.txt is missing or has no Subject:"
	done
}

# So that no kernel's own lines can get into a patch that all of them take.
check_common()
{
	local name file

	changed_files >"$scratch/changed"
	for name in "${patches[@]}"; do
		[[ $name = common/* ]] || continue
		for file in $(files_of "$patch_dir/$name" | comm -12 - "$scratch/changed"); do
			fault "$name: touches $file, which the series does not create"
		done
	done
}

# A new file arrives whole: only a later part may extend it. A Makefile gains a
# line with each file that it builds.
check_new_files()
{
	local name file creator
	local -A creator_of=()

	created_files | sed -E '/(^|\/)(Makefile|Kbuild)$/d' >"$scratch/created"
	for name in "${required[@]}"; do
		for file in $(files_of "$patch_dir/$name" | comm -12 - "$scratch/created"); do
			creator=${creator_of[$file]:=$name}
			[[ $creator = "$name" || ${part_of[$creator]} != "${part_of[$name]}" ]] ||
				fault "$name: changes $file, which $creator of the same part creates"
		done
	done
}

[[ $# -eq 1 && " ${baselines[*]} " = *" $1 "* ]] || usage
baseline=$1
need mail
make_scratch
select_series "$baseline"

check_listing
check_covers
check_common
check_new_files
is_modern "$baseline" || check_checksums

work_on_copy
assemble
for name in "${patches[@]}"; do
	check_patch "$name"
done

[ "$faults" -eq 0 ] || die "the $baseline series has $faults faults"
say "The ${#patches[@]} patches for $baseline are well formed"
