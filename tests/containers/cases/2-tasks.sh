# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2154
# Names, stacks, and code that the kernel generates.

case_a_task_has_the_name_that_it_gave_itself()
{
	profev record -o data -- actor names
	is_whole
	has_row renderer /guest/actor
	has_row worker /guest/actor
	same "$(rows_like actor /guest/actor)" 0
}

case_a_task_has_the_kernel_s_name_not_its_file_s()
{
	printf '#!/bin/sh\ni=0; while [ $i -lt 10000 ]; do i=$((i + 1)); done\n' >script
	chmod +x script
	ln -s /guest/actor alias
	profev record -o data -- sh -c './script; ./alias spin 200; . ./script'
	is_whole
	has_row script /usr/bin/dash
	has_row sh /usr/bin/dash
	has_row alias /guest/actor
	same "$(grep -c '%  dash' out)" 0
}

case_threads_that_are_sampled_as_they_exit_keep_their_process()
{
	profev record -F 5000 -o data -- actor threads 1000
	report
	same "$unattributed $(grep -c unknown out)" "0 0"
	has_row actor '\[kernel\] .text'
}

case_a_BPF_program_has_a_row_with_its_name()
{
	with_setting /proc/sys/net/core/bpf_jit_enable 1 profev record -o data -- actor filter 500
	is_whole
	has_row actor '\[generated\] bpf_prog_[0-9a-f]+_busy_filter'
}

case_a_recording_holds_the_build_id_and_its_origin()
{
	local id

	id=$(readelf -n /guest/actor | sed -n 's/.*Build ID: //p')
	profev record -g -F 500 -o data -- actor spin 200
	expect 0 report --json data
	has out "\"build_id\":\"$id\""
	has out "\"kernel\":\"$(uname -r)\",\"machine\":\"x86_64\",\"clock\":\"monotonic\",\"period\":2000000"
	has out '"stacks":true'
}

case_a_stack_leads_from_a_function_to_its_caller()
{
	profev record -g -o data -- actor spin 200
	expect 0 report --samples --json data
	# The C library's start has no frame, so a sample may have no caller. It gets address 0.
	grep '"image":"/guest/actor"' out |
		sed -E 's/"callers":\[\]/"callers":["0"]/
			s/.*"address":"([^"]*)".*"callers":\["([^"]*)".*/\1\n\2/' |
		addr2line -f -e /guest/actor | sed -n 's/\..*//; 1~2p' | paste - - | sort | uniq -c |
		sort -rn >pairs
	same "$(awk 'NR == 1 { print $2, $3 }' pairs)" "inner outer"
}
