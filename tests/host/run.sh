#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: run.sh KERNEL_DIR [CASE]...
#
# Test the host commands, and print TAP. Each function test_NAME in cases/ is a
# case; it runs in a folder of its own and fails at its first failing command.

set -euo pipefail
. "$(dirname "$0")/../../scripts/lib.sh"
. "$top/tests/runner/tap-lib.sh"
. "$top/tests/host/lib.sh"
for file in "$top"/tests/host/cases/*.sh; do
	# shellcheck source=/dev/null
	. "$file"
done

[ $# -ge 1 ] || usage
kernel=$(realpath -e "$1")
baseline_of "$kernel" >/dev/null
cases=("${@:2}")
[ $# -gt 1 ] || mapfile -t cases < <(compgen -A function test_ | sed 's/^test_//')

need guest quilt mail send-email b4
make_scratch
isolate
make_fixtures

for name in "${cases[@]}"; do
	tap_case "${name//_/ }" "test_$name"
done
tap_run $(($(nproc) + 1))
