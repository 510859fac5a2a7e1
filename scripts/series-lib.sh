# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Reading and applying a series. Source lib.sh first.

# select_series BASELINE: set $series, $patch_dir and the array $patches, whose
# names are relative to $patch_dir. $mailed is $patches less the local-only ones.
select_series()
{
	local name rest

	case $1 in
	2.6.0-test2) series=${top:?}/series patch_dir=$top/patches ;;
	*) series=$top/patches/$1/series patch_dir=$top/patches/$1 ;;
	esac
	[ -f "$series" ] || die "$series is missing"
	! grep -q $'\r\\|^\xef\xbb\xbf' "$series" ||
		die "$series has DOS line ends or a byte order mark; save it as plain Unix text"

	patches=() mailed=()
	while read -r name rest || [ "$name" ]; do
		[[ $name && $name != \#* ]] || continue
		[ -f "$patch_dir/$name" ] || die "$series names $name, which is not in $patch_dir"
		[[ ! $rest || $rest = \#* ]] || die "$series: unexpected \"$rest\" after $name"
		[[ " ${patches[*]} " != *" $name "* ]] || die "$series names $name twice"
		patches+=("$name")
		[[ ${rest,,} =~ \#[[:space:]]*local-only$ ]] || mailed+=("$name")
	done <"$series"
	[ "${#patches[@]}" -gt 0 ] || die "$series names no patch"
}

# files_of PATCH...: the files that the patches change, create or remove.
files_of()
{
	awk 'previous ~ /^--- / && /^\+\+\+ / {
		split($2 == "/dev/null" ? previous : $0, word)
		sub("^[^/]*/", "", word[2])
		print word[2]
	} { previous = $0 }' "$@" </dev/null | sort -u
}

# series_files: the files that the selected series touches.
series_files()
{
	files_of "${patches[@]/#/$patch_dir/}"
}

# copy_files FROM TO: copy those of the files named on stdin that FROM has.
copy_files()
{
	local file

	mkdir -p "$2"
	while read -r file; do
		[ -f "$1/$file" ] || continue
		mkdir -p "$2/$(dirname "$file")"
		cp --preserve=mode "$1/$file" "$2/$file"
		chmod u+w "$2/$file"
	done
}

# try_patch DIR PATCH [OPTION]...: apply with offsets but no fuzz.
try_patch()
{
	LC_ALL=C patch -d "$1" -p1 --fuzz=0 --force --no-backup-if-mismatch \
		--reject-file=- "${@:3}" <"$2" 2>&1
}

# apply_patch DIR PATCH: try_patch, or die naming the hunks that fail.
apply_patch()
{
	local output

	output=$(try_patch "$1" "$2") && return
	awk '/^patching file / { file = $3 ": "; next }
	     !/succeeded|out of [0-9]+ hunk/ { print "  " file $0 }' <<<"$output" >&2
	die "${2#"$top"/} does not apply"
}

# apply_series DIR: apply the selected series, without quilt's records.
apply_series()
{
	local name

	for name in "${patches[@]}"; do
		apply_patch "$1" "$patch_dir/$name"
	done
}

# run_quilt DIR ARG...: quilt on the selected series, whatever ~/.quiltrc says.
run_quilt()
{
	(
		cd "$1" || exit
		unset "${!QUILT_@}"
		LC_ALL=C QUILT_PATCHES=$patch_dir QUILT_SERIES=$series quilt --quiltrc=- "${@:2}"
	)
}
