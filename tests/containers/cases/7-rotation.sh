# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2154
# record --rotate.

# has_files COUNT: at least so many files of the row "row" have been begun.
has_files()
{
	local last

	last=$(find . -maxdepth 1 -type f -name 'row.*Z-*' | sort | tail -n 1)
	((10#0${last##*-} >= $1))
}

# each_is_whole: sets $total to the samples in the row, and lists them in "listed".
each_is_whole()
{
	local file

	total=0
	for file in row.*[0-9]; do
		ln -sf "$file" data
		report
		[[ $unattributed$samples_lost$records_lost = 000 && $(<err) != *truncated* ]] ||
			die "$file is not whole: $(cat out err)"
		total=$((total + samples))
		profev report --samples data >>listed
	done
}

case_each_file_of_a_row_stands_alone_and_no_sample_is_lost_or_repeated()
{
	background profev record --all --stacks --rotate 0.1s -o row -- sh -c 'actor spin 1000000 &
		until [ -e stop ]; do actor spin 5; done; kill $!' 2>log
	wait_until has_files 8
	touch stop
	wait $!
	each_is_whole
	has log "wrote $total samples"
	cut -f 1 listed | sort -c -n
	same "$(cut -f 1-3 listed | uniq -d)" ''
	same "$(awk -F '\t' '$5 == "[unknown]" && $2 != -1' listed)" ''
}

case_a_JIT_s_names_and_kept_files_are_in_every_file_that_needs_them()
{
	local file

	copy_actor prog
	background profev record --keep-files --rotate signal --keep 2 -o row -- \
		sh -c './prog spin 1000000 & echo $! >pids; ./prog jit 1000000 & echo $! >>pids; wait'
	wait_until compgen -G '/tmp/perf-*.map' >/dev/null
	rm prog
	for file in 1 2 3 4; do
		wait_until compgen -G "row.*-00000$file.files/*/prog" >/dev/null
		wait_until grep -qa jitted_loop row.*-00000$file
		sleep 0.3
		[ $file = 4 ] || kill -USR2 $!
	done
	xargs kill <pids
	wait $!
	rm /tmp/perf-*.map

	same "$(echo row.* | sed 's/row.[0-9T]*Z-//g')" '000003 000003.files 000004 000004.files'
	same "$(stat -c %h row.*4.files/*/prog)" 2
	rm -r row.*3.files
	each_is_whole
	expect 0 export -o perf.data row.*4
	perf report --stdio --sort sym >table 2>/dev/null
	has table '[.] inner'
	has table '[.] jitted_loop'
}

case_a_row_deletes_only_its_own_files_and_a_kill_loses_no_finished_one()
{
	local first

	echo mine | tee row row.20200101T000000Z-000001 >row.old
	background profev record --rotate signal --keep 1 -o row -- actor spin 1000000
	wait_until compgen -G 'row.*-000001' -X 'row.2020*' >/dev/null
	first=$(find . -name 'row.*-000001' ! -name 'row.2020*')
	mv "$first" saved
	echo mine >"$first"
	for file in 2 3 4; do
		kill -USR2 $!
		wait_until compgen -G "row.*-00000$file" >/dev/null
	done
	kill -KILL $!
	wait $! || :

	same "$(cat row row.old row.*-000001 | xargs)" 'mine mine mine mine'
	rm row row.old row.*-000001 row.*-000004
	same "$(echo row.* | sed 's/.*-//')" 000003
	mv saved row.0
	each_is_whole
}

case_a_full_disk_ends_a_row_and_leaves_the_finished_files()
{
	local last

	mkdir disk
	mount -t tmpfs -o size=40k none disk
	! profev record --rotate 2K -o disk/row -- \
		sh -c 'until grep -q "No space" log; do actor spin 100; done' 2>log ||
		die "it succeeded: $(cat log)"
	has log 'No space left on device; recording has stopped'
	cp disk/* .
	umount disk
	last=$(printf '%s\n' row.* | tail -n 1)
	rm "$last"
	has_files 3
	each_is_whole
	same "$(find . -name 'row.*' -size -2048c)" ''
}

case_mistakes_about_rotation_are_named()
{
	local limit

	for limit in 100 5x -1s 0M nans ''; do
		fails_with "not '$limit'" profev record --rotate "$limit" -o data -- true
	done
	fails_with '--keep is for --rotate' profev record --keep 3 -o data -- true
	fails_with 'not a folder' profev record --rotate 1s -o ./ -- true
	fails_with 'need a file' profev record --rotate 1s -o - -- true
	fails_with 'cannot run' profev record --rotate 1s --keep-files -o data -- ./missing
	same "$(find . -name 'data*')" ''
}

case_the_sample_service_s_command_records()
{
	local command

	read -ra command < <(sed -n 's|^ExecStart=/usr/bin/||p' "$top/samples/systemd/profev.service")
	"${command[@]}" --all -- actor spin 300
	ln -s machine.*[0-9] data
	is_whole
	cmp machine.*.files/*/actor /guest/actor
}
