# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Sourced by the scripts that put these tests into a guest's root folder.

. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib.sh"

events=$top/tests/events
library_sources=("$events"/lib/*.c "$top/tests/runner/folders.c")
runner_sources=("$events"/{main,helpers}.c "$top/tests/runner/runner.c" "${library_sources[@]}")

# install_modules KERNEL_DIR ROOT [SRC_DIR]: the test modules, and OProfile if it was built.
install_modules()
{
	local oprofile=$1/arch/i386/oprofile/oprofile.ko shims=()

	# shellcheck disable=SC2016 # make expands it
	is_modern "$(baseline_of "$1")" || [ "${3:-}" ] ||
		shims=('ccflags-y=-I$(obj)/shims -include $(obj)/shims/shims.h')
	"$top/scripts/build-modules.sh" "$1" "${3:-$events/modules}" "$2/modules" "${shims[@]}"
	[ ! -f "$oprofile" ] || cp "$oprofile" "$2/modules/"
}

# install_program FILE [TARGET] SOURCE...: compiled once for each version of the tests.
# TARGET is the option of guest-cc.sh that names a machine.
install_program()
{
	local file=$1 program

	shift
	program=$build/guest/test-$(
		find "$events" "$top"/tests/{runner,samples,stress} -name '*.[ch]' -print0 | sort -z |
			xargs -0 cat "$top/scripts/guest-cc.sh" | cat - <(echo "$*") | cksum | tr ' ' -)
	if [ ! -x "$program" ]; then
		say "Compiling $(basename "$file")"
		mkdir -p "$build/guest"
		"$top/scripts/guest-cc.sh" "$@" -O1 -D_GNU_SOURCE -o "$program.$$"
		mv "$program.$$" "$program"
	fi
	install -D "$program" "$file"
}

# install_suite FILE [TARGET]
install_suite()
{
	install_program "$@" "${runner_sources[@]}" "$events"/{cases,baselines}/*.c
}

# install_observer KERNEL_DIR ROOT [TARGET]
install_observer()
{
	install_modules "$1" "$2"
	install_program "$2/observe" "${@:3}" "$top/tests/stress/observe.c" "${library_sources[@]}"
}

# totals TAP_FILE
totals()
{
	awk '/^ok .*# SKIP/ { skipped++; next } /^ok / { passed++ } /^not ok / { failed++ }
	     END { printf "%d passed, %d failed, %d skipped", passed, failed, skipped }' "$1"
}
