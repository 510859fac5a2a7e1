#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: [PART=name] [SIGNOFF=1] [REROLL=N] mbox.sh [TREE]
#
# Write the series as mail into build/mbox/VERSION/, and print its recipients
# and the command that would send it. Nothing is sent and TREE is only read.
# Without TREE, the series is the one for Linux $KERNEL. With PART, the mail
# ends with that part, and goes into build/mbox/VERSION-PART/.
#
# A series with a cover-POSTING.txt for each posting gets a folder for each.
# All but the first are then RFCs.

set -euo pipefail
. "$(dirname "$0")/../lib.sh"
. "$top/scripts/series/series-lib.sh"
. "$top/scripts/series/git-lib.sh"

read_settings()
{
	local identity

	format=(--cover-letter --cover-from-description=subject --numbered --no-signature)
	case ${SIGNOFF:-0} in
	0) ;;
	1) format+=(--signoff) ;;
	*) die "SIGNOFF must be 1 or 0, not \"$SIGNOFF\"" ;;
	esac
	if [ "${REROLL:-}" ]; then
		[[ $REROLL =~ ^[1-9][0-9]*$ ]] || die "REROLL must be a number, not \"$REROLL\""
		format+=("--reroll-count=$REROLL")
	fi

	identity=$(git -C "$top" -c user.useConfigOnly=true var GIT_AUTHOR_IDENT 2>/dev/null) ||
		die "you have no git identity, and the mail needs an author;" \
		    "set user.name and user.email with \"git config --global\""
	author_name=${identity%% <*}
	author_email=${identity#*<}
	author_email=${author_email%%>*}
}

# Start $scratch/git with the tree's files, less whatever it has of the series.
copy_baseline()
{
	local held

	(select_series "$baseline" && series_files) | copy_files "$tree" "$scratch/git"
	if held=$(part_held_by "$tree"); then
		(select_series "$baseline" "$held" && remove_series "$scratch/git")
	fi
	is_modern "$baseline" ||
		files_of "${mailed[@]/#/$patch_dir/}" | verify_pristine "$scratch/git" "$tree"
}

# find_base_commit CHECKOUT: print its HEAD, if the files that we patch are as they are there.
find_base_commit()
{
	local files

	[ -e "$1/.git" ] || return 0
	mapfile -t files < <(scratch_git ls-tree -r --name-only base)
	[ "$(scratch_git ls-tree -r base -- "${files[@]}")" = \
	  "$(git -C "$1" ls-tree -r HEAD -- "${files[@]}" 2>/dev/null)" ] || return 0
	git -C "$1" rev-parse HEAD
}

# name_base COVER: git has named our scratch commit there, which nobody else has.
name_base()
{
	local line

	line="This applies to Linux $(version_of "$tree")."
	[ -z "$base_commit" ] || line+="\n\nbase-commit: $base_commit"
	sed -i "s/^base-commit: $(scratch_git rev-parse base)\$/$line/" "$1"
}

# has_mail PART: is a patch of that part mailed?
has_mail()
{
	local name

	is_among "$1" "${parts[@]}" "${later_parts[@]}" ||
		die "a cover letter names the part \"$1\", which the series lacks"
	for name in "${mailed[@]}"; do
		[ "${part_of[$name]}" != "$1" ] || return 0
	done
	return 1
}

# cover_text FILE: a line "Include: PATH" stands for that file of the project.
# What follows "Part: NAME" is left out unless that part is mailed; "Part: all" ends it.
cover_text()
{
	local line wanted=yes

	while IFS= read -r line || [ "$line" ]; do
		case $wanted:$line in
		*':Part: all') wanted=yes ;;
		*':Part: '*) has_mail "${line#* }" && wanted=yes || wanted=no ;;
		'yes:Include: '*)
			cat "$top/${line#* }" || die "$1 includes a file that cannot be read"
			;;
		yes:*) printf '%s\n' "$line" ;;
		esac
	done <"$1" | sed '1s/^Subject: *//'
}

