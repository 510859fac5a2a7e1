#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: refresh.sh TREE PATCH
#
# TREE, or if that is empty the tree of "make edit", has the whole series applied
# by quilt, and edits on top. Fold the edits of the files that PATCH touches, and
# of files new to "quilt add", into PATCH.
#
# "quilt refresh" on a patch in the middle would leave the later ones with stale
# line numbers, and a hunk without context then lands in the wrong place without
# a word. So git rebases the later patches, and those that moved are rewritten.
# The same is done for every other series that lists a patch which changed.

set -euo pipefail
. "$(dirname "$0")/../lib.sh"
. "$top/scripts/series/series-lib.sh"
. "$top/scripts/series/quilt-lib.sh"
. "$top/scripts/series/git-lib.sh"

# find_patch NAME: set $target to its index. ".patch" may be left out, and so may
# a shared folder, unless the kernel has a patch of its own by that name.
find_patch()
{
	local i name=${1%.patch}.patch matches=()

	for i in "${!patches[@]}"; do
		[ "${patches[i]#"$baseline"/}" != "$name" ] || { target=$i && return; }
		[[ /${patches[i]} != */"$name" ]] || matches+=("$i")
	done
	[ "${#matches[@]}" -eq 1 ] || die "PATCH= must name one of: ${patches[*]#"$baseline"/}"
	target=${matches[0]}
}

# commit_of BRANCH INDEX: the commit of that patch.
commit_of()
{
	echo "$1~$((${#patches[@]} - 1 - $2))"
}

