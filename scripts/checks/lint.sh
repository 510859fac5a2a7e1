#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: lint.sh
#
# Run every linter over the project's files, new ones too, and every series.
# A linter that fails does not keep the others from running.

set -euo pipefail
. "$(dirname "$0")/../lib.sh"
. "$top/scripts/series/series-lib.sh"

belongs_to_module()
{
	[[ $1 = */* ]] && { [ -f "${1%/*}/Kbuild" ] || belongs_to_module "${1%/*}"; }
}

# Sets $shell_scripts, $module_dirs, and the C files in $module_c and $program_c.
sort_files()
{
	local file

	shell_scripts=() module_dirs=() module_c=() program_c=()
	while read -r file; do
		case $file in
		*.sh | .ci/*) shell_scripts+=("$file") ;;
		*/Kbuild) module_dirs+=("${file%/*}") ;;
		*.[ch])
			if belongs_to_module "$file"; then
				module_c+=("$file")
			else
				program_c+=("$file")
			fi
			;;
		esac
	done < <(project_files --cached --others --exclude-standard)
}

lint_shell()
{
	printf '%s\0' "${shell_scripts[@]}" | xargs -0 -n 8 -P "$(nproc)" \
		shellcheck --external-sources --source-path=SCRIPTDIR:. --format=gcc
}

lint_series()
{
	local baseline=$1 judge=$chosen status=0

	scripts/checks/check-series.sh "$baseline" || status=1
	select_series "$baseline"
	# Each kernel's own checkpatch is used where its source is at hand.
	[ ! -e "$build/$baseline/source" ] || judge=$baseline
	KERNEL=$judge SOURCE='' scripts/checks/checkpatch.sh "$baseline" \
		"${patches[@]/#/$patch_dir/}" || status=1
	return $status
}

lint_cppcheck()
{
	printf '%s\n' "${program_c[@]}" "${module_c[@]}" | grep '\.c$' |
		cppcheck --quiet --error-exitcode=1 --enable=warning,performance,portability \
			--inline-suppr --template=gcc -j "$(nproc)" --file-list=- \
			-D_GNU_SOURCE -DHAVE_PROFILE_{EVENTS,UNLOAD_EVENTS,REPLAY,LISTENERS} \
			'-Dnoreturn=__attribute__((noreturn))' \
			'-Dlist_for_each_entry(pos, head, link)=while ((pos = next_in(head)))'
}

sparse_modules()
{
	local i386 x86_64 kernel folder

	i386=$(scripts/kernel.sh) && x86_64=$(scripts/kernel.sh programs) || return
	for folder in "${module_dirs[@]}"; do
		kernel=$i386
		# These run only beside perf, and have x86-64 assembly.
		[ "$folder" != tests/attribution/functions/modules ] || kernel=$x86_64
		scripts/build-modules.sh "$kernel" "$folder" "$scratch" C=2 CF=-Wsparse-error ||
			return
	done
}

# run NAME COMMAND...
run()
{
	say "lint: $1"
	("${@:2}") || failed+=("$1")
}

[ $# -eq 0 ] || usage
cd "$top"
need source kernel mail lint
chosen=$(chosen_baseline)
scripts/kernel/source.sh >/dev/null
make_scratch
sort_files

failed=()
run shellcheck lint_shell
for baseline in "${baselines[@]}"; do
	run "$baseline series" lint_series "$baseline"
done
run "checkpatch on modules" scripts/checks/checkpatch.sh module "${module_c[@]}"
run "checkpatch on programs" scripts/checks/checkpatch.sh program "${program_c[@]}"
run cppcheck lint_cppcheck
run "sparse on modules" sparse_modules

[ "${#failed[@]}" -eq 0 ] || die "lint failed:$(printf ' [%s]' "${failed[@]}")"
say "lint: clean"
