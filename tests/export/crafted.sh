# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# The cases of run.sh that need no guest.

# exported [OPTION]...: export the script on standard input, of version $version, to perf.data.
exported()
{
	craft "${version:-3}" >recording
	expect 0 export --format perf -f -o perf.data "$@" recording
}

# places: the symbol and object of each sample in perf.data.
# perf 6.12 would demangle a function called "f" as "float".
places()
{
	quiet_perf script --no-demangle -G -F ip,sym,dso | sed "s/^ *[0-9a-f]* //; s|$PWD/||" | tr '\n' ';'
}

build_id()
{
	readelf -n "$1" | sed -n 's/.*Build ID: //p'
}

# library FILE NAME [OPTION]: its one function, NAME, is at offset 0x1000.
library()
{
	echo ".globl $2; .type $2, @function; $2: .skip 64; .size $2, 64" |
		gcc -shared -nostdlib -x assembler -Wl,-z,separate-code "${@:3}" -o "$1" -
}

# sample_in FILE FIELD...: a script with one sample in that function.
sample_in()
{
	cat <<-END
		fork pid=4000001 space=1 name=program
		load space=1 start=0x10000 end=0x11000 offset=0x1000 flags=1 name=$1 ${*:2}
		sample pid=4000001 start=0x10008
	END
}

case_perf_places_every_sample_and_caller_as_report_does()
{
	local seed

	for ((seed = ${SEED:-1}; seed < ${SEED:-1} + ${ROUNDS:-6}; seed++)); do
		version=$((seed % 3 ? 3 : 1))
		echo "seed $seed, version $version"
		awk -v seed=$seed -v version=$version -v steps=5000 -f "$suite/random.awk" | exported
		expect 0 report --samples recording
		quiet_perf script -F comm,pid,tid,ip,dso >lines
		awk -f "$suite/compare.awk" out lines
	done
}

case_a_JIT_that_fills_ever_new_addresses_stays_right()
{
	awk 'BEGIN {
		print "fork pid=4000001 space=1 name=jit"
		for (at = 4096; at <= 5000 * 4096; at += 4096) {
			printf "load space=1 start=%d end=%d\n", at, at + 4096
			printf "sample pid=4000001 start=%d\n", at
			printf "unload space=1 start=%d end=%d\n", at, at + 4096
		}
		print "sample pid=4000001 start=4096"
	}' | exported
	same "$(places | tr ';' '\n' | uniq -c | tr -s ' \n' ' ')" \
		' 5000 [unknown] (/tmp/perf-4000001.map) 1 [unknown] ([unknown]) '
}

case_a_file_is_known_by_its_build_id()
{
	library code.so old
	sample_in "$PWD/code.so" "build_id=$(build_id code.so)" >lines
	exported <lines
	[ ! -s err ]
	same "$(places)" 'old (code.so);'
	same "$(quiet_perf buildid-list)" "$(build_id code.so) $PWD/code.so"

	mkdir kept
	mv code.so kept
	library code.so new
	same "$(places)" '[unknown] (code.so);'
	exported <lines
	has err "no symbols for $PWD/code.so: it has changed"
	same "$(places)" '[unknown] (code.so (changed));'
	exported --search kept <lines
	same "$(places)" 'old (kept/code.so);'
}

case_two_files_of_one_path_keep_their_own_symbols()
{
	library code.so old
	perf buildid-cache --add code.so
	sample_in "$PWD/code.so" "inode=1 build_id=$(build_id code.so)" >lines
	rm code.so
	library code.so new
	sample_in "$PWD/code.so" "inode=2 build_id=$(build_id code.so)" >>lines
	exported <lines
	[ ! -s err ]
	same "$(places)" 'old (code.so (changed));new (code.so);'
}

