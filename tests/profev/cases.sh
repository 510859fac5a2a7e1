# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# The cases of run.sh. Each runs in an empty folder, under "set -e".

sample=$here/version-1.profev

# expect STATUS ARGUMENT...: run profev into the files "out" and "err".
expect()
{
	local status=0

	profev "${@:2}" >out 2>err || status=$?
	[ "$status" -eq "$1" ] || die "profev ${*:2}: status $status, not $1: $(cat err)"
}

# has FILE TEXT
has()
{
	grep -qF -- "$2" "$1" || die "no \"$2\" in: $(cat "$1")"
}

# refused TEXT ARGUMENT...: profev fails, says TEXT and prints no result.
refused()
{
	expect 1 "${@:2}"
	has err "$1"
	[ ! -s out ] || die "a result was printed: $(cat out)"
}

# overwrite FILE OFFSET BYTES: BYTES may hold backslash escapes.
overwrite()
{
	printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# A 16-byte header; records that end at bytes 124, 232, 332 and 432; an end mark to 532.
make_small()
{
	craft >small <<-END
		fork pid=1 space=1 name=sh
		load space=1 start=0x1000 end=0x2000 flags=1 name=/bin/sh
		sample pid=1 start=0x1000
		sample pid=1 start=0x2000
	END
}

# attributions: the process and image of each sample of the script on standard input.
attributions()
{
	craft >recording
	expect 0 report --samples recording
	cut -f 5,6 out | tr '\t\n' ' ;'
}

same()
{
	[ "$1" = "$2" ] || die "got \"$1\", not \"$2\""
}

# hostile NAME: a recording that has NAME as a process, a file, a module and a section.
hostile()
{
	craft >recording <<-END
		fork pid=1 space=1 name=$1
		exec pid=2 from=2 space=2 name=$1
		load space=1 start=0x1000 end=0x2000 flags=1 name=$1
		load-kernel start=0x8000 end=0x9000 name=$1%00$1
		sample pid=1 start=0x1000
		sample pid=2 start=0x8000 flags=16
	END
}

# escapes NAME TEXT JSON: how every output shows NAME.
escapes()
{
	hostile "<$1>"
	expect 0 report recording
	same "$(grep -oF "<$2>" out | wc -l)" 5
	expect 0 report --samples recording
	same "$(grep -oF "<$2>" out | wc -l)" 5
	expect 0 trace -i recording
	same "$(grep -oF "<$2>" out | wc -l)" 5
	expect 0 trace --json -i recording
	same "$(grep -oF "\"<$3>\"" out | wc -l)" 5
}

case_each_sample_goes_where_the_model_says()
{
	local seed

	for ((seed = ${SEED:-1}; seed < ${SEED:-1} + 20; seed++)); do
		awk -v seed=$seed -v steps=3000 -v expected=expected -f "$here/model.awk" |
			craft >recording
		expect 0 report --samples recording
		diff expected out || die "seed $seed"
		[ "$(grep -c /lib/ expected)" -gt 50 ] || die "seed $seed: the model hit few images"
	done
}

case_the_table_sums_what_the_model_says()
{
	awk -v seed="${SEED:-1}" -v steps=20000 -v expected=expected -f "$here/model.awk" |
		craft >recording
	expect 0 report recording
	has out "$(wc -l <expected) samples, $(grep -c unattributed expected) unattributed"
	diff <(cut -f 5,6 expected | sort | uniq -c | sort -s -k 1,1nr | xargs -L 1) \
	     <(sed '1,3d; s/[0-9.]*%//' out | xargs -L 1)

	expect 0 report recording --pids
	diff <(cut -f 2,5,6 expected | sort | uniq -c | xargs -L 1 | sort) \
	     <(sed '1,3d; s/[0-9.]*%//' out | xargs -L 1 | sort)
}

case_shares_and_losses_are_shown()
{
	craft >recording <<-END
		fork pid=1 space=1 name=sh
		load space=1 start=0x1000 end=0x2000
		sample pid=1 start=0x1000
		samples-lost value=5
		sample pid=1 start=0x1001
		sample pid=1 start=0x1fff
		lost value=3
		lost value=4
		sample pid=1 start=0x1000
	END
	expect 0 report recording
	diff - out <<-END
		4 samples, 1 unattributed; lost: 5 samples, 7 records

		  SAMPLES   SHARE  PROCESS          IMAGE
		        3  75.00%  sh               [anon 00001000-00002000]
		        1  25.00%  [unknown]        [unattributed]
	END
	expect 0 report --samples recording
	has err "5 samples and 7 records were lost"
}

case_nothing_is_attributed_between_a_loss_and_the_replay()
{
	same "$(attributions <<-END
		fork pid=1 space=1 name=a
		load space=1 start=0x1000 end=0x2000 name=/old
		load-kernel start=0x8000 end=0x9000 name=m%00.text
		lost value=1
		sample pid=1 start=0x1000
		sample pid=1 start=0x8000 flags=16
		fork pid=1 space=1 cause=13 name=b
		sample pid=1 start=0x1000
		load space=1 start=0x1000 end=0x2000 cause=13 name=/new
		sample pid=1 start=0x1000
	END
	)" "[unknown] [unattributed];[unknown] [unattributed];b [unattributed];b /new;"
}

