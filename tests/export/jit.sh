# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# The cases of run.sh about the names of a JIT's code, on crafted recordings.

# jit_script: the script on standard input, after a process with a page of anonymous code.
# "at TIME [ADDRESS] [PID]" is a sample, and "name EARLIEST LATEST NAME [START END]" names code.
jit_script()
{
	awk 'BEGIN {
		print "origin flags=9 time=1\nfork pid=4000001 space=1 name=jit time=1"
		print "load pid=4000001 space=1 start=4096 end=8192 time=" (time = 1)
	}
	$1 == "at" { $0 = "sample pid=" ($4 ? $4 : 4000001) " start=" ($3 ? $3 : 4100) " time=" $2 }
	$1 == "name" {
		$0 = "jit-name space=1 offset=" $2 " value=" $3 " name=" $4 \
		     " start=" ($5 ? $5 : 4096) " end=" ($6 ? $6 : 4112)
	}
	match($0, /time=[0-9]+/) { time = substr($0, RSTART + 5, RLENGTH - 5) }
	{ print $0, "time=" time }'
}

one_address_with_two_names()
{
	jit_script <<-END | exported
		at 10
		name 0 20 f
		at 30
		at 45
		at 55
		name 40 50 g
		at 60 4200
	END
}

case_a_JITs_address_has_the_name_of_that_time_or_says_that_it_is_in_doubt()
{
	one_address_with_two_names
	same "$(functions)" 'f;f;f or g;g;[unknown];'
	has err '1 samples are at addresses that a JIT named anew'

	mv perf.data from-file
	profev export -o perf.data - < <(cat recording) 2>err
	same "$(functions)" 'f;f;f or g;g;[unknown];'
	expect 0 trace -i recording
	same "$(grep -c unknown out)" 0
}

case_hotspot_has_a_JITs_names()
{
	need_hotspot
	one_address_with_two_names
	same "$(in_hotspot '^(f or g|f|g)$')" 'f;f or g;g;'
}

case_samply_has_a_JITs_names()
{
	need_samply
	one_address_with_two_names
	same "$(in_samply)" 'jit f;jit f;jit f or g;jit g;jit;'
}

case_names_that_a_JIT_gives_late_or_all_at_once_are_doubted()
{
	jit_script <<-END | exported
		at 10
		at 11 4200
		at 12 4300
		at 13 4400
		name 0 900000000 f
		name 0 900000000 g
		name 0 900000000 f
		name 0 900000000 a 4200 4201
		name 0 900000000 b 4200 4201
		name 0 900000000 c 4200 4201
		name 0 900000000 alone 4300 4301
		name 900000000 900000001 buffered 4400 4401
		at 900000002
	END
	same "$(functions)" 'f or g;[one of several functions];alone;buffered;f;'
	has err '2 samples have names that their JIT gave only later'
}

case_a_JITs_name_ends_with_its_memory_but_not_with_its_protection()
{
	jit_script <<-END | exported
		name 2 2 f
		unload space=1 start=4096 end=8192 cause=3 time=10
		load space=1 start=4096 end=8192 cause=3
		at 20
		unload space=1 start=4096 end=8192 cause=9 time=30
		load space=1 start=4096 end=8192 cause=2
		at 40
		name 50 50 g
		at 60
		exit-space space=1
		fork pid=4000001 space=1 name=other
		load space=1 start=4096 end=8192
		at 70
	END
	same "$(places | sed 's|(perf.data.symbols/[^;]*)||g')" \
	     'f ;[unknown] ;g ;[unknown] (/tmp/perf-4000001.map);'
}

case_a_caller_keeps_its_name_while_its_page_is_writable()
{
	jit_script <<-END | exported
		load space=1 start=8192 end=12288
		name 2 2 caller
		name 2 2 called 8192 8200
		unload space=1 start=4096 end=8192 cause=3 time=10
		sample pid=4000001 start=8192 stack=4100 time=20
	END
	same "$(quiet_perf script -F ip,sym | awk 'NF { print $2 }' | xargs)" 'called caller'
}

case_an_unmap_settles_which_of_two_names_it_was()
{
	jit_script <<-END | exported
		name 0 5 f
		at 10
		unload space=1 start=4096 end=8192 cause=9 time=30
		load space=1 start=4096 end=8192 cause=2
		at 40
		name 20 50 g
	END
	same "$(functions)" 'f;g;'
}

case_a_child_has_its_parents_JIT_names_as_of_the_fork()
{
	jit_script <<-END | exported
		name 2 2 f
		copy-space space=2 value=1 time=10
		fork pid=4000002 space=2 name=child
		name 20 20 parents
		at 30
		at 31 4100 4000002
		jit-name space=2 offset=40 value=40 name=childs start=4096 end=4112
		at 50
		at 51 4100 4000002
	END
	same "$(functions)" 'parents;f;parents;childs;'
}

case_a_JITs_names_reach_a_memfd_callers_and_code_that_moves()
{
	jit_script <<-END | exported
		load space=1 start=8192 end=12288 flags=3 name=/memfd:code
		name 2 2 caller
		name 2 2 next 4112 4128
		name 2 2 in%1b[2J 8192 8200
		sample pid=4000001 start=8192 stack=4112 time=10
		jit-name space=1 offset=20 value=20 file=8192 start=9000 end=9008
		at 30 9001
	END
	same "$(quiet_perf script -F ip,sym | sed 's/^\s*[0-9a-f]* //' | tr '\n' ';')" \
	     ';in\x1b[2J;caller;;;in\x1b[2J;;'
}

case_a_hundred_thousand_JIT_functions_take_one_file()
{
	seq 2 100001 | awk '{ print "name", $1, $1, "f" $1 "\nat", $1 }' | jit_script | craft >recording
	"$plain_profev" export -o perf.data recording
	same "$(find perf.data.symbols -type f | wc -l)" 1
	quiet_perf script -G -F ip,sym | awk '$2 != "f" NR + 1 { exit 1 } END { exit NR != 100000 }'
}

case_a_perf_map_that_was_not_recorded_gets_a_warning()
{
	map=/tmp/perf-$BASHPID.map
	echo '1000 10 stale' >"$map"
	printf '%s\n' "fork pid=$BASHPID space=1" 'load space=1 start=4096 end=8192' \
		"sample pid=$BASHPID start=4096" >lines
	exported <lines
	rm "$map"
	has err "viewers will take names from $map"
}

# Flag 256 is for a list of one moment, as Java writes.
case_names_of_one_moment_are_doubted_once_other_code_is_known_to_have_run()
{
	moment='jit-name space=1 flags=256 offset=0 start=4096 end=4112'
	printf '%s\n' 'at 10' "$moment value=20 name=f" 'at 30' >listed
	jit_script <listed | exported
	same "$(functions)" 'f;f;'
	has err '2 samples have names that their JIT gave only later, or in a list of one moment'

	rm -r perf.data*
	echo 'at 40 4200' | cat listed - | jit_script | exported
	same "$(functions)" 'f or other code;f or other code;[unknown];'
	has err '1 functions are called "NAME or other code"'

	rm -r perf.data*
	echo "$moment value=50 name=g" | cat listed - | jit_script | exported
	same "$(functions)" 'f or other code;f or g or other code;'
}