case_without_a_build_id_a_change_is_still_noticed()
{
	for version in 1 3; do
		library code.so old -Wl,--build-id=none
		touch -d @1000000000 code.so
		sample_in "$PWD/code.so" "$(stat -c 'inode=%i size=%s mtime=%Y' code.so)" | exported
		has err "no build id was recorded, so symbols may be wrong, for $PWD/code.so"
		same "$(places)" 'old (code.so);'

		library new.so new -Wl,--build-id=none
		cat new.so >code.so
		touch -d '1 minute ago' recording
		expect 0 export -f -o perf.data recording
		has err 'it has changed'
		same "$(places)" '[unknown] (code.so (changed));'
	done
}

case_another_machines_file_is_not_taken_for_ours()
{
	library code.so ours
	sample_in "$PWD/code.so" inode=1 | version=1 exported
	same "$(places)" '[unknown] (code.so (changed));'

	mkdir -p "root/$PWD"
	library "root/$PWD/code.so" theirs
	expect 0 export -f --search root -o perf.data recording
	same "$(places)" "theirs (root$PWD/code.so);"
}

case_another_kernel_is_not_taken_for_ours()
{
	for id in '' build_id=0123; do
		exported <<-END
			load-kernel start=0xffffffff81000000 end=0xffffffff82000000 name=[kernel]%00.text $id
			sample pid=4000001 start=0xffffffff81100000 flags=16
		END
		has err 'its vmlinux is not here'
		same "$(places)" '[unknown] ([kernel] .text);'
		quiet_perf report --stdio >/dev/null
	done
}

# As a file, and as perf's cache has it.
case_a_module_has_its_names_in_every_section_and_at_every_address()
{
	gcc -r -nostdlib -Wl,--build-id -x assembler -o my-mod.ko - <<-END
		.type first, @function; first: .skip 16; .size first, 16
		.skip 16
		.type second, @function; second: .skip 16; .size second, 16
		.section .init.text, "ax"
		.type start, @function; start: .skip 16; .size start, 16
	END
	for at in 0x4000 0x8000; do
		cat <<-END
			load-kernel start=${at}00 end=${at}30 name=my_mod%00.text build_id=$(build_id my-mod.ko)
			load-kernel start=${at}30 end=${at}40 name=my_mod%00.init.text build_id=$(build_id my-mod.ko)
		END
		printf "sample pid=4000001 flags=16 start=$at%s\n" 00 0f 10 1f 20 2f 30 3f 40
		echo "unload-kernel start=${at}00 end=${at}40"
	done >lines
	names=$(printf '%s;' first first '[unknown]'{,} second second start start '[unknown]')

	exported --search . <lines
	[ ! -s err ]
	same "$(places | sed 's/ ([^;]*)//g')" "$names$names"

	perf buildid-cache --add my-mod.ko
	exported <lines
	[ ! -s err ]
	same "$(places | sed 's/ ([^;]*)//g')" "$names$names"
	[[ $(places) = 'first (/my_mod.ko);'* ]]
}

case_a_damaged_ELF_file_does_no_harm()
{
	library mod.ko name
	size=$(stat -c %s mod.ko)
	craft >recording <<-END
		load-kernel start=0x1000 end=0x2000 name=mod%00.text
		sample pid=1 start=0x1008 flags=16
		$(sample_in /none/mod.ko)
	END
	RANDOM=${SEED:-1}
	for _ in {1..12}; do
		mkdir -p damaged
		cp mod.ko damaged
		for at in $((4 + RANDOM % 60)) $((size - 1 - RANDOM % 900)){,,,,,,,,,}; do
			overwrite damaged/mod.ko "$at" "\\x$(printf %02x $((RANDOM % 2 ? 255 : RANDOM % 256)))"
		done
		expect 0 export -f -s damaged -o perf.data recording
	done
}

