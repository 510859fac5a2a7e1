# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# The cases of run.sh about text that a program has replaced with a copy. They share one guest.

# copies_recorded: programs/copies.c, in each of its ways; the results are in $results.
copies_recorded()
{
	local guest

	guest=$(programs_kernel "$kernel") || skip "$guest"
	results=$scratch/copies
	if mkdir "$results" 2>/dev/null; then
		gcc -D_GNU_SOURCE -O1 -Wall -Wextra -Werror -fno-omit-frame-pointer \
			-o "$results/copies" "$suite/programs/copies.c" "$top/demo/work.c"
		# The clock counts instructions, so that a busy host cannot make the recorder late.
		# shellcheck disable=SC2016 # the guest expands it
		"$top/scripts/guest/exec.sh" -q -icount -q shift=2 -a 'tsc_early_khz=1000000 acpi=off' \
			-w "$results" "$guest" 'set -e; cd /results
			for how in mremap fixed memfd "mremap instead" {fixed,memfd}" overwrite" \
				   "mremap "{fork,unseen}; do
				profev record -g -o "$how" -- ./copies $how >"$how.truth"
			done
			profev record -c dwarf -o dwarf -- ./copies mremap >dwarf.truth
			./copies fixed stay >attached.truth &
			until [ -s attached.truth ]; do sleep 0.1; done
			profev record -g -o attached -p $! & recorder=$!
			sleep 1
			touch stop
			wait $recorder
			touch done' >"$results/messages" 2>&1
	fi
	[ -e "$results/done" ] || die "the guest failed: $(cat "$results/messages")"
}

# loop_is RECORDING copy|jit NAMES: every sample in that loop has that function and caller.
loop_is()
{
	local address

	address=$(sed -n "s/^$2 //p" "$results/$1.truth" | sort -u)
	expect 0 export -f --search "$results" -o perf.data "$results/$1"
	quiet_perf script -G -F ip >addresses
	quiet_perf script --no-inline --max-stack 2 -F comm,ip,sym,dso |
		awk -v addresses=addresses -f "$top/tests/attribution/functions/samples.awk" |
		awk -v address="$address" '$1 == address { print $2, $3 }' >names
	often "$(wc -l <names)" "the $2 in $1"
	same "$(sort -u names)" "$3"
}

case_a_copy_of_text_in_the_originals_place_has_its_names()
{
	copies_recorded
	for how in mremap fixed memfd dwarf attached; do
		loop_is $how copy 'copied_hot copied_caller'
	done
}

case_other_code_in_the_place_of_text_has_none_of_its_names()
{
	copies_recorded
	loop_is 'mremap instead' jit '[unknown] copied_caller'
	for how in {fixed,memfd}' overwrite' 'mremap '{fork,unseen}; do
		loop_is "$how" copy 'copied_hot copied_caller'
		loop_is "$how" jit '[unknown] copied_caller'
	done
}
