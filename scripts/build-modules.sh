#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: build-modules.sh KERNEL_DIR SRC_DIR OUT_DIR [MAKE-ARGUMENT]...
#
# Build the modules that SRC_DIR's Kbuild or Makefile lists in obj-m, for any
# kernel, and leave each NAME.ko in OUT_DIR. Nothing is written to SRC_DIR or
# KERNEL_DIR.

set -euo pipefail
. "$(dirname "$0")/lib.sh"

[ $# -ge 3 ] || usage
baseline=$(baseline_of "$1")
[[ -f $2/Kbuild || -f $2/Makefile ]] ||
	die "$2 has no Kbuild or Makefile; it needs one with a line like \"obj-m += name.o\""
kernel=$(realpath "$1")
src=$(realpath "$2")
out=$3
shift 3

# Kept between calls, so that kbuild redoes only what changed.
work=$build/modules/$(basename "$src" | tr -c 'A-Za-z0-9\n' _)
work+=-$(echo "$kernel $src" | cksum | cut -d ' ' -f 1)

# kbuild writes beside the sources, so it gets links to them. The link named
# .origin is on the include path, for the sake of #include "../name.h".
link_sources()
{
	mkdir -p "$work"
	find "$work" -type l -delete
	(cd "$src" && find . -path './.*' -prune -o ! -name '*.mod.c' \
		\( -name '*.[chS]' -o -name Kbuild -o -name Makefile \) -print) |
	while read -r file; do
		mkdir -p "$work/$(dirname "$file")"
		ln -s "$src/$file" "$work/$file"
	done
	ln -s "$src" "$work/.origin"
}

build_for_modern()
(
	lock_kernel "$kernel"
	[ -f "$kernel/Module.symvers" ] ||
		die "$kernel has no Module.symvers: run \"make modules\" there"
	choose_toolchain "$(arch_of "$kernel")"
	make -s -C "$kernel" ARCH="$(arch_of "$kernel")" -j"$(nproc)" M="$work" \
		KCPPFLAGS="-I$work/.origin" "$@" modules
)

# That kernel's kbuild cannot build a module without writing to its own tree.
build_for_2_6()
{
	[ -f "$kernel/vmlinux" ] || die "$kernel has no vmlinux: build that kernel first"
	make -srRB -C "$kernel" -f "$top/scripts/kernel/recorded-build.mk" -j"$(nproc)" obj="$work" "$@"
}

has_option "$kernel" MODULES || die "$kernel is not configured with CONFIG_MODULES"
[[ $work != *[\ :]* ]] ||
	die "kbuild cannot work in \"$build\": name a folder without spaces or colons in BUILD="
lock "$work.lock"
link_sources
case $baseline in
2.6.0-test2) build_for_2_6 "$@" ;;
*) build_for_modern "$@" ;;
esac >&2 || die "cannot build the modules of $src"

[ -s "$work/modules.order" ] || die "$src lists no module in obj-m"
mkdir -p "$out"
while read -r object; do
	[[ $object = /* ]] || object=$work/$object
	cp "${object%.o}.ko" "$out/"
done <"$work/modules.order"
