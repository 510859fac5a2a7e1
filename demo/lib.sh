# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Sourced by the scripts that run profev in a guest.

. "$(dirname "${BASH_SOURCE[0]}")/../scripts/lib.sh"

# make_root KERNEL_DIR: set $root to a guest root with profev and spin.ko in it.
make_root()
{
	local arch

	baseline_of "$1" >/dev/null || exit
	grep -qs '^CONFIG_PROFILE_RECORDER=y' "$1/.config" ||
		die "$1 is not built with CONFIG_PROFILE_RECORDER=y, which profev needs"
	need guest
	arch=$(arch_of "$1")
	make_scratch
	root=$scratch/root
	mkdir -p "$root/bin"
	BUILD=$build make -s -C "$top/tools/profev" "$arch"
	cp "$build/profev/$arch/profev" "$root/bin/"
	"$top/scripts/build-modules.sh" "$1" "$top/demo/module" "$root"
}

# add_program NAME SOURCE...: compile /bin/NAME, for i386, with work.c.
add_program()
{
	"$top/scripts/guest-cc.sh" -D_GNU_SOURCE -O1 -s -o "$root/bin/$1" "${@:2}" "$top/demo/work.c"
}
