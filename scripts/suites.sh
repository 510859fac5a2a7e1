#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: [PART=name] suites.sh [KERNEL_DIR]
#
# Print the suites that "make test" runs on a kernel with the series up to the
# end of PART, or with all of it.

set -euo pipefail
. "$(dirname "$0")/lib.sh"

[ $# -le 1 ] || usage
case ${1:+$(baseline_of "$1"):$(arch_of "$1"):${PART:-}} in
2.6.0-test2:*:fixes | *:events | *:more-events) echo events ;;
*:fixes) echo posting ;;
# The others need the host's programs, or test the host.
*:arm64:replay) echo events ;;
*:arm64:*) echo events recorder arm64 ;;
*:replay) echo events samples ;;
*:recorder) echo events samples recorder ;;
*) echo events text samples recorder profev containers posting peers host export ;;
esac
