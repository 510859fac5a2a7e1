#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: [KERNEL=7.3] [CONFIG=file] deb.sh
#
# Leave Debian packages of the patched kernel and of profev in build/deb.
# Nothing that it builds is installed. See Documentation/installing.md.

set -euo pipefail
. "$(dirname "$0")/lib.sh"

[ $# -eq 0 ] || usage
[ -z "${TREE:-}" ] || die "\"make deb\" patches its own tree; SOURCE= names a pristine one to start from"
[ "$(uname -m)" = x86_64 ] || die "the packages are for x86-64, and are built on it; this is $(uname -m)"

packages=$("$top/scripts/deb/kernel.sh" "$build/deb")
packages+=$'\n'$("$top/scripts/deb/profev.sh" "$build/deb")
say "These are built, and not installed; Documentation/installing.md says how to go on:"
echo "$packages"
