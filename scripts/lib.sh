# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Sourced by every host script.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
build=$(realpath -m "${BUILD:-$top/build}")

# Debian keeps mke2fs out of an ordinary user's path.
PATH=$PATH:/usr/sbin:/sbin

# A "make" that we start is not part of the "make" that started us.
unset MAKEFLAGS MAKELEVEL MFLAGS

say()
{
	printf '%s\n' "$*" >&2
}

die()
{
	say "error: $*"
	exit 1
}

# usage: print the calling script's opening comment and fail.
usage()
{
	sed -n '3,/^[^#]\|^$/s/^# \?//p' "$0" | sed '/./,$!d' >&2
	exit 2
}

# is_among WORD [CANDIDATE]...
is_among()
{
	local candidate

	for candidate in "${@:2}"; do
		[ "$candidate" != "$1" ] || return 0
	done
	return 1
}

# make_scratch: set $scratch to a new folder that goes away with the script.
make_scratch()
{
	scratch=$(mktemp -d "${TMPDIR:-/tmp}/profile-events.XXXXXX")
	trap 'rm -rf "$scratch"' EXIT
	trap 'exit 129' HUP
	trap 'exit 130' INT
	trap 'exit 143' TERM
}

# lock FILE [-s]: hold FILE, on descriptor 9, until the (sub)shell ends.
lock()
{
	mkdir -p "$(dirname "$1")"
	exec 9>>"$1"
	flock -n "${2:--x}" 9 && return
	say "Waiting for another command that holds $1"
	flock "${2:--x}" 9
}

# lock_kernel KERNEL_DIR: keep kernel.sh from rebuilding a kernel in use.
lock_kernel()
{
	[ ! -e "$1/.lock" ] || lock "$1/.lock" -s
}

# copy_tree FROM TO: a copy that shares no file, and is there whole or not at all.
copy_tree()
{
	say "Copying the source to $2"
	rm -rf "$2.new"
	cp -a --reflink=auto "$1/." "$2.new"
	mv "$2.new" "$2"
}

# source_of KERNEL_DIR: the source tree of a kbuild output folder.
source_of()
{
	if [ -L "$1/source" ]; then
		realpath "$1/source"
	else
		realpath "$1"
	fi
}

# version_of KERNEL_DIR: the version that the top Makefile declares.
version_of()
{
	local makefile

	[ -d "$1" ] || die "$1: no such folder"
	makefile=$(source_of "$1")/Makefile
	grep -qs '^PATCHLEVEL *=' "$makefile" ||
		die "$1 is not a Linux tree: no kernel Makefile in it"
	awk -F ' *= *' 'NR <= 10 { value[$1] = $2 } END {
		print value["VERSION"] "." value["PATCHLEVEL"] "." \
		      value["SUBLEVEL"] value["EXTRAVERSION"]
	}' "$makefile"
}

# The kernels that have a series.
baselines=(2.6.0-test2 6.12 7.3)

# baseline_of KERNEL_DIR: which of those it is.
baseline_of()
{
	local version baseline

	version=$(version_of "$1") || exit
	for baseline in "${baselines[@]}"; do
		[[ $version. != "$baseline"[!0-9]* ]] || { echo "$baseline" && return; }
	done
	die "$1 is Linux $version; the series are for 2.6.0-test2, 6.12 and 7.3"
}

# is_modern BASELINE
is_modern()
{
	[ "$1" != 2.6.0-test2 ]
}

# chosen_baseline: the kernel to build, going by $KERNEL or else by a tree in $SOURCE.
chosen_baseline()
{
	local baseline=${KERNEL:-6.12}

	[[ ${KERNEL:-} || ! -d ${SOURCE:-} ]] || baseline=$(baseline_of "$SOURCE") || exit
	is_modern "$baseline" || die "the project does not build 2.6.0-test2; name yours with TREE="
	[[ " ${baselines[*]} " = *" $baseline "* ]] ||
		die "KERNEL must be 6.12 or 7.3, not \"$baseline\""
	echo "$baseline"
}

# baseline_of_tree TREE: as baseline_of, for a tree that the user named.
baseline_of_tree()
{
	local baseline

	baseline=$(baseline_of "$1") || exit
	[ "${KERNEL:-$baseline}" = "$baseline" ] ||
		die "$1 is Linux $(version_of "$1"), but KERNEL is $KERNEL"
	echo "$baseline"
}

# has_option KERNEL_DIR NAME: is CONFIG_NAME built in or a module?
has_option()
{
	grep -qs "^CONFIG_$2=[ym]" "$1/.config"
}

# arch_of KERNEL_DIR: i386, x86_64 or arm64.
arch_of()
{
	if has_option "$1" X86_64; then
		echo x86_64
	elif has_option "$1" ARM64; then
		echo arm64
	else
		echo i386
	fi
}

# target_of KERNEL_DIR [32|64]: what guest-cc.sh is to compile programs of that word
# size for. By default they are 32-bit on x86, where those run on every kernel.
target_of()
{
	case $(arch_of "$1"):${2:-} in
	arm64:32) echo arm ;;
	arm64:*) echo arm64 ;;
	*:64) echo x86_64 ;;
	*) echo i386 ;;
	esac
}

# choose_toolchain ARCH: tell kbuild of the cross compilers, if it needs any.
choose_toolchain()
{
	[ "$1" = arm64 ] || return 0
	export CROSS_COMPILE=${CROSS_COMPILE:-aarch64-linux-gnu-}
	export CROSS_COMPILE_COMPAT=${CROSS_COMPILE_COMPAT:-arm-linux-gnueabi-}
}

# image_of KERNEL_DIR: the boot image.
image_of()
{
	local image

	for image in "$1"/arch/{{x86,i386}/boot/bzImage,arm64/boot/Image}; do
		[ -f "$image" ] && echo "$image" && return
	done
	die "$1 has no x86 bzImage or arm64 Image: build that kernel first"
}

# need GROUP...: install or list the missing packages of scripts/packages.
need()
{
	"$top/scripts/deps.sh" "$@"
}

# project_files [GIT-OPTION]...: what git tracks or, in an unpacked tarball, all
# but the output.
project_files()
{
	local file

	if [ -e "$top/.git" ]; then
		git -C "$top" -c core.quotePath=false ls-files "$@"
	else
		find "$top" -mindepth 1 \( -path "$top/build" -o -path "$build" -o \
			-path "$top/patches/*/assembled" \) -prune -o ! -type d -printf '%P\n'
	fi | LC_ALL=C sort | while read -r file; do
		[ ! -e "$top/$file" ] || echo "$file"
	done
}