case_a_task_keeps_its_name_for_a_while_after_exit()
{
	same "$({
		printf 'fork pid=1 space=1 name=a\nexit pid=1\n'
		seq -f 'exit pid=%g' 2 256
		printf 'sample pid=1\nexit pid=300\nsample pid=1\n'
	} | attributions)" "a [unattributed];[unknown] [unattributed];"
}

case_a_reused_id_outlives_the_old_exit()
{
	same "$({
		printf 'fork pid=1 name=a\nexit pid=1\nfork pid=1 name=b\n'
		seq -f 'exit pid=%g' 2 600
		printf 'sample pid=1\n'
	} | attributions)" "b [unattributed];"
}

case_user_mode_reaches_the_vsyscall_page_but_kernel_mode_no_user_image()
{
	same "$(attributions <<-END
		fork pid=1 space=1 name=a
		load-kernel start=0xffffe000 end=0xfffff000 name=[kernel]%00vsyscall
		load space=1 start=0x1000 end=0x2000 name=/a
		sample pid=1 start=0xffffe410
		sample pid=1 start=0x1000 flags=16
	END
	)" "a [kernel] vsyscall;a [unattributed];"
}

case_addresses_have_64_bits()
{
	same "$(attributions <<-END
		fork pid=1 space=0x100000001 name=a
		load space=0x100000001 start=0x7f0000001000 end=0xffffffffffffffff name=/high
		load space=1 start=0x1000 end=0x2000 name=/other
		sample pid=1 start=0xfffffffffffffffe
		sample pid=1 start=0xffffffffffffffff
		sample pid=1 start=0x1000
	END
	)" "a /high;a [unattributed];a [unattributed];"
}

case_files_without_a_path_are_named_by_inode()
{
	same "$(attributions <<-END
		fork pid=1 space=1 name=a
		load space=1 start=0x1000 end=0x2000 flags=3 inode=7 name=/x
		load space=1 start=0x2000 end=0x3000 flags=5 inode=8 name=x
		sample pid=1 start=0x1000
		sample pid=1 start=0x2000
	END
	)" "a /x (deleted, device 0:0, inode 7);a .../x (device 0:0, inode 8);"
}

case_memory_follows_the_live_images()
{
	# Kept, the images of 50,000 processes would take 50 MB.
	awk -v processes=50000 -v samples=2 -f "$here/churn.awk" | craft |
		(ulimit -d 2048 && "$plain_profev" report -) >out
	has out "100000 samples, 0 unattributed"
}

case_line_breaks_and_tabs_are_escaped()
{
	escapes 'a%0a%09%0d' 'a\n\t\x0d' 'a\u000a\u0009\u000d'
	escapes '%e2%80%a8' '\xe2\x80\xa8' '\u2028'
}

case_terminal_controls_are_escaped()
{
	escapes '%1b[2J%07%7f' '\x1b[2J\x07\x7f' '\u001b[2J\u0007\u007f'
	escapes '%c2%9b' '\xc2\x9b' '\u009b'
	escapes '%e2%80%ae' '\xe2\x80\xae' '\u202e'
}

case_backslashes_and_quotes_cannot_forge_an_escape()
{
	escapes '\n"' '\\n"' '\\n\"'
}

case_invalid_UTF8_is_escaped()
{
	escapes '%c0%af' '\xc0\xaf' '\ufffd\ufffd'			# too long a form
	escapes '%ed%a0%80' '\xed\xa0\x80' '\ufffd\ufffd\ufffd'		# a surrogate
	escapes '%f4%90%80%80' '\xf4\x90\x80\x80' '\ufffd\ufffd\ufffd\ufffd'
	escapes '%ff%e2%82' '\xff\xe2\x82' '\ufffd\ufffd\ufffd'		# cut short
	has out '"name_hex":"3cffe2823e"'
}

case_valid_UTF8_is_left_alone()
{
	local text=$'\xc3\xa9\xe2\x82\xac\xf0\x9f\x90\xa7'

	escapes "$text" "$text" "$text"
}

case_error_messages_are_escaped()
{
	refused 'a\x1b\nb: No such file' report $'a\e\nb'
}

case_JSON_lines_hold_every_field()
{
	craft >recording <<-END
		fork pid=2 tid=3 from=2 space=9 value=0x10100 name=a
		exec pid=2 from=2 from_tid=3 space=10 flags=1 inode=5 name=/b
		load pid=2 space=10 start=1 end=2 offset=3 cause=3 flags=7 inode=5 name=b
		unload-kernel start=4 end=5 cause=10 flags=8 name=m%00.init.text
		lost value=6
	END
	expect 0 trace --json -i recording
	tr -d '"' <out | sed 's/,space/\n&/; s/,device/\n&/' >fields
	diff - fields <<-END
		{time:1,event:fork,pid:2,tid:3
		,space:0x9,from_pid:2,from_tid:2,clone_flags:0x10100,name:a}
		{time:2,event:exec,pid:2,tid:2
		,space:0xa,from_pid:2,from_tid:3,offset:0x0
		,device:0:0,inode:5,name:/b}
		{time:3,event:load,pid:2,tid:2,cause:mprotect
		,space:0xa,start:0x1,end:0x2,offset:0x3
		,device:0:0,inode:5,name:b,deleted:true,short_name:true}
		{time:4,event:unload-kernel,pid:0,tid:0,cause:init-done,start:0x4,end:0x5,name:m,section:.init.text,init:true}
		{time:5,event:lost,pid:0,tid:0,count:6}
	END

	# Perl's parser is not ours.
	hostile '%01%22%5c%ff%c3%a9'
	expect 0 trace --json -i recording
	perl -MJSON::PP -ne 'decode_json($_)->{name} eq "\x01\"\\\x{fffd}\xe9" or die' out
}

