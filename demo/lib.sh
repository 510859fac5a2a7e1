# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Sourced by the scripts that run profev in a guest.

. "$(dirname "${BASH_SOURCE[0]}")/../scripts/lib.sh"

# make_root KERNEL_DIR: set $root to a guest root with spin.ko in it and, if the
# kernel has the recorder, profev. Set $target to what its programs are built for.
make_root()
{
	local arch

	baseline_of "$1" >/dev/null || exit
	need guest
	arch=$(arch_of "$1")
	target=$(target_of "$1")
	make_scratch
	root=$scratch/root
	mkdir -p "$root/bin"
	if has_option "$1" PROFILE_RECORDER; then
		BUILD=$build make -s -C "$top/tools/profev" "$arch"
		cp "$build/profev/$arch/profev" "$root/bin/"
	fi
	"$top/scripts/build-modules.sh" "$1" "$top/demo/module" "$root"
}

# add_program NAME SOURCE...: compile /bin/NAME, with work.c.
add_program()
{
	"$top/scripts/guest-cc.sh" --for="$target" -D_GNU_SOURCE -O1 -s -o "$root/bin/$1" \
		"${@:2}" "$top/demo/work.c"
}
