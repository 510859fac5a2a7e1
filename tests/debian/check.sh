#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: [TESTS=names] check.sh
#
# Run "make deb" on Debian's configuration less most of its loadable modules,
# unpack the packages, and test the kernel that is in them. Prints TAP.
# That kernel lacks the drivers of a real machine, so it stays out of build/deb.

set -euo pipefail
. "$(dirname "$0")/lib.sh"

# make_packages: into $work/deb
make_packages()
{
	local pristine debians

	pristine=$("$top/scripts/kernel/source.sh")
	debians=$("$top/scripts/kernel/debian-source.sh" "$baseline" newest config)
	xz -dc "$debians" >"$work/debians.config"
	"$here/config.sh" "$pristine" <"$work/debians.config" >"$work/config"
	core_options "$pristine" >"$work/core-options"
	SOURCE=$(readlink "$build/$baseline/source") \
		make -s -C "$top" deb BUILD="$work" CONFIG="$work/config"
}

# unpack PACKAGE...: into $work/root. Sets $kernel to the folder of the headers,
# filled up from the other packages to look like the output of a build.
unpack()
{
	local root=$work/root package release

	rm -rf "$root"
	for package; do
		dpkg-deb -x "$package" "$root"
	done
	kernel=$(echo "$root"/usr/src/linux-headers-*)
	release=${kernel##*/linux-headers-}
	install -D "$root/boot/vmlinuz-$release" "$kernel/arch/x86/boot/bzImage"
	cp "$root/boot/config-$release" "$kernel/.config"
	cp "$root/lib/modules/$release"/modules.builtin{,.modinfo} "$kernel/"
}

[ $# -eq 0 ] || usage
baseline=$(chosen_baseline)
lock "$work.lock"
mkdir -p "$work"
make_packages >"$work/packages"
mapfile -t packages <"$work/packages"
unpack "${packages[@]}"

read -ra suites <<<"${TESTS:-debian events text recorder containers}"
"$top/scripts/tap.sh" "$kernel" "${suites[@]/#/$top/tests/}"