case_names_stay_text()
{
	name='a%1b[2J%0a%ff"\<b>'
	craft >recording <<-END
		fork pid=1 space=1 name=$name
		load space=1 start=0x1000 end=0x2000 flags=1 name=/$name
		load-kernel start=0x8000 end=0x9000 name=$name%00$name
		load-text start=0x9000 end=0xa000 name=$name
		sample pid=1 start=0x1000
		sample pid=1 start=0x8000 flags=16
		sample pid=1 start=0x9000 flags=16
	END
	expect 0 export -o perf.data recording
	quiet_perf script -F comm,ip,sym,dso >lines
	same "$(grep -cF 'a\x1b[2J\n\xff"\\<b>' lines)" 3
	same "$(cat lines err | tr -d '\n -~')" ''

	expect 0 export --format trace -o trace recording
	same "$(tr -d '\n -~' <trace)" ''
	jq -e '[.traceEvents[] | .name, .args.name | strings |
		select(contains("a\u001b[2J\n\ufffd\"\\<b>"))] | length == 12' trace
}

case_the_timeline_shows_when_tasks_and_code_came_and_went()
{
	craft >recording <<-END
		fork pid=1 space=1 name=sh time=1000
		load pid=1 space=1 start=0x1000 end=0x4000 flags=1 name=/lib time=2000
		load-kernel start=0x8000 end=0x9000 name=mod%00.init.text time=3000
		sample pid=1 start=0x1000 time=3500
		unload space=1 start=0x2000 end=0x4000 time=4000
		copy-space space=2 value=1 time=5000
		fork pid=2 from=1 space=2 name=sh time=5000
		exec pid=2 from=2 space=3 name=/bin/cc time=6000
		exit-space space=2 time=6000
		load pid=2 space=3 start=0x1000 end=0x2000 time=7000
		unload-kernel start=0x8000 end=0x9000 time=8000
		fork pid=2 tid=3 space=3 name=helper time=8000
		sample pid=2 tid=3 start=0x3000 time=8001
		exit pid=2 tid=3 time=9000
		lost value=7 time=10000
	END
	expect 0 export --format trace -o trace recording
	has err '7 records were lost'
	# jq 1.7 prints a number as it was written, unless it has done arithmetic on it.
	jq -r '.traceEvents | (map(select(.ph == "e") | {(.id2.local): .ts}) | add) as $ends | .[] |
		select(.ph != "e") | [.pid, .tid, .ts, $ends[.id2.local // ""] // .ts + .dur,
		.name, .args.name, .args.detail] | map(values | (numbers |= . + 0)) | join(" ")' trace |
		sort -u >events
	sort <<-END | diff - events
		1 1 0 0 process_name sh
		1 1 0 0 thread_name sh
		1 1 1 10 thread sh
		1 1 2 4 /lib 0x2000-0x4000 +0x1000
		1 1 2 10 /lib 0x1000-0x2000 +0x0
		1 1 3.5 3.5 /lib
		2 2 0 0 process_name cc
		2 2 0 0 thread_name cc
		2 2 5 6 thread sh
		2 2 5 6 [inherited code]
		2 2 6 10 thread cc
		2 2 7 10 [anon] 0x1000-0x2000 +0x0
		2 3 0 0 thread_name helper
		2 3 8 9 thread helper
		2 3 8.001 8.001 [unattributed]
		4194304 4194304 0 0 process_name kernel
		4194304 4194304 0 0 thread_name kernel
		4194304 4194304 3 8 [mod] .init.text 0x8000-0x9000 +0x0
		4194304 4194304 10 10 7 records lost
	END
}

case_the_timeline_has_every_sample_of_a_random_recording()
{
	awk -v seed="${SEED:-1}" -v version=3 -v steps=3000 -f "$suite/random.awk" | craft >recording
	expect 0 export --format trace -o trace recording
	expect 0 report --samples recording
	cut -f 2,3,6 out | sed 's/\[anon .*/[anon]/' >expected
	jq -r '.traceEvents | (map({(.tid | tostring): (.args.name // "" | scan("id ([0-9]+)")[0])}) | add)
		as $true | .[] | select(.cat == "sample") |
		[(.pid, .tid | $true[tostring] // .), .name] | @tsv' trace | cmp - expected
}

case_the_timeline_keeps_the_holders_of_one_id_apart()
{
	craft >recording <<-END
		fork pid=1 space=1 name=first
		fork pid=2 space=2 name=steady
		load pid=1 space=1 start=1 end=2 name=/one
		sample pid=1 start=1
		exit pid=1
		exit-space space=1
		lost value=1
		fork pid=2 space=2 cause=13 name=steady
		fork pid=1 space=1 cause=13 name=second
		load pid=1 space=1 start=1 end=2 name=/two
		sample pid=1 start=1
		sample pid=2
		fork pid=1 space=3 name=third
		sample pid=1
	END
	expect 0 export --format trace -o trace recording
	same "$(jq -j '.traceEvents | (map(select(.name == "process_name") |
		{(.pid | tostring): .args.name}) | add) as $names | .[] |
		select(.cat == "sample" or .ph == "b") | "\($names[.pid | tostring]) \(.name)\n"' trace |
		sort -u | tr '\n' ';')" \
	     'first /one;second (id 1) /two;steady [unattributed];third (id 1) [unattributed];'
}

