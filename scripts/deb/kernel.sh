#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: [CONFIG=file] kernel.sh OUT_DIR
#
# Build Linux $KERNEL with the series and with Debian's configuration, or with
# CONFIG, and leave the packages of its image and its headers in OUT_DIR.
# They replace those of that kernel from an earlier call. Only what changed is rebuilt.

set -euo pipefail
. "$(dirname "$0")/../lib.sh"
. "$top/scripts/series/series-lib.sh"
. "$top/scripts/kernel/kbuild-lib.sh"
. "$top/scripts/deb/config-lib.sh"

update_tree()
{
	local patch_files=("${patches[@]/#/$patch_dir/}")

	stage_patches
	link_tree "$pristine" "$tree"
	mkdir -p "$obj"
	begin_build
	sync_tree "$pristine" "$scratch/stage" "$tree"
}

# The package of debugging symbols takes long to pack, and is rarely wanted.
build_packages()
{
	say "Building it; log: $obj/build.log"
	rm -f "$tree"/*.{deb,buildinfo,changes}
	DEB_BUILD_PROFILES=${DEB_BUILD_PROFILES-pkg.linux-upstream.nokerneldbg} \
		make -C "$obj" ARCH=x86_64 -j"$(nproc)" bindeb-pkg 2>&1 |
		tee "$obj/build.log" | show_progress && return
	grep -v '^  [A-Z]* ' "$obj/build.log" | tail -n 40 >&2
	die "the kernel build failed; see $obj/build.log"
}

[ $# -eq 1 ] || usage
baseline=$(chosen_baseline)
tree=$build/$baseline/deb
obj=$tree/obj
select_series "$baseline"
make_scratch

[ -z "${CONFIG:-}" ] || read_config "$CONFIG" >"$scratch/given"
need source kernel x86_64 deb
if [ -z "${CONFIG:-}" ]; then
	CONFIG=$("$top/scripts/kernel/debian-source.sh" "$baseline" newest config)
	read_config "$CONFIG" >"$scratch/given"
fi
pristine=$("$top/scripts/kernel/source.sh")

lock "$tree.lock"
update_tree
say "Configuring Linux $(version_of "$tree") from $CONFIG"
adapt_config "$scratch/given" "$obj"
build_packages
release=$(<"$obj/include/config/kernel.release")

# Not linux-libc-dev, which would replace the distribution's.
mkdir -p "$1"
rm -f "$1"/linux-{image,headers}-"$baseline".*.deb
mv "$tree"/linux-{image,headers}-*.deb "$1/"
printf '%s\n' "$1"/linux-{image,headers}-"$release"_*.deb
