#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: tests/mutation/run.sh [PATTERN]
#
# Take each hook, pin, wait and barrier of the events out in turn, and name the
# first test that fails without it. Fail if no test notices, unless the file
# "unexposed" says why none can. One kernel serves for all: in it, a statement
# is skipped if the command line has its bit. PATTERN picks statements by name.

set -euo pipefail
. "$(dirname "$0")/../events/guest-lib.sh"
. "$top/scripts/series/series-lib.sh"

here=$top/tests/mutation

# Print the patch that guards the statements, and list them in $mutants.
write_patch()
{
	local file

	select_series "$(chosen_baseline)"
	series_files | copy_files "$pristine" "$scratch/a"
	apply_series "$scratch/a"
	cp -r "$scratch/a" "$scratch/b"

	while read -r file; do
		awk -v file="$file" -v original="$pristine/$file" -v list="$mutants" \
			-v number="$(wc -l <"$mutants")" -f "$here/guard.awk" \
			"$scratch/a/$file" >"$scratch/b/$file"
	done < <(series_files | grep -E '^(fs|kernel|mm)/.*\.c$' | grep -v ^kernel/events/)
	printf '%s\n' '#include <linux/moduleparam.h>' 'unsigned long long skipped_bits;' \
		'core_param(skipped_bits, skipped_bits, ullong, 0);' >>"$scratch/b/kernel/profile.c"
	(cd "$scratch" && diff -ru a b) || [ $? -eq 1 ]
}

# first_failure BITS [PREFIX]...: with those statements out. Fails if there is none.
first_failure()
{
	local status=0

	"$top/scripts/boot.sh" -t 900 -l "$scratch/console" -a "$(printf 'skipped_bits=%#x' "$1")" \
		"$kernel" "$scratch/root" /profile_events -x "${@:2}" \
		</dev/null >"$scratch/tap" 2>"$scratch/errors" || status=$?
	[ "$status" -ne 0 ] || return 1
	sed -n 's/^not ok [0-9]* //p' "$scratch/tap" | grep . || sed -n '$s/;.*//p' "$scratch/errors"
}

# first_failure_elsewhere BITS NAME: the same, for hooks that the event suite cannot hear.
first_failure_elsewhere()
{
	local suite

	case $2 in
	*:profile_cgroup_moved) suite=("$top/tests/recorder/run.sh" "$kernel" -x cgroup) ;;
	*:profile_protect_user_image) suite=("$top/tests/peers/run.sh" "$kernel") ;;
	*) return 1 ;;
	esac
	"${suite[@]}" </dev/null &>"$scratch/tap" && ! grep -q '^not ok' "$scratch/tap" || return 1
	KERNEL_ARGS=$(printf 'skipped_bits=%#x' "$1") "${suite[@]}" </dev/null &>"$scratch/tap" || :
	sed -nE '0,/^not ok/s/^not ok [0-9]+ (- )?//p' "$scratch/tap" | grep .
}

# The tests to try before the whole suite, to save time.
likely_tests()
{
	case $1 in
	*profile_replay_wait) echo replay_of ;;
	kernel/profil* | *profile_replay*) echo typed replay unregister module ;;
	kernel/module/*) echo module ;;
	*profile_text) echo kernel_text ;;
	*profile_v5_16*) echo v5_16 ;;
	fs/exec.c*) echo exec typed_rename ;;
	kernel/*) echo fork typed_listener exit ;;
	*) echo mmap mprotect mremap brk stack exec exit ;;
	esac
}

[ $# -le 1 ] || usage
pristine=$("$top/scripts/kernel/source.sh")
make_scratch
mutants=$scratch/mutants
: >"$mutants"
write_patch >"$scratch/guards.patch"
total=$(wc -l <"$mutants")
((total > 0 && total <= 64)) || die "found $total statements to take out; there is room for 1 to 64"
grep -E -e "${1:-.}" "$mutants" >"$scratch/chosen" || die "no statement matches \"$1\""
total=$(wc -l <"$scratch/chosen")
kernel=$("$top/scripts/kernel.sh" -p "$scratch/guards.patch" programs)
install_modules "$kernel" "$scratch/root"
install_suite "$scratch/root/profile_events" -m64

exposed=0 unnoticed=0 unexposed_bits=0
while read -r bit name; do
	if reason=$(sed -n "s|^$name\t\+||p" "$here/unexposed" | grep .); then
		verdict="no test can: $reason"
		unexposed_bits=$((unexposed_bits | 1 << bit))
	elif read -ra likely < <(likely_tests "$name") &&
	     verdict=$(first_failure_elsewhere $((1 << bit)) "$name" ||
		       first_failure $((1 << bit)) "${likely[@]}" || first_failure $((1 << bit))); then
		exposed=$((exposed + 1))
	else
		verdict='NO TEST FAILED'
		unnoticed=$((unnoticed + 1))
	fi
	printf '%-76s %s\n' "$name" "$verdict"
done <"$scratch/chosen"

# This also shows that the failures above are not the suite's own.
say "Running the suite with all that no test can expose taken out"
! verdict=$(first_failure "$unexposed_bits") || die "that fails: $verdict"

echo "$exposed of $total statements make a test fail when taken out;" \
	"$((total - exposed - unnoticed)) cannot be exposed, $unnoticed went unnoticed"
[ "$unnoticed" -eq 0 ]
