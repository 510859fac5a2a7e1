#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: [PART=name] [SAMPLY=program] tests/posting/run.sh KERNEL_DIR
#
# Test what perf is told, and what it makes of that: the kernel's selftest, then
# Debian's perf, samply and the series' own perf, which is built if need be.

set -euo pipefail
. "$(dirname "$0")/lib.sh"
. "$posting/tables.sh"

# build_selftest KERNEL_DIR OUTPUT [-m64]: from that kernel's own source.
build_selftest()
{
	local source

	source=$(source_of "$1")
	install -D -m 644 "$source/include/uapi/linux/perf_event.h" "$scratch/uapi/linux/perf_event.h"
	mkdir -p "$(dirname "$2")"
	# The kernel's harness is not written for -Wextra, or for musl.
	"$top/scripts/guest-cc.sh" "${@:3}" -Wno-extra -Wno-sign-compare -Wno-unused-parameter \
		-I "$scratch/uapi" -I "$source/tools/testing/selftests" -o "$2" \
		"$source/tools/testing/selftests/perf_events/side_band.c"
}

# samply_finds WORKLOAD LIBRARY...: in that order, the libraries of the loops that
# cases.sh has recorded. A loop is ten samples or more in a row at one address.
samply_finds()
{
	local samply

	samply=$(command -v "${SAMPLY:-samply}") || skip 'no samply: conda-forge has it'
	need export
	cp "$scratch/results/$1" "$scratch"/bin/{subject,*.so} .
	"$samply" import --save-only -o profile.json "$1"
	jq -r '.libs as $libs | .threads[] | . as $t | .samples.stack[] | values
		| $t.stackTable.frame[.] as $frame | $t.funcTable.resource[$t.frameTable.func[$frame]]
		| "\(if . < 0 then "none" else $libs[$t.resourceTable.lib[.]].name end) \($frame)"' \
		profile.json | uniq -c | awk '$1 >= 10 { print $2 }' | diff - <(printf '%s\n' "${@:2}")
}

# test_programs KERNEL_DIR
test_programs()
{
	local groups=(debian)

	add_programs
	build_selftest "$1" "$scratch/bin/side_band" -m64
	if [ "${PART:-}" != fixes ]; then
		add_perf "$1" patched
		groups+=(series)
	fi
	relay x86-64 in_guest "$1" -- side_band
	relay x86-64 in_guest "$1" -w "$scratch/results" -- "$posting/cases.sh" "${groups[@]}"
	tap_case 'samply: a page that is executable again leaves the program whole' \
		samply_finds reprotect subject
	tap_case 'samply: a move into a library leaves the rest of it' \
		samply_finds mremap-into libsecond.so libsecond.so libsecond.so
	tap_case 'samply: a move over one end of a library leaves the rest of it' \
		samply_finds mremap-end libsecond.so libsecond.so
	tap_case 'samply: code that is moved over a library is found' samply_finds mremap-file libfirst.so
}

[ $# -eq 1 ] || usage
if ! is_modern "$(baseline_of "$1")" || ! has_option "$1" PERF_EVENTS; then
	tap_skip_all 'this kernel has no perf events'
fi

make_scratch
if [ "$(arch_of "$1")" = i386 ]; then
	build_selftest "$1" "$scratch/root/side_band"
	relay i386 "$top/scripts/boot.sh" "$1" "$scratch/root" /side_band
fi
if [[ ${PART:-} =~ ^(events|more-events|replay|recorder)$ ]]; then
	tap_case x86-64 skip "the part $PART changes nothing for perf"
elif kernel=$(programs_kernel "$1"); then
	test_programs "$kernel"
else
	tap_case x86-64 skip "$kernel"
fi
list_table_cases
tap_run
