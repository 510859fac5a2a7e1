#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: report.sh totals|options|operations|scaling|attach|wall BASELINE i386|x86_64 MEASUREMENTS
#
# Print that part's tables as Markdown, and fail if a bound is missed or a figure
# is absent. A measurement is "ours" or "unpatched", and then a line of measure.sh.

set -euo pipefail
. "$(dirname "$0")/../scripts/lib.sh"

[[ $# -eq 4 && $1 =~ ^(totals|options|operations|scaling|attach|wall)$ &&
   $3 =~ ^(i386|x86_64)$ ]] || usage
modern=1
is_modern "$2" || modern=0
awk -v modern=$modern -v arch="$3" -f "$top/bench/report/lib.awk" -f "$top/bench/report/$1.awk" "$4"
