#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: [PART=name] [GUEST_ARCH=arm64] kernel-dir.sh run|test [TREE]
#
# Print the kernel to boot: TREE, if its image is fit for the purpose, or without
# TREE our own Linux $KERNEL, built first if need be. Say which it is.

set -euo pipefail
. "$(dirname "$0")/../lib.sh"
. "$top/scripts/series/series-lib.sh"

# missing_options LEVEL
missing_options()
{
	local version part level options option

	while read -r version part level options; do
		[ "$version" != modern ] || ! is_modern "$baseline" || version=$baseline
		[[ ($version = any || $version = "$baseline") && $level = "$1" ]] || continue
		! stops_before "$part" || continue
		for option in $options; do
			grep -qx "CONFIG_$option=y" "$kernel/.config" || printf ' CONFIG_%s' "$option"
		done
	done <"$top/configs/required"
}

check_options()
{
	local missing

	missing=$(missing_options run)
	[ "$purpose" != test ] || missing+=$(missing_options test)
	[ -z "$missing" ] || die "$kernel needs these options built in:$missing"

	missing=$(missing_options advised)
	[[ $purpose != test || ! $missing ]] || say "note: the tests catch more with$missing"
}

# The age of the patch files says nothing: a fresh clone is newer than any image.
# So the tree must hold today's patches, and the image be newer than the tree.
check_age()
{
	local file

	[ ! "$kernel/.config" -nt "$image" ] || die "$image is older than .config; rebuild it"
	while read -r file; do
		[ ! "$source/$file" -nt "$image" ] ||
			die "$image is older than the series ($file is newer); rebuild it"
	done < <(series_files | grep '\.[chS]$' | grep -vE '^(Documentation|samples|tools)/')
}

check_part()
{
	local held

	held=$(part_held_by "$source") ||
		die "$source lacks the series, or has another version of it; apply it and rebuild"
	! stops_before "$held" ||
		die "$source has the series up to the part \"$held\"; give PART=$held"
	[ "$held" = "${parts[-1]}" ] ||
		die "$source has the series only up to the part \"$held\", or another version of" \
		    "the rest; give PART=$held, or apply the rest and rebuild"
}

check_tree()
{
	baseline=$(baseline_of_tree "$kernel")
	source=$(source_of "$kernel")
	select_series "$baseline" "${PART:-}"
	need guest
	make_scratch

	check_part
	[ -f "$kernel/.config" ] ||
		die "$kernel has no .config: configure and build that kernel first"
	[[ ${GUEST_ARCH:-} != arm64 || $(arch_of "$kernel") = arm64 ]] ||
		die "ARCH=arm64, but $kernel is built for $(arch_of "$kernel")"
	image=$(image_of "$kernel")
	check_options
	check_age
}

[[ $# -le 2 && ${1:-} =~ ^(run|test)$ ]] || usage
purpose=$1
[[ ${GUEST_ARCH:-} =~ ^(|i386|x86_64|arm64)$ ]] ||
	die "ARCH=$GUEST_ARCH: the guests are i386, x86_64 and arm64"

if [ "${2:-}" ]; then
	kernel=$(realpath -m "$2")
	check_tree
else
	baseline=$(chosen_baseline)
	select_series "$baseline" "${PART:-}"
	need source kernel guest
	kernel=$("$top/scripts/kernel.sh")
fi
say "Using Linux $(version_of "$kernel") ($(arch_of "$kernel")) in $kernel"
echo "$kernel"