case_the_released_recording_is_exported_whole()
{
	expect 0 export -o perf.data "$top/tests/profev/version-1.profev"
	read -r samples _ <"$top/tests/profev/version-1.report"
	quiet_perf report --stdio >table
	has table "# Samples: $samples "
}

case_a_damaged_recording_gets_the_errors_of_report_and_no_output()
{
	cp "$top/tests/profev/version-1.profev" damaged-1
	awk -v seed=1 -v version=3 -v steps=20000 -f "$suite/random.awk" | craft >damaged-3
	for file in damaged-?; do
		overwrite "$file" $(($(stat -c %s "$file") - 200)) 'broken'
	done
	: >empty
	mkdir results
	echo precious >results/old
	for format in perf trace; do
		for file in damaged-? empty absent; do
			expect 1 report "$file"
			mv err expected
			for output in results/new results/old; do
				expect 1 export --format $format --force -o $output "$file"
				cmp err expected
			done
			refused '' export -t $format -o - "$file"
		done
	done
	same "$(ls -A results) $(cat results/old)" 'old precious'
}

case_a_truncated_recording_is_exported_with_a_warning()
{
	for size in 16 5000; do
		head -c $size "$top/tests/profev/version-1.profev" >short
		expect 0 export -f -o perf.data short
		has err 'is truncated'
		quiet_perf script >/dev/null
		expect 0 export -f -t trace -o trace short
		jq -e .traceEvents trace >/dev/null
	done
}

case_an_existing_output_is_kept_unless_forced()
{
	sample_in /none | craft >recording
	cp recording copy
	echo precious >perf.data
	refused 'perf.data exists; name another file' export -o perf.data recording
	same "$(cat perf.data)" precious
	refused 'is the recording itself' export -f -o recording recording
	cmp recording copy

	ln -s perf.data link
	expect 0 export --force -o link recording
	[ -L link ]
	same "$(stat -c %a perf.data)" 600
	profev export -o /dev/stdout - <recording 2>/dev/null | cmp - perf.data
}

case_a_full_disk_or_a_signal_leaves_no_output()
{
	awk -v seed=1 -v version=3 -v steps=5000 -f "$suite/random.awk" | craft >recording
	mkdir results
	(ulimit -f 8 && refused 'File too large' export -o results/perf.data recording)

	mkfifo pipe
	"$programs/profev" export -o results/perf.data pipe &
	exec 4>pipe
	[ "$(ls -A results)" ]
	kill $!
	wait $! || same $? 143
	same "$(ls -A results)" ''
}

case_mistakes_are_named()
{
	sample_in /none | craft >recording
	expect 2 export recording
	has err '-o FILE'
	expect 2 export --format svg -o out.svg recording
	has err "not 'svg'"
	refused 'absent: No such file' export --search absent -o perf.data recording
	refused 'cannot write in absent' export -o absent/perf.data recording
	refused 'Is a directory' export -f -o . recording
}