case_trace_follows_descendants_and_not_reused_ids()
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
	same "$(awk 'NR > 1 { printf "%s %s;", $2, $4 }' out)" "12 fork;12 exec;12 exit;"
	expect 0 trace -p 10 --replay -i recording
	has out "replay    before"
}

case_a_file_cut_anywhere_gives_what_is_whole()
{
	local size status

	make_small
	for ((size = 16; size < 532; size++)); do
		status=0
		head -c $size small | "$plain_profev" report - >out 2>err || status=$?
		read -r samples _ <out
		read -r warning <err
		[[ $status = 0 && $warning = *truncated* ]] || die "at $size bytes: $(cat err)"
		same "$samples" $(((size >= 332) + (size >= 432)))
	done
	expect 0 report small
	same "$(cat err)" ""
}

case_a_change_to_any_byte_is_noticed()
{
	local offset

	make_small
	for ((offset = 0; offset < 532; offset += 3)); do
		cp small bad
		overwrite bad $offset '\xa5'
		cmp -s small bad || ! "$plain_profev" report bad >out 2>err ||
			die "byte $offset went unnoticed"
	done
}

case_corruption_is_located_and_the_advice_works()
{
	make_small
	overwrite small 380 x
	refused "corrupt at byte 332: wrong checksum (head -c 332" report small
	head -c 332 small >intact
	expect 0 report intact
	has out "1 samples"
}

case_a_missing_record_is_noticed()
{
	make_small
	{ head -c 232 small && tail -c +333 small; } >bad
	refused "corrupt at byte 232" report bad
}

case_joined_recordings_are_refused()
{
	make_small
	cat small small >bad
	refused "data after the end" report bad
}

case_impossible_records_are_refused()
{
	craft <<<"load start=2 end=1" >bad
	refused "reversed address range" report bad
	craft <<<"fork name=abc name_size=2" >bad
	refused "name without an end" report bad
	craft <<<"fork name_size=5000" >bad
	refused "impossible record size" report bad
	craft <<<"fork version=2" >bad
	refused "unknown record version" report bad
	printf 'exit time=2\nexit time=1\n' | craft >bad
	refused "time runs backwards" report bad
}

case_a_newer_or_foreign_file_is_named_as_such()
{
	make_small
	overwrite small 8 '\x02'
	refused "format version 2 needs a newer profev" report small
	overwrite small 8 '\0\0\0\x01'
	refused "other byte order" report small
}

case_what_is_no_recording_is_refused()
{
	make_small
	: >empty
	head -c 10 small >stub
	refused "the file is empty" report empty
	refused "truncated within the file header" report stub
	refused "not a profev recording" report "$here/run.sh"
	refused "Is a directory" report .
}

case_an_unknown_record_type_is_passed_over()
{
	same "$(printf 'fork pid=1 name=a\nfuture name=x\nsample pid=1\n' | attributions)" \
	     "a [unattributed];"
}

case_a_recording_of_version_1_still_reads()
{
	expect 0 report "$sample"
	diff "$here/version-1.report" out
}

case_the_checksum_is_that_of_gzip()
{
	make_small
	cmp <(head -c 120 small | gzip | tail -c 8 | head -c 4) <(head -c 124 small | tail -c 4)
}

case_a_failed_write_of_the_report_is_an_error()
{
	make_small
	if profev report small >/dev/full 2>err; then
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
	done <<-END
		frob => unknown command 'frob'
		report => name one recording
		report a b => name one recording
		report --frob a => unknown option --frob
		record true => -o FILE
		record -o => -o needs a value
		record -o a -F 0 => from 1 to 10000
		record -o a -p 1 true => cannot go with --pid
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

	for command in trace stat record report; do
		expect 0 --help
		has out "  $command "
		expect 0 $command --help
		cat out >>help
	done
	diff <(grep -o -- '--[a-z]\+' help | sort -u) \
	     <(sed 's/\\-/-/g' "$top/tools/profev/profev.1" | grep -o -- '--[a-z]\+' |
	       grep -vx -e --help -e --version | sort -u)
}

case_fuzzed_files_upset_no_sanitizer()
{
	fuzz "$sample" "${SEED:-1}" "${FUZZ_ROUNDS:-200}" && return
	cp fuzz-input "$programs/"
	die "seed ${SEED:-1}; the input is $programs/fuzz-input"
}
