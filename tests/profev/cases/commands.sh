# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# What the commands take and print.

both_JSON_lines_hold_every_field()
{
	craft >recording <<-END
		fork pid=2 tid=3 from=2 space=9 value=0x10100 name=a
		exec pid=2 from=2 from_tid=3 space=10 flags=1 inode=5 name=/b
		load pid=2 space=10 start=1 end=2 offset=3 cause=3 flags=7 inode=5 name=b
		unload-kernel start=4 end=5 cause=10 flags=8 name=m%00.init.text
		lost value=6
	END
	expect 0 trace --json -i recording
	grep -v rename out | tr -d '"' | sed 's/,space/\n&/; s/,device/\n&/' >fields
	diff - fields <<-END
		{time:1,event:fork,pid:2,tid:3
		,space:0x9,from_pid:2,from_tid:2,clone_flags:0x10100,name:a}
		{time:2,event:exec,pid:2,tid:2
		,space:0xa,from_pid:2,from_tid:3,offset:0x0
		,device:0:0,inode:5,name:/b,inode_exact:5}
		{time:3,event:load,pid:2,tid:2,cause:mprotect
		,space:0xa,start:0x1,end:0x2,offset:0x3
		,device:0:0,inode:5,name:b,deleted:true,short_name:true,inode_exact:5}
		{time:4,event:unload-kernel,pid:0,tid:0,cause:init-done,start:0x4,end:0x5,name:m,section:.init.text,init:true}
		{time:5,event:lost,pid:0,tid:0,count:6}
	END

	# Perl's parser is not ours.
	hostile '%01%22%5c%ff%c3%a9'
	expect 0 trace --json -i recording
	perl -MJSON::PP -ne 'decode_json($_)->{name} eq "\x01\"\\\x{fffd}\xe9" or die' out
}

both_trace_follows_descendants_and_not_reused_ids()
{
	craft >recording <<-END
		fork pid=11 from=10 cause=13 name=before
		fork pid=12 from=11 name=grandchild
		fork pid=20 from=1 name=stranger
		exec pid=12 from=12 name=/ours
		exit pid=12
		fork pid=12 from=20 name=reused
		exec pid=12 from=12 name=/theirs
	END
	expect 0 trace -p 10 -i recording
	same "$(awk 'NR > 1 && !/rename/ { printf "%s %s;", $2, $4 }' out)" "12 fork;12 exec;12 exit;"
	expect 0 trace -p 10 --replay -i recording
	has out "replay    before"
	same "$(cat err)" ""
	expect 0 trace -p 99 -i recording
	has err "no event of process 99"
}

both_the_trace_of_a_process_stops_at_its_exit()
{
	craft >recording <<-END
		fork pid=10 from=1 name=ours
		fork pid=10 tid=11 from=10 value=0x10100 name=ours
		exit pid=10
		exit pid=10 tid=11
		fork pid=10 from=1 name=stranger
		exec pid=10 from=10 name=/theirs
	END
	expect 0 trace -p 10 -i recording
	same "$(awk 'NR > 1 { printf "%s %s;", $3, $4 }' out)" "10 fork;11 fork;10 exit;11 exit;"
	expect 0 trace -p 11 -i recording
	has err "11 is a thread"
}

both_an_exit_that_was_lost_is_learnt_from_the_replay()
{
	craft >recording <<-END
		fork pid=10 from=1 name=ours
		lost value=1
		replay-begin
		replay-end
		fork pid=10 from=1 name=stranger
	END
	expect 0 trace -p 10 -i recording
	same "$(grep -c stranger out)" 0
}

case_trace_lists_what_a_child_inherits()
{
	craft >recording <<-END
		load space=1 start=0x1000 end=0x4000 flags=1 cause=13 name=/a
		copy-space pid=1 space=2 value=1
		unload pid=1 space=2 start=0x2000 end=0x3000 cause=8
		fork pid=2 from=1 space=2 name=a
	END
	expect 0 trace -i recording
	same "$(sed 1,2d out | cut -c 14- | tr -s ' ' | tr '\n' ';')" \
	     " 2 2 load fork 00001000-00002000 /a; 2 2 load fork 00003000-00004000 /a +0x2000;"
}

both_an_inode_of_64_bits_is_given_exactly()
{
	craft >recording <<<"load start=1 end=2 flags=1 inode=9007199254740993 name=/a"
	expect 0 trace --json -i recording
	has out '"inode":9007199254740993,'
	has out '"inode_exact":"9007199254740993"'
}

