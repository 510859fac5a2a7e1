#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: kernel.sh [-p PATCH] [debug|bench|kasan|kcsan|programs|arm64][-unpatched|-PART]
#
# Build or refresh Linux $KERNEL, by default 6.12, and print its kbuild output
# folder. The flavours are described in configs/; the default is debug, or
# arm64 if that is $GUEST_ARCH. It has the whole series, none of it, or all up to
# the end of PART, by default $PART.
#
#   -p PATCH   apply PATCH on top of the series, in a tree kept for such trials

set -euo pipefail
. "$(dirname "$0")/lib.sh"
. "$top/scripts/series/series-lib.sh"
. "$top/scripts/kernel/kbuild-lib.sh"

trial=
while getopts p: option; do
	case $option in
	p) trial=$(realpath -e "$OPTARG") ;;
	*) usage ;;
	esac
done
shift $((OPTIND - 1))
[ $# -le 1 ] || usage
default=debug
[ "${GUEST_ARCH:-}" != arm64 ] || default=arm64
IFS=- read -r flavour part <<<"${1:-$default}"

baseline=$(chosen_baseline)

case $flavour in
debug) arch=i386 fragments=(base checks debug) ;;
bench) arch=i386 fragments=(base bench) ;;
kasan) arch=x86_64 fragments=(base checks kasan) ;;
kcsan) arch=x86_64 fragments=(base kcsan) ;;
programs) arch=x86_64 fragments=(base programs) ;;
arm64) arch=arm64 fragments=(base checks arm64) ;;
*) usage ;;
esac

[ ! -f "$top/configs/$baseline.config" ] || fragments+=("$baseline")

name=$flavour-unpatched patch_files=()
if [ "$part" != unpatched ]; then
	select_series "$baseline" "${part:-${PART:-}}"
	name=$flavour$(part_suffix)
	patch_files=("${patches[@]/#/$patch_dir/}")
fi
if [ "$trial" ]; then
	patch_files+=("$trial")
	name+=-trial
fi
fragments=("${fragments[@]/#/$top/configs/}")
fragments=("${fragments[@]/%/.config}")

tree=$build/$baseline/$name
obj=$tree/obj
image=arch/x86/boot/bzImage
[ "$arch" != arm64 ] || image=arch/arm64/boot/Image

# kbuild records absolute paths, so the folder's name counts too.
fingerprint()
{
	{ echo "$obj" && "${CROSS_COMPILE:-}gcc" --version; } |
		cat - "$pristine.id" "${fragments[@]}" "$top/configs/series.config" "${patch_files[@]}" |
		sha256sum
}

is_current()
{
	[[ -f $obj/$image && $(cat "$obj/.built" 2>/dev/null) = "$(fingerprint)" ]]
}

rebuild()
{
	local wanted

	wanted=$(fingerprint)
	make_scratch
	stage_patches
	link_tree "$pristine" "$tree"
	mkdir -p "$obj"
	ln -sfn "$tree.lock" "$obj/.lock"
	begin_build
	sync_tree "$pristine" "$scratch/stage" "$tree"

	say "Building Linux $(version_of "$tree"), $name ($arch); log: $obj/build.log"
	configure "$obj" "$arch" "${fragments[@]}" "$scratch/series.config"
	if ! KBUILD_BUILD_USER=builder KBUILD_BUILD_HOST=builder \
	     make -C "$obj" ARCH="$arch" -j"$(nproc)" "${image##*/}" modules 2>&1 |
	     tee "$obj/build.log" | show_progress; then
		grep -v '^  [A-Z]* ' "$obj/build.log" | tail -n 40 >&2
		die "the kernel build failed; see $obj/build.log"
	fi
	grep -E '(warning|WARNING):' "$obj/build.log" >&2 || true
	echo "$wanted" >"$obj/.built"
}

need source kernel "$arch"
choose_toolchain "$arch"
pristine=$("$top/scripts/kernel/source.sh")

# Only a rebuild has to wait for those who are using the kernel.
if ! is_current; then
	lock "$tree.lock"
	is_current || rebuild
fi
[ "$baseline/$name" != 6.12/debug ] || ln -sfn 6.12/debug/obj "$build/kernel"
echo "$obj"
