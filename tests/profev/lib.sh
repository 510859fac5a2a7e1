# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# What profev's cases have in common, on the host and in a guest.

. "$top/tests/runner/tap-lib.sh"

# run_cases FILE...: run the cases of these files, or those that match $CASES. A function
# called case_* runs with $version 3, and one called both_* with 1 and with 3.
run_cases()
{
	local file name description version

	for file; do
		# shellcheck source=/dev/null
		. "$file"
	done
	while read -r name version; do
		description=${name#*_}
		[[ $name = case_* ]] || description+=", version $version"
		tap_case "${description//_/ }" with_version "$version" "$name"
	done < <(sed -n 's/^\(case_.*\)()$/\1 3/p; s/^\(both_.*\)()$/\1 1\n\1 3/p' "$@" |
		 grep -e "${CASES:-}")
	tap_run
}

# with_version VERSION CASE
with_version()
{
	version=$1
	"$2"
}

# craft: make a recording, of the version under test, from the script on standard input.
craft()
{
	"$programs/craft" "$version"
}

# expect STATUS ARGUMENT...: run profev into the files "out" and "err".
expect()
{
	local status=0

	profev "${@:2}" >out 2>err || status=$?
	[ "$status" -eq "$1" ] || die "profev ${*:2}: status $status, not $1: $(cat err)"
}

# has FILE TEXT
has()
{
	grep -qF -- "$2" "$1" || die "no \"$2\" in: $(cat "$1")"
}

# refused TEXT ARGUMENT...: profev fails, says TEXT and prints no result.
refused()
{
	expect 1 "${@:2}"
	has err "$1"
	[ ! -s out ] || die "a result was printed: $(cat out)"
}

# attributions: the process and image of each sample of the script on standard input.
attributions()
{
	craft >recording
	expect 0 report --samples recording
	cut -f 5,6 out | tr '\t\n' ' ;'
}

same()
{
	[ "$1" = "$2" ] || die "got \"$1\", not \"$2\""
}

# hostile NAME: a recording that has NAME as a process, a file, a module and a section.
hostile()
{
	craft >recording <<-END
		fork pid=1 space=1 name=$1
		exec pid=2 from=2 space=2 name=$1
		load space=1 start=0x1000 end=0x2000 flags=1 name=$1
		load-kernel start=0x8000 end=0x9000 name=$1%00$1
		sample pid=1 start=0x1000
		sample pid=2 start=0x8000 flags=16
	END
}

# rows: the count, name and image of each row of the table in "out".
rows()
{
	sed '1,3d; s/[0-9.]*%//; s/^ *//' out | tr -s ' ' | tr '\n' ';'
}

# json EXPRESSION: its value in Perl, where $_ is the object in "out". That parser is not ours.
json()
{
	perl -MJSON::PP -0777 -ne "\$_ = decode_json(\$_); print join ' ', $1" out
}

# overwrite FILE OFFSET BYTES: BYTES may hold backslash escapes.
overwrite()
{
	printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}
