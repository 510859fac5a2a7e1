#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: tests/text/run.sh KERNEL_DIR
#
# The default kernel has no BPF, function tracer or uprobes. Run the event suite's
# tests of the text that those generate on one that has, and print TAP.

set -euo pipefail
. "$(dirname "$0")/../../scripts/guest/lib.sh"
. "$top/tests/runner/tap-lib.sh"

[ $# -eq 1 ] || usage
kernel=$(programs_kernel "$1") || tap_skip_all "$kernel"
"$top/tests/events/run.sh" -m64 "$kernel" kernel_text uprobe
