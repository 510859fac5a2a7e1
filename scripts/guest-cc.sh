#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: guest-cc.sh [-m64 | --for=i386|x86_64|arm64|arm] GCC-ARGUMENT...
#
# Compile or link a static guest program against Debian's musl. By default it is
# for i386 and runs on every x86 kernel; -m64 is short for --for=x86_64. Without
# apt, name a musl compiler in $GUEST_CC instead, or for the others in $GUEST_CC64,
# $GUEST_CC_ARM64 and $GUEST_CC_ARM.

set -euo pipefail
. "$(dirname "$0")/lib.sh"

[ $# -gt 0 ] || usage
target=i386
case $1 in
-m64) target=x86_64 && shift ;;
--for=*) target=${1#*=} && shift ;;
esac

gcc=gcc cpu=$target abi='' machine=()
case $target in
i386) debian_arch=i386 setting=GUEST_CC machine=(-m32 -march=i686) ;;
x86_64) debian_arch=amd64 setting=GUEST_CC64 machine=(-m64) ;;
# The routines that would choose atomics at run time ask glibc.
arm64) debian_arch=arm64 setting=GUEST_CC_ARM64 cpu=aarch64 machine=(-mno-outline-atomics) ;;
arm) debian_arch=armel setting=GUEST_CC_ARM abi=eabi ;;
*) usage ;;
esac
compiler=${!setting:-}

uapi=$("$top/scripts/series/uapi.sh")
flags=(-O2 -Wall -Wextra -Werror -fno-pie -isystem "$uapi")
[ -z "$compiler" ] || exec "$compiler" "${flags[@]}" -static "$@"

if [[ $target = arm* ]]; then
	gcc=$cpu-linux-gnu$abi-gcc
	command -v "$gcc" >/dev/null || need arm64
fi
gcc_version=$("$gcc" -dumpversion)
root=$("$top/scripts/guest-package.sh" -n "$debian_arch" \
	musl-dev linux-libc-dev "libgcc-$gcc_version-dev") ||
	die "no C library for the guest; $setting= can name a musl compiler for $target"
musl=$root/usr/lib/$cpu-linux-musl$abi
libgcc=("$root"/usr/lib/gcc/*/"$gcc_version"/libgcc.a)

flags+=("${machine[@]}" -nostdinc
	-isystem "$root/usr/include/$cpu-linux-musl$abi"
	-isystem "$root/usr/include/$cpu-linux-gnu$abi"
	-isystem "$root/usr/include"
	-isystem "$("$gcc" -print-file-name=include)")

# Where the caller does not link, or links in its own way, add no C library.
for argument; do
	case $argument in
	-c | -S | -E | -M | -MM | -r | -fsyntax-only | -shared | -nostdlib)
		exec "$gcc" "${flags[@]}" "$@"
		;;
	esac
done
exec "$gcc" "${flags[@]}" -static -no-pie -nostdlib -L "$musl" "$musl/crt1.o" "$musl/crti.o" \
	"$@" -x none -Wl,--start-group "$musl/libc.a" "${libgcc[0]}" -Wl,--end-group "$musl/crtn.o"