make_threads()
{
	craft >recording <<-END
		fork pid=1 space=1 name=a
		fork pid=1 tid=2 space=1 name=a
		load space=1 start=0x1000 end=0x2000 offset=0x5000 flags=1 inode=7 name=/a
		sample pid=1 start=0x1001
		sample pid=1 tid=2 start=0x1002
		sample pid=1 tid=2 start=0x1003
		sample pid=1 tid=2 start=0x9000
		samples-lost value=5
	END
}

both_threads_can_be_kept_apart()
{
	make_threads
	expect 0 report --threads recording
	diff - out <<-END
		4 samples, 1 unattributed; lost: 5 samples, 0 records

		  SAMPLES   SHARE      PID      TID  THREAD           IMAGE
		        2  50.00%        1        2  a                /a
		        1  25.00%        1        1  a                /a
		        1  25.00%        1        2  a                [unattributed]
	END
}

# shellcheck disable=SC2016
both_the_report_comes_as_JSON_too()
{
	make_threads
	expect 0 report --json --threads recording
	same "$(json '@$_{qw(samples unattributed lost_samples lost_records)}')" "4 1 5 0"
	same "$(json '$_->{origin}{format}, map @$_{qw(samples tid image)}, @{$_->{rows}}')" \
	     "$version 2 2 /a 1 1 /a 1 2 [unattributed]"
	same "$(cat err)" ""
	same "$(json '$_->{truncated}')" ""
	head -c -1 recording >short
	expect 0 report --json short
	same "$(json '$_->{truncated}')" 1

	expect 0 report --json --samples recording
	sed -i 2!d out
	same "$(json '@$_{qw(time pid tid address process image offset inode)}')" \
	     "5 1 2 0x1002 a /a 0x5002 7"
}

both_the_way_to_functions_is_told_apart_from_the_table()
{
	make_threads
	expect 0 report recording
	has err "profev export --format perf -o perf.data recording && perf report"
	same "$(grep -c perf out)" 0
	expect 0 report - <recording
	has err "-o perf.data FILE &&"
}

case_a_perf_data_that_is_called_json_draws_a_warning()
{
	craft >recording <<<"fork pid=1 name=a"
	expect 0 export -o a.json recording
	has err "--format trace"
	expect 0 export --format perf -o b.json recording
	same "$(cat err)" ""
}

case_each_cause_of_missing_samples_is_named()
{
	printf 'samples-lost cause=%d value=%d\n' 0 1 1 20 2 300 3 4000 | craft >recording
	expect 0 report recording
	has out "lost: 4321 samples"
	has err "throttled sampling, which cost 20 samples"
	has err "up to 300 samples were missed on CPUs"
	has err "up to 4000 samples were missed in children"
}

case_a_failed_write_of_the_report_is_an_error()
{
	make_threads
	if profev report recording >/dev/full 2>err; then
		die "it succeeded"
	fi
	has err "No space left"
}

case_mistakes_on_the_command_line_are_explained()
{
	local line words

	while IFS= read -r line; do
		read -ra words <<<"${line%% => *}"
		expect 2 "${words[@]}"
		has err "${line##* => }"
		[ "${words[0]}" = frob ] || has err "Try 'profev ${words[0]} --help'"
	done <<-END
		frob => unknown command 'frob'
		report => name one recording
		report a b => name one recording
		report --frob a => unknown option --frob
		record true => -o FILE
		record -o => -o needs a value
		record -o a -F 0 => from 1 to 10000
		record -o a -p 1 true => cannot go with --pid
		record -o a -d 0 => duration must be
		trace -p -1 => process id must be
		trace -p 1x => process id must be
		trace -b 24K => power of two
		trace -b 64M => power of two
		trace -b 8K => power of two
		stat 0 => interval must be
		stat nan => interval must be
		stat 1,5 => interval must be
		stat 1 2 3 => unexpected argument '3'
	END
	[ ! -e a ] || die "a file was created"
}

case_help_and_man_page_have_the_same_options()
{
	local command

	for command in trace stat record report export; do
		expect 0 --help
		has out "  $command "
		expect 0 $command --help
		cat out >>help
	done
	diff <(grep -o -- '--[a-z]\+' help | sort -u) \
	     <(sed 's/\\-/-/g' "$top/tools/profev/profev.1" | grep -o -- '--[a-z]\+' |
	       grep -vx -e --help -e --version | sort -u)
}

case_systemd_accepts_the_sample_service()
{
	need systemd
	sed "s|/usr/bin/profev|$(command -v profev)|" "$top/samples/systemd/profev.service" >profev.service
	systemd-analyze verify --man=no ./profev.service 2>err
	! grep -F profev.service err || die "systemd has remarks"
}
