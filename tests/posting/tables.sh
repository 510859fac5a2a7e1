# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Part of run.sh: "make attribution" must fail when it should. The samples are made up.

# by_image PROFILER WORKLOAD SAMPLES RIGHT WRONG
by_image()
{
	echo "$2 $1 ${*:3}" | "${top:?}/tests/attribution/table.sh" 3000 "$1" "$2"
}

images_are_held_to_the_bar()
{
	succeeds by_image profev mremap 3000 2997 0
	says '^mremap +3000 +99.90 +0.00 +0.10$'
	fails 'profev is under 99.9% right' by_image profev mremap 3000 2996 0
	fails ' 99.99 +0.01 .*profev is wrong on 1$' by_image profev mremap 100000 99999 1
	fails 'too few samples' by_image profev mremap 2999 2999 0
	fails 'stopped before' by_image profev mremap 3000

	succeeds by_image OProfile jit-merge 3000 0 0
	fails 'OProfile is wrong' by_image OProfile jit-merge 3000 0 1
	fails 'OProfile is under' by_image OProfile library-swap 3000 0 0
}

# made_up FILE COUNT ADDRESS FUNCTION CALLER: add samples.
made_up()
{
	local i

	mkdir -p "${1%/*}"
	for ((i = 0; i < $2; i++)); do
		printf '%s\t' "${@:3}" command
		echo '(image)'
	done >>"$1"
}

# by_function WORKLOAD [EXACT]
by_function()
{
	awk -v columns='old new' -v exact="${2:-}" -v workloads="$1" -f "${functions:?}/table.awk"
}

# known WORKLOAD 'FUNCTION CALLER' 'FUNCTION CALLER' [EXACT]: before and after.
# shellcheck disable=SC2086 # two words each
known()
(
	set -f
	rm -rf old new
	made_up "old/$1/with" 10 1000 $2
	made_up "new/$1/with" 10 1000 $3
	echo 1000 f g | tee "old/$1/truth" >"new/$1/truth"
	by_function "$1" "${4:-}"
)

no_known_row_may_be_worse()
{
	succeeds known w 'x x' '[unknown] [unknown]'
	succeeds known w '[unknown] x' 'f g'
	says 'none, wrong +right, right$'
	fails 'new is worse' known w 'f g' '[name] g'
	fails 'new is worse' known w 'f g' 'f [unknown]'
	fails 'new is worse' known w '[unknown] g' 'x g'
	fails 'new is not right' known module-w '[unknown] g' '[unknown] g' new

	succeeds known w 'f g' 'f g'
	made_up new/w/without 99 1000 f g
	made_up new/w/without 1 1000 x g
	fails 'without .* some wrong, right +FAIL' by_function w
	: >new/w/without
	fails 'too few samples' by_function w
	rm new/w/without
	echo map | tee old/w/maps new/w/maps
	succeeds by_function w
	echo map >>new/w/maps
	fails 'has other maps' by_function w
}

no_program_may_lose_names()
{
	local file

	for file in {old,new}/w/with; do
		made_up "$file" 500 1000 f g
		made_up "$file" 500 ffffffff81000000 f g
	done
	made_up new/w/with 10 2000 '[unknown]' g
	succeeds by_function w
	made_up new/w/with 1 1000 x g
	fails 'new has x for f' by_function w
	made_up new/w/with 50 ffffffff81000000 f '[unknown]'
	fails 'kernel .* new names fewer' by_function w
}

list_table_cases()
{
	tap_case 'the table by image holds each profiler to the bar' images_are_held_to_the_bar
	tap_case 'the table by function fails on a row that is worse' no_known_row_may_be_worse
	tap_case 'the table of programs fails on lost names' no_program_may_lose_names
}
