# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Reading and applying a series. Source lib.sh first.

# select_series BASELINE [PART]: set $series, $patch_dir and what read_series sets,
# for the series up to the end of PART, or for all of it.
select_series()
{
	case $1 in
	2.6.0-test2) series=${top:?}/series patch_dir=$top/patches ;;
	*) series=$top/patches/$1/series patch_dir=$top/patches/$1 ;;
	esac
	last_part=${2:-}
	read_series
}

# read_series: read the patches of $series, as far as $last_part, into these arrays.
# Their names are relative to $patch_dir.
#
#   patches       all of them, each with its $part_of
#   required      those that are not local-only
#   mailed        those of them that are not under "# posting: none", each with its $posting_of
#   postings      the postings of those; without "# posting:" lines, one called "all"
#   parts         the parts that were read; without "# part:" lines, one called "all"
#   later_parts   the parts after $last_part
read_series()
{
	local name rest part=all posting=all

	[ -f "$series" ] || die "$series is missing"
	! grep -q $'\r\\|^\xef\xbb\xbf' "$series" ||
		die "$series has DOS line ends or a byte order mark; save it as plain Unix text"

	patches=() required=() mailed=() postings=() parts=() later_parts=()
	declare -gA part_of=() posting_of=()
	while read -r name rest || [ "$name" ]; do
		[[ "$name $rest" != '# part: '* ]] || part=${rest#part: }
		[[ "$name $rest" != '# posting: '* ]] || posting=${rest#posting: }
		[[ $name && $name != \#* ]] || continue
		if [ "$part" != "$last_part" ] && is_among "$last_part" "${parts[@]}"; then
			is_among "$part" "${later_parts[@]}" || later_parts+=("$part")
			continue
		fi
		[ -f "$patch_dir/$name" ] || die "$series names $name, which is not in $patch_dir"
		[[ ! $rest || $rest = \#* ]] || die "$series: unexpected \"$rest\" after $name"
		! is_among "$name" "${patches[@]}" || die "$series names $name twice"
		patches+=("$name")
		part_of[$name]=$part
		is_among "$part" "${parts[@]}" || parts+=("$part")
		[[ ! ${rest,,} =~ \#[[:space:]]*local-only$ ]] || continue
		required+=("$name")
		[ "$posting" != none ] || continue
		mailed+=("$name")
		posting_of[$name]=$posting
		is_among "$posting" "${postings[@]}" || postings+=("$posting")
	done <"$series"
	[ "${#patches[@]}" -gt 0 ] || die "$series names no patch"
	[ -z "$last_part" ] || is_among "$last_part" "${parts[@]}" ||
		die "there is no part \"$last_part\"; PART must be one of: ${parts[*]}"
}

# stops_before PART: does the selected series end before that part?
stops_before()
{
	is_among "$1" "${later_parts[@]}"
}

# part_suffix: "-PART" if the selected series stops early, for the name of a folder.
part_suffix()
{
	[ "${#later_parts[@]}" -eq 0 ] || echo "-$last_part"
}

# work_on_copy: from now on, use a copy of the selected series' patches.
work_on_copy()
{
	local copy=${scratch:?}/patches

	rm -rf "$copy"
	printf '%s\n' "${patches[@]}" | copy_files "$patch_dir" "$copy"
	cp "$series" "$copy/series"
	series=$copy/series patch_dir=$copy
}

# assemble: for a modern kernel, make the patches of patches/recipes in
# $patch_dir/assembled, which stays locked, and add them to the selected series.
assemble()
{
	local new=${scratch:?}/assembled

	is_modern "${baseline:?}" && [ -d "$top/patches/recipes" ] || return 0
	! stops_before recorder || return 0
	exec 7<"$patch_dir"
	flock 7
	rm -rf "$new"
	"$top/scripts/series/assemble.sh" "$new" || exit
	if ! diff -rq -x series "$new" "$patch_dir/assembled" >/dev/null 2>&1; then
		rm -rf "$patch_dir/assembled"
		mv "$new" "$patch_dir/assembled"
	fi
	add_assembled
}

# add_assembled: add those patches as they were last made, at the end of the recorder part.
add_assembled()
{
	local folder=$patch_dir/assembled name last=${required[-1]}

	[ -d "$folder" ] || return 0
	for name in "${required[@]}"; do
		[ "${part_of[$name]}" != recorder ] || last=$name
	done
	(cd "$patch_dir" && printf '%s\n' assembled/*.patch) |
		awk -v last="$last" 'NR == FNR { names = names "\n" $0; next }
			{ print $0 ($1 == last ? names : "") }' - "$series" >"$folder/series.$$"
	mv "$folder/series.$$" "$folder/series"
	series=$folder/series
	read_series
}

# patches_of POSTING
patches_of()
{
	local name

	for name in "${mailed[@]}"; do
		[ "${posting_of[$name]}" != "$1" ] || echo "$name"
	done
}

# is_shared NAME: is that patch in a folder that several series draw on?
is_shared()
{
	[[ $1 = common/* || $1 = modern/* ]]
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

# changed_files: those of them that the kernel has already.
changed_files()
{
	awk '/^\+\+\+ / && previous ~ /^--- / {
		split($2 == "/dev/null" ? previous : $0, word)
		sub("^[^/]*/", "", word[2])
		if (!seen[word[2]]++ && previous !~ "^--- /dev/null")
			print word[2]
	} { previous = $0 }' "${patches[@]/#/$patch_dir/}" | sort
}

# created_files: the others.
created_files()
{
	comm -23 <(series_files) <(changed_files)
}

# filter_patch keep|drop LIST PATCH: PATCH's diff for the files in LIST, or for the others.
filter_patch()
{
	sed '1,/^---$/d' "$3" | list=$2 awk -v mode="$1" '
		BEGIN { while ((getline file <ENVIRON["list"]) > 0) listed[file] }
		old > 0 || new > 0 || /^\\/ { old -= /^[- ]|^$/; new -= /^[+ ]|^$/; shown = 1 }
		!shown && /^@@ / {
			old = split($2, part, ",") > 1 ? part[2] + 0 : 1
			new = split($3, part, ",") > 1 ? part[2] + 0 : 1
			shown = 1
		}
		shown { if (wanted) print; shown = 0; next }
		{ heading = heading $0 "\n" }
		/^(---|\+\+\+) / && $2 != "/dev/null" { file = $2; sub("^[^/]*/", "", file) }
		/^\+\+\+ / {
			wanted = (file in listed) == (mode == "keep")
			if (wanted)
				printf "%s", heading
			heading = ""
		}'
}

# copy_files FROM TO: copy those of the files named on stdin that FROM has.
copy_files()
{
	local file to present=()

	mkdir -p "$2"
	to=$(realpath "$2")
	while read -r file; do
		[ ! -f "$1/$file" ] || present+=("$file")
	done
	[ "${#present[@]}" -eq 0 ] || (cd "$1" && cp --parents --preserve=mode "${present[@]}" "$to")
	chmod -R u+w "$to"
}

# try_patch DIR PATCH [OPTION]...: apply with offsets but no fuzz.
try_patch()
{
	LC_ALL=C patch -d "$1" -p1 --fuzz=0 --force --no-backup-if-mismatch \
		--reject-file=- "${@:3}" <"$2" 2>&1
}

# apply_patch DIR PATCH [NAME]: try_patch into $patch_output, or die naming the hunks that fail.
apply_patch()
{
	local name=${3:-$2}

	patch_output=$(try_patch "$1" "$2") && return
	awk '/^patching file / { file = $3 ": "; next }
	     !/succeeded|out of [0-9]+ hunk/ { print "  " file $0 }' <<<"$patch_output" >&2
	die "${name#"$top"/} does not apply"
}

# apply_part DIR LIST PATCH: as apply_patch, for the files in LIST alone.
apply_part()
{
	filter_patch keep "$2" "$3" >"${scratch:?}/part.diff"
	apply_patch "$1" "$scratch/part.diff" "$3"
}

# apply_series DIR: apply the selected series, without quilt's records.
apply_series()
{
	local name

	for name in "${patches[@]}"; do
		apply_patch "$1" "$patch_dir/$name"
	done
}

# remove_series DIR: undo the patches, or fail if DIR lacks one that is required.
remove_series()
{
	local i patch

	for ((i = ${#patches[@]} - 1; i >= 0; i--)); do
		patch=$patch_dir/${patches[i]}
		is_among "${patches[i]}" "${required[@]}" ||
			try_patch "$1" "$patch" --reverse --dry-run >/dev/null || continue
		try_patch "$1" "$patch" --reverse >/dev/null || return
	done
}

# holds_series TREE: does TREE have the required patches, by whatever means?
holds_series()
{
	rm -rf "${scratch:?}/reversed"
	series_files | copy_files "$1" "$scratch/reversed"
	remove_series "$scratch/reversed"
}

# part_held_by TREE: print the last part up to which TREE has the series, or fail.
part_held_by()
(
	select_series "${baseline:?}"
	until holds_series "$1"; do
		[ "${#parts[@]}" -gt 1 ] || exit
		select_series "$baseline" "${parts[-2]}"
	done
	echo "${parts[-1]}"
)

# verify_pristine DIR NAME: check the files named on stdin against the recorded
# checksums. Only 2.6.0-test2 has them: its hunks have too little context to
# notice an edit, whereas the others have point releases to allow for.
verify_pristine()
{
	local file recorded checksums=$top/patches/2.6.0-test2/checksums

	[ -f "$checksums" ] || die "$checksums is missing"
	while read -r file; do
		recorded=$(awk -v file="$file" '$2 == file { print $1 }' "$checksums")
		if [ -z "$recorded" ]; then
			[ ! -e "$1/$file" ] || die "$2/$file exists, but the series creates it"
		elif [ ! -f "$1/$file" ]; then
			die "$2/$file is missing"
		elif [ "$(sha256sum <"$1/$file")" != "$recorded  -" ]; then
			die "$2/$file has been edited: it differs from pristine 2.6.0-test2"
		fi
	done
}

# header_of PATCH: its subject, a blank line and its changelog.
header_of()
{
	sed -e '/^---$/,$d' -e '1s/^Subject: *//' "$1"
}
