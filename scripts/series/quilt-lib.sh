# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Changing a user's tree, all or nothing. Source lib.sh and series-lib.sh first.
#
# quilt never runs in the user's tree. It runs on a copy of the files concerned,
# the stage, and only a finished stage is carried over. The files that this
# replaces wait in a journal, from which an interrupted change is rolled back:
# at once, or by the next call if we were killed.

journal_name=.profile-events-journal

# What the tree looked like when we left it; lets a later series remove this one.
receipt=.pc/.profile-events

# run_quilt DIR ARG...: quilt on the selected series, whatever ~/.quiltrc says.
run_quilt()
(
	cd "$1" || exit
	unset "${!QUILT_@}"
	LC_ALL=C QUILT_PATCHES=${patch_dir:?} QUILT_SERIES=${series:?} quilt --quiltrc=- "${@:2}" 2>&1
)

# edit_tree: where "make edit" keeps its tree.
edit_tree()
{
	local baseline

	baseline=$(chosen_baseline) || exit
	if [ "$baseline" = 6.12 ]; then
		echo "${build:?}/edit"
	else
		echo "$build/$baseline/edit"
	fi
}

# open_tree DIR [PART]: set $tree, $baseline and $scratch, and select the series.
open_tree()
{
	[ "$1" ] || die "name the kernel tree: TREE=folder"
	[ -d "$1" ] || die "$1: no such folder"
	tree=$(realpath "$1")
	exec 8<"$tree"
	flock -n 8 || die "another command is changing $tree"
	make_scratch
	[ ! -d "$tree/$journal_name" ] || say "An earlier change to $tree was cut short; undoing it"
	roll_back
	baseline=$(baseline_of_tree "$tree") || exit
	select_series "$baseline" "${2:-}"
	need quilt
}

# applied_patches DIR: the patches that quilt has applied there, oldest first.
applied_patches()
{
	[ ! -f "$1/.pc/applied-patches" ] || cat "$1/.pc/applied-patches"
}

# has_assembled DIR: are assembled patches among them?
has_assembled()
{
	grep -qs '^assembled/' "$1/.pc/applied-patches"
}

# quilt_files DIR: the files that those patches touch.
quilt_files()
{
	local name

	applied_patches "$1" | while read -r name; do
		find "$1/.pc/$name" -type f ! -name .timestamp -printf '%P\n'
	done | sort -u
}

# quilt_records DIR: the files of quilt's own.
quilt_records()
{
	[ ! -d "$1/.pc" ] || find "$1/.pc" -type f -printf '.pc/%P\n'
}

# stage_applied STAGE: copy the patched files of $tree and quilt's records.
stage_applied()
{
	{ quilt_files "$tree" && quilt_records "$tree"; } | copy_files "$tree" "$1"
}

# pop_regardless STAGE: restore quilt's backups, whatever the patches say now.
pop_regardless()
{
	local output

	# quilt trusts these over its environment, and the project may have moved.
	rm -f "$1"/.pc/.quilt_{patches,series}
	applied_patches "$1" >"${scratch:?}/applied"
	output=$(series=$scratch/applied run_quilt "$1" pop -a -f -q) || die "quilt: $output"
}

# push_series STAGE: apply the selected series and write the receipt.
push_series()
{
	local output files

	output=$(run_quilt "$1" push -q --fuzz=0 "${patches[-1]:?}") || die "quilt: $output"
	mapfile -t files < <(quilt_files "$1")
	(cd "$1" && sha256sum .pc/applied-patches "${files[@]}" >"$receipt")
}

# check_writable: of the files named on stdin, and the folders they are in.
check_writable()
{
	local file path

	while read -r file; do
		path=$tree/$file
		while [ "${#path}" -ge "${#tree}" ]; do
			# Root may write anywhere, so look at the mode as well.
			[[ ! -e $path || (-w $path && $(stat -L -c %A "$path") = *w*) ]] ||
				die "$path is read-only"
			path=${path%/*}
		done
	done
}

# mirror FROM: make each file named on stdin, in $tree, what it is in FROM.
mirror()
{
	local file folder

	while read -r file; do
		folder=$(dirname "$file")
		if [ -f "$1/$file" ]; then
			mkdir -p "$tree/$folder"
			cp -p --remove-destination "$1/$file" "$tree/$file"
		else
			rm -f "$tree/$file"
			(cd "$tree" && rmdir -p "$folder" 2>/dev/null) || true
		fi
	done
}

roll_back()
{
	local journal=$tree/$journal_name

	[ -d "$journal" ] || return 0
	if [ -f "$journal/files" ]; then
		mirror "$journal/saved" <"$journal/files"
		rm "$journal/files"
	fi
	rm -rf "$journal"
}

# carry_over STAGE: move $tree to the state of STAGE in the files named on stdin
# and in quilt's records.
carry_over()
{
	local journal=$tree/$journal_name file

	{ cat && quilt_records "$1" && quilt_records "$tree"; } | sort -u >"$scratch/files"
	grep -v '^\.pc/.*/' "$scratch/files" | check_writable

	trap 'trap "" HUP INT TERM; roll_back; rm -rf "$scratch"' EXIT
	mkdir -p "$journal/saved"
	while read -r file; do
		[ ! -f "$tree/$file" ] || (cd "$tree" && cp -p --parents "$file" "$journal/saved")
	done <"$scratch/files"

	# The journal counts for as long as it holds the list.
	cp "$scratch/files" "$journal/files.new"
	mv "$journal/files.new" "$journal/files"
	mirror "$1" <"$scratch/files"
	rm "$journal/files"
	rm -rf "$journal"
}
