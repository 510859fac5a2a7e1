#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: make-patch.sh [--check]
#
# Write patches/6.12/selftests.patch, which puts the event suite into the
# kernel's selftests. It is head.txt, then the files in files/, then the suite's
# sources less baselines/ and modules/shims/.
#
#   --check   change nothing, and fail if the patch is out of date

set -euo pipefail
. "$(dirname "$0")/../../../scripts/lib.sh"

export LC_ALL=C
events=$top/tests/events
here=$events/kselftest
output=$top/patches/6.12/selftests.patch
target=tools/testing/selftests/profile_events

stage_files()
{
	cp -r "$here/files" "$scratch/files"
	mv "$scratch/files/gitignore" "$scratch/files/.gitignore"
	(cd "$events" && cp --parents ./*.[ch] {cases,lib,modules}/*.[ch] modules/Kbuild \
		"$scratch/files")
	mv "$scratch/files/modules.mk" "$scratch/files/modules/Makefile"
}

# In git's form, the only one that can make a file executable.
print_new_file()
{
	local path=$target/$1 mode=100644

	[[ $1 != *.sh ]] || mode=100755
	printf 'diff --git a/%s b/%s\nnew file mode %s\n' "$path" "$path" "$mode"
	diff -u --label /dev/null --label "b/$path" /dev/null "$scratch/files/$1" || [ $? -eq 1 ]
}

[[ $# -eq 0 || $* = --check ]] || usage
make_scratch
stage_files
{
	cat "$here/head.txt"
	find "$scratch/files" -type f -printf '%P\n' | sort | while read -r file; do
		print_new_file "$file"
	done
} >"$scratch/patch"

cmp -s "$scratch/patch" "$output" && exit
[ $# -eq 0 ] || die "${output#"$top"/} is out of date: run tests/events/kselftest/make-patch.sh"
cp "$scratch/patch" "$output"
say "Wrote ${output#"$top"/}"
