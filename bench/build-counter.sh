#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: build-counter.sh OUTPUT
#
# Build the plugin that counts instructions, for this machine's QEMU.

set -euo pipefail
. "$(dirname "$0")/../scripts/lib.sh"

[ $# -eq 1 ] || usage

# QEMU 9 dropped version 1 of its interface, though nothing that we use.
major=$(qemu-system-i386 --version | sed -n 's/.* version \([0-9]*\).*/\1/p')
gcc -O2 -Wall -Wextra -Werror -shared -fPIC -DPLUGIN_VERSION=$((major < 9 ? 1 : 2)) \
	-o "$1" "$top/bench/counter.c"
