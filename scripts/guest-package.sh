#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: guest-package.sh [-n] i386|amd64|arm64|armel PACKAGE...
#
# Unpack Debian packages, with all that they depend on, into the build folder
# and print where. It needs no root and changes nothing on the host.
#
#   -n   leave out the dependencies

set -euo pipefail
. "$(dirname "$0")/lib.sh"
. "$top/scripts/apt-lib.sh"

fetch=(install --download-only --yes --no-install-recommends)
suffix=
if [ "${1:-}" = -n ]; then
	fetch=(download)
	suffix=.alone
	shift
fi
[[ $# -ge 2 && $1 =~ ^(i386|amd64|arm64|armel)$ ]] || usage
arch=$1
shift

state=$build/guest/apt-$arch
names=$*
root=$build/guest/$arch/${names// /+}$suffix

unpack()
{
	local package

	command -v apt-get >/dev/null ||
		die "there is no apt-get to fetch Debian's $* for $arch; unpack them into $root"
	say "Fetching $* ($arch) for the guest"
	make_scratch
	set_up_apt "$state" "$arch"
	private_apt update || say "apt-get update failed; trying the lists that apt has"
	private_apt "${fetch[@]}" "$@" || die "cannot fetch $* for $arch"

	rm -rf "$root.new"
	mkdir -p "$root.new"
	for package in "$scratch"/*.deb; do
		dpkg-deb -x "$package" "$root.new"
	done
	mv "$root.new" "$root"
}

if [ ! -d "$root" ]; then
	lock "$state.lock"
	[ -d "$root" ] || unpack "$@"
fi
echo "$root"
