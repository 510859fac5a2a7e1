# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2154
# record --keep-files.

# exports_kept NAME ORIGINAL: the export of "data" leads viewers to a true copy, and has no doubts.
exports_kept()
{
	local copy

	expect 0 export --force -o perf.data data
	! grep -F "$1" err || die "export warns of it"
	for copy in "$PWD"/data.files/*/"$1"; do
		cmp -s "$copy" "$2" || continue
		find . -path './perf.data.symbols/*' -type l -printf '%l\n' | cat - perf.data >given
		has given "$copy" && return
	done
	die "no copy of $2 among $(echo data.files/*/*)"
}

case_a_program_that_went_with_its_container_is_named_by_perf_after_a_move()
{
	mkdir inside
	profev record --keep-files -o data -- unshare --mount sh -c \
		'mount -t tmpfs none inside && cp /guest/actor inside/gone && inside/gone spin 40'
	mkdir elsewhere
	mv data data.files elsewhere/
	cd elsewhere || exit
	exports_kept gone /guest/actor
	perf report --stdio --sort dso,sym >table 2>/dev/null
	grep -qE ' gone +\[\.\] inner' table || die "perf says: $(cat table)"
}

# profev is stopped, so the paths and the processes are long gone when it reads the samples.
case_deleted_and_replaced_programs_are_each_kept()
{
	objcopy --redefine-sym inner=renamed --remove-section .note.gnu.build-id /guest/actor second
	profev record --keep-files -o data -- sh -c 'kill -STOP $PPID
		cp /guest/actor prog && ./prog spin 40 && rm prog
		cp second prog && ./prog spin 40 && rm prog
		kill -CONT $PPID'
	exports_kept prog /guest/actor
	exports_kept prog second

	# The two functions have one address, in files of one name.
	perf report --stdio >table 2>/dev/null
	has table '[.] inner'
	has table '[.] renamed'
}

case_a_program_in_an_overlay_is_kept_though_that_is_unmounted()
{
	mkdir lower upper work merged
	cp /guest/actor lower/layered
	profev record --keep-files -o data -- sh -c \
		'mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work none merged &&
		 merged/layered spin 20 && umount merged && rm lower/layered'
	exports_kept layered /guest/actor
}

case_a_program_that_is_written_over_is_never_named_from_its_other_contents()
{
	objcopy --remove-section .note.gnu.build-id /guest/actor first
	{ cat first && echo second; } >second
	profev record --keep-files -o data -- sh -c 'cp first prog && ./prog spin 40 &&
		until [ -f data.files/*/prog ]; do sleep 0.1; done && cp second prog && ./prog spin 40'
	exports_kept prog first
	exports_kept prog second

	profev record --keep-files --force -o data -- sh -c 'kill -STOP $PPID
		cp first prog && ./prog spin 40 && cp second prog; kill -CONT $PPID' 2>log
	has log "not keeping $PWD/prog: it has been written over"
	same "$(find data.files -name 'prog*')" ''
	expect 0 export --force -o perf.data data
	has err "no symbols for $PWD/prog: it has changed"
}

case_only_sampled_files_are_kept_each_once_and_within_the_limit()
{
	copy_actor busy
	profev record --keep-files -o data -- sh -c './busy spin 40; ./busy spin 40
		exec ./busy crowd 1 1 0 & until [ -e ready ]; do sleep 0.1; done; kill $!' 2>log
	has log 'in data.files'
	same "$(find data.files -name busy -o -name library -o -name '.*' | wc -l)" 1
	same "$(stat -c %a data.files data.files/*/busy | xargs)" '700 600'

	profev record --keep-files --files-limit 1K --force -o data -- ./busy spin 40 2>log
	has log "not keeping $PWD/busy: the limit on kept files is reached"
	same "$(ls data.files)" ''
}

case_without_the_right_to_held_files_they_are_kept_by_path()
{
	copy_actor prog
	setpriv --bounding-set -sys_ptrace profev record --keep-files -o data -- ./prog spin 40 2>log
	has log "only root's capabilities get files from the kernel"
	rm prog
	exports_kept prog /guest/actor
}

case_a_folder_that_is_in_the_way_is_left_alone()
{
	mkdir data.files
	echo mine >data.files/notes
	fails_with 'data.files exists' profev record --keep-files -o data -- true
	profev record --keep-files --force -o data -- true
	has data.files/notes mine
	rm data
	fails_with 'is no plain file' profev record --keep-files -o /dev/null -- true
	fails_with 'need a file' profev record --keep-files -o - -- true
	fails_with "not '5'" profev record --keep-files --files-limit 5 -o data -- true
}