# write_mail FOLDER COVER [OPTION]...: the patches in $names, which come after the first $earlier.
write_mail()
{
	local text cover=$top/patches/$baseline/$2 tip=series~$((${#mailed[@]} - earlier - ${#names[@]}))

	[ -f "$cover" ] || die "$cover is missing"
	text=$(cover_text "$cover")
	scratch_git branch -f posting "$tip"
	scratch_git config branch.posting.description "$text"
	scratch_git format-patch -q "${format[@]}" "${@:3}" --base=base -o "$scratch/mail/$1" \
		"posting~${#names[@]}..posting"
	name_base "$scratch/mail/$1"/*0000-cover-letter.patch
	# Debian's b4 0.12 cannot read a From: or Subject: that is folded.
	perl -0777 -pi -e 's/\A.*?\n\n/$& =~ s,\n(?=[ \t]),,gr/se' "$scratch/mail/$1"/*.patch
}

# One a line, as "address (role)". 2.6.0-test2 has no get_maintainer.pl.
find_recipients()
{
	if is_modern "$baseline"; then
		(cd "$tree" && perl scripts/get_maintainer.pl --nogit --nogit-fallback --nofixes \
			"${names[@]/#/$patch_dir/}")
	else
		echo 'linux-kernel@vger.kernel.org (open list)'
	fi
}

# print_command FOLDER: maintainers and the main list are addressed; the others get a copy.
print_command()
{
	local line address field

	printf 'git send-email'
	while read -r line; do
		address=$(grep -oE '[^ <"]+@[^ >"]+' <<<"$line" | head -n 1)
		case $line in
		*'(maintainer'* | *'(supporter'* | linux-kernel@*) field=to ;;
		*) field=cc ;;
		esac
		printf ' \\\n\t--%s=%q' "$field" "$address"
	done <"$scratch/recipients"
	printf ' \\\n\t%q/*.patch\n' "$1"
}

# write_posting FOLDER COVER [OPTION]...: and say how to send it.
write_posting()
{
	write_mail "$@"
	find_recipients >"$scratch/recipients"
	[ -z "$1" ] || cp "$scratch/recipients" "$scratch/mail/$1/recipients"

	[ "$earlier" -eq 0 ] || echo
	echo "Wrote a cover letter and ${#names[@]} patches to $out${1:+/$1}"
	[ "${SIGNOFF:-0}" = 1 ] || echo "They have no Signed-off-by; SIGNOFF=1 adds yours."
	printf '\nRecipients:\n'
	sed 's/^/  /' "$scratch/recipients"
	printf '\nNothing was sent. Try this with --dry-run first:\n\n'
	print_command "$out${1:+/$1}"
}

write_postings()
{
	local posting names=("${mailed[@]}") earlier=0 rfc=()

	if [[ -f $top/patches/$baseline/cover-letter.txt || ${postings[0]} = all ]]; then
		write_posting '' cover-letter.txt
		return
	fi
	for posting in "${postings[@]}"; do
		mapfile -t names < <(patches_of "$posting")
		write_posting "$posting" "cover-$posting.txt" "${rfc[@]}"
		earlier=$((earlier + ${#names[@]})) rfc=(--rfc)
	done
}

[ $# -le 1 ] || usage
need mail
read_settings
need send-email || say "The mail can be written without those, but not sent."
tree=${1:-$("$top/scripts/kernel/source.sh")}
baseline=$(baseline_of_tree "$tree")
tree=$(source_of "$tree")
checkout=$tree
[ "${1:-}" ] || checkout=$build/$baseline/source
select_series "$baseline" "${PART:-}"
out=$build/mbox/$baseline$(part_suffix)

make_scratch
copy_baseline
commit_base
commit_patches "${mailed[@]}"
base_commit=$(find_base_commit "$checkout")
write_postings >"$scratch/report"

mkdir -p "$build/mbox"
rm -rf "$out"
mv "$scratch/mail" "$out"
cat "$scratch/report"
