#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: deps.sh GROUP...
#
# Install the missing packages of the named groups of scripts/packages.
# Without apt, or with INSTALL_PACKAGES=no, list them and fail instead.

set -euo pipefail
. "$(dirname "$0")/lib.sh"

[ $# -gt 0 ] || usage

present()
{
	case $1 in
	/*) [ -e "$1" ] ;;
	*::*) perl -M"$1" -e 1 2>/dev/null ;;
	git-*) [ -x "$(git --exec-path 2>/dev/null)/$1" ] ;;
	*) command -v "$1" >/dev/null ;;
	esac
}

# 7.3 is not installed but fetched, by source.sh.
wants_source_package()
{
	[[ ${KERNEL:-6.12} = 6.12 && ! ${SOURCE:-} && ! -e $build/6.12/source ]]
}

find_missing()
{
	local group package probe

	missing=()
	while read -r group package probe; do
		[[ " $* " = *" $group "* && " ${missing[*]} " != *" $package "* ]] || continue
		[ "$group" != source ] || wants_source_package || continue
		present "$probe" || missing+=("$package")
	done <"$top/scripts/packages"
}

# Of apt's many lines, those about the download and the packages that we named.
show_progress()
{
	local IFS='|'

	sed -unE "s/^(Need to get|Fetched|Setting up (${missing[*]})[ :]).*/  &/p" >&2
}

give_up()
{
	[[ " ${missing[*]} " != *" linux-source-6.12 "* ]] ||
		say "In place of linux-source-6.12, SOURCE= can name a 6.12 tree or tarball."
	grep -qsx ID=debian /etc/os-release ||
		say "Other systems have other names: see \"Away from Debian\" in Documentation/applying.md."
	die "$1; install these, or their like (Debian's names): ${missing[*]}"
}

find_missing "$@"
[ "${#missing[@]}" -gt 0 ] || exit 0

[ "${INSTALL_PACKAGES:-yes}" != no ] || give_up "packages are missing"
command -v apt-get >/dev/null || give_up "packages are missing and there is no apt-get"

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
if [ "$EUID" -ne 0 ]; then
	command -v sudo >/dev/null || give_up "packages are missing and there is no sudo"
	apt=(sudo "${apt[@]}")
fi

say "Installing ${missing[*]}"
"${apt[@]}" update >/dev/null || say "apt-get update failed; trying the lists that apt has"
"${apt[@]}" install -y --no-install-recommends "${missing[@]}" </dev/null | show_progress ||
	give_up "apt-get failed"

find_missing "$@"
[ "${#missing[@]}" -eq 0 ] || give_up "apt-get did not provide everything"