# Spell out both counts, and keep only the function's name.
plain_hunk_headers()
{
	sed -E '/^@@ /{
		s/ ([-+][0-9]+) / \1,1 /; s/ (\+[0-9]+) @@/ \1,1 @@/
		s/ @@[^(]*\<(\w+) ?\(.*/ @@ \1()/; / @@ \w+\(\)$/!s/ @@ .*/ @@/
	}'
}

# diff_of BRANCH INDEX CONTEXT
diff_of()
{
	scratch_git show --format= --no-renames -U"$3" "$(commit_of "$1" "$2")" |
		sed '/^index [0-9a-f]*\.\./d'
}

# new_diff INDEX: the 2.6.0-test2 patches quote as little as they can.
new_diff()
{
	if is_modern "$baseline" || is_shared "${patches[$1]}"; then
		diff_of series "$1" 3
	else
		diff_of series "$1" 0 | plain_hunk_headers
	fi
}

# The receipt's first line is for the list of patches, the rest for their result.
# With another list, the user has been at work with quilt and it says nothing.
check_same_series()
{
	(cd "$tree" && head -n 1 "$receipt" | sha256sum --status -c) 2>/dev/null || return 0
	(cd "$scratch/git" && sed 1d "$tree/$receipt" | sha256sum --status -c) ||
		die "the series has changed since it was applied to $tree; a refresh would undo that"
}

commit_edits()
{
	local file

	{
		files_of "$patch_dir/${patches[target]}"
		comm -23 <(quilt_files "$tree") <(series_files)
	} | copy_files "$tree" "$scratch/git"
	while read -r file; do
		cmp -s "$tree/$file" "$scratch/git/$file" ||
			say "Leaving out the edit to $file, which ${patches[target]} does not touch"
	done < <(quilt_files "$tree")

	scratch_git add -Af
	! scratch_git diff --cached --quiet || die "no file of ${patches[target]} has been edited"
	scratch_git branch before
	scratch_git commit -q -m "fixup! $(scratch_git rev-parse "$(commit_of before "$target")")"
	scratch_git rebase -q -i --autosquash base >/dev/null 2>&1 ||
		die "the edit overlaps lines of a later patch than ${patches[target]}; nothing changed"
}

# draft_of INDEX: where the patch's new text waits until every series has taken it.
draft_of()
{
	echo "$scratch/drafts/$(realpath --relative-to="$top" "$patch_dir/${patches[$1]}")"
}

# has_changed INDEX. A shared patch has context, and cannot have the line numbers
# of every kernel: it has those of 2.6.0-test2, where no hunk may need an offset.
# Context counts there too, since a stored hunk may quote lines that the series adds.
has_changed()
{
	local filter=''

	! is_shared "${patches[$1]}" || ! is_modern "$baseline" || filter='/^@@ /d'
	[ "$(diff_of before "$1" 3 | sed "$filter")" != "$(diff_of series "$1" 3 | sed "$filter")" ]
}

# draft_patch INDEX LIST: with a new diff for the files in LIST.
draft_patch()
{
	local patch=$patch_dir/${patches[$1]}

	{ sed '/^---$/q' "$patch" && filter_patch drop "$2" "$patch" && new_diff "$1"; } |
		install -D -m 644 /dev/stdin "$(draft_of "$1")"
}

draft_patches()
{
	local i

	series_files >"$scratch/concerned"
	for i in "${!patches[@]}"; do
		[[ ${patches[i]} = assembled/* ]] || ! has_changed "$i" ||
			draft_patch "$i" "$scratch/concerned"
	done
}

# Start $scratch/git with what the selected series' kernel has of the files concerned.
copy_concerned_files()
{
	local pristine

	rm -rf "$scratch/git"
	mkdir "$scratch/git"
	[ "$(comm -23 "$scratch/concerned" <(created_files))" ] || return 0
	is_modern "$baseline" ||
		die "a patch that 2.6.0-test2 shares may touch only files that the series creates"
	pristine=$(KERNEL=$baseline SOURCE='' "$top/scripts/kernel/source.sh")
	copy_files "$pristine" "$scratch/git" <"$scratch/concerned"
}

# As the branch "before" has it, or as drafted.
commit_again()
{
	if [ -f "$(draft_of "$1")" ]; then
		apply_part "$scratch/git" "$scratch/concerned" "$(draft_of "$1")"
		scratch_git add -Af
		scratch_git commit -q --allow-empty -m "${patches[$1]}"
	else
		scratch_git cherry-pick --keep-redundant-commits "$(commit_of before "$1")" >/dev/null
	fi
}

# carry_to BASELINE: rebase that series on the drafts. Only the files that those
# touch take part, so for a common patch no kernel tree is needed.
carry_to()
{
	local baseline=$1 series patch_dir patches i name

	select_series "$baseline"
	for i in "${!patches[@]}"; do
		[ ! -f "$(draft_of "$i")" ] || files_of "$(draft_of "$i")" "$patch_dir/${patches[i]}"
	done | sort -u >"$scratch/concerned"
	[ -s "$scratch/concerned" ] || return 0

	copy_concerned_files
	commit_base
	for name in "${patches[@]}"; do
		apply_part "$scratch/git" "$scratch/concerned" "$patch_dir/$name"
		scratch_git add -Af
		scratch_git commit -q --allow-empty -m "$name"
	done
	scratch_git branch before
	scratch_git reset -q --hard base
	for i in "${!patches[@]}"; do
		(commit_again "$i") 2>/dev/null ||
			die "the edit would break ${patches[i]} in the $baseline series; nothing changed"
	done
	for i in "${!patches[@]}"; do
		[ ! -f "$(draft_of "$i")" ] || ! is_modern "$baseline" || continue
		! has_changed "$i" || draft_patch "$i" "$scratch/concerned"
	done
}

save_drafts()
{
	local file

	find "$scratch/drafts" -type f -printf '%P\n' | sort | while read -r file; do
		cp "$scratch/drafts/$file" "$top/$file"
		say "Rewrote $file"
	done
}

[ $# -eq 2 ] || usage
need mail
set -- "${1:-$(edit_tree)}" "$2"
open_tree "$1"
! has_assembled "$tree" || add_assembled
find_patch "$2"
[[ ${patches[target]} != assembled/* ]] ||
	die "${patches[target]} is assembled from tests/ or tools/; make the change there"
[ "$(applied_patches "$tree")" = "$(printf '%s\n' "${patches[@]}")" ] ||
	die "$tree must have the whole series applied by quilt, and nothing else"

stage=$scratch/stage
stage_applied "$stage"
pop_regardless "$stage"
rm -rf "$stage/.pc"
cp -a "$stage" "$scratch/git"

commit_base
commit_patches "${patches[@]}"
check_same_series
commit_edits
draft_patches
for other in "${baselines[@]}"; do
	[[ $other = "$baseline" || ! -d $top/patches/$other ]] || carry_to "$other"
done
save_drafts

# The tree's files are right as they are; quilt's backups are not.
push_series "$stage"
carry_over "$stage" </dev/null
