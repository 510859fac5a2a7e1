# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# The cases of run.sh that read real recordings. Each guest boots once, for its first case.

sources=$suite/programs

build_for_profile()
{
	local cc=(gcc -D_GNU_SOURCE -O0 -g -Wall -Wextra -Werror -fno-omit-frame-pointer) name

	mkdir -p image/app
	"${cc[@]}" -DNAME=pie -fPIE -pie -o pie "$sources/plain.c"
	"${cc[@]}" -DNAME=fixed -fno-pie -no-pie -o fixed "$sources/plain.c"
	"${cc[@]}" -DNAME=server -static -o image/app/server "$sources/plain.c"
	for name in first second; do
		"${cc[@]}" -DNAME=$name -fPIC -shared -o $name.so "$sources/plain.c"
	done
	"${cc[@]}" -fPIE -pie -pthread -o loader "$sources/loader.c"
	for name in map dump inside; do
		"${cc[@]}" -o jit-$name "$sources/jit.c"
	done
	for linker in bfd lld; do
		gcc -O2 -fomit-frame-pointer -fuse-ld=$linker -o sorts-$linker "$sources/sorts.c"
	done
	javac -d . "$sources/Hot.java"
	cp "$sources"/{hot.js,churn.js,all.sh} .
}

# profiled: run programs/all.sh under "make profile"; its results are in $results.
profiled()
{
	local guest

	guest=$(programs_kernel "$kernel") || skip "$guest"
	results=$scratch/profiled/results
	if mkdir "$scratch/profiled" 2>/dev/null; then
		need runtimes
		(
			cd "$scratch/profiled" || exit
			build_for_profile
			CMD=./all.sh RESULTS=$results TIMEOUT=1200 \
				"$top/scripts/guest/profile.sh" "$guest" "$top/demo/module" >printed
			quiet_perf script --no-inline -i "$results/perf.data" -F comm,ip,sym >lines
		)
	fi
	[ -s "$scratch/profiled/lines" ] || die '"make profile" failed: see the first case that used it'
}

# often COUNT WHAT: each workload is many times as long as this needs.
often()
{
	[ "$1" -ge 5 ] || die "only $1 samples of $2"
}

# hot THREAD FUNCTION CALLER [FILE]: that is where, in perf's script, most of its samples are.
hot()
{
	local counts

	counts=$(awk -v RS= -F '\n\t *[0-9a-f]+ ' -v thread="$1" -v hot="$2" -v caller="$3" '
		$1 ~ "^" thread " *$" && $2 == hot { all++; right += $3 == caller }
		END { print right + 0, all + 0 }' "${4:-$scratch/profiled/lines}")
	often "${counts% *}" "$2 under $3 in $1"
	[ $((${counts% *} * 10)) -ge $((${counts#* } * 9)) ] || die "$2 has other callers: $counts"
}

# folded PATTERN: the flame graph has such stacks.
folded()
{
	often "$(grep -E -- "$1 [0-9]+$" "$results/stacks.txt" | awk '{ n += $NF } END { print n + 0 }')" "$1"
}

case_a_PIE_program()
{
	profiled
	hot pie pie_hot pie_caller
}

case_a_program_at_a_fixed_address()
{
	profiled
	hot fixed fixed_hot fixed_caller
}

case_two_libraries_loaded_and_unloaded_at_one_address()
{
	profiled
	hot worker first_hot first_caller
	hot worker second_hot second_caller
}

case_optimized_code_and_the_C_library_have_their_true_callers()
{
	local all

	profiled
	for program in sorts-{bfd,lld}; do
		all=$(grep -E "^$program;(.*;)?compare [0-9]+$" "$results/stacks.txt")
		same "$(grep -vE ';_start;.*;main;sort_all;.*qsort.*;compare ' <<<"$all")" ''
		folded "^$program;.*;sort_all;.*;compare"
		folded "^$program;.*;main;read_all;[^;]*read[^;]*;.*ksys_read.*"
	done
}

case_moved_code()
{
	profiled
	hot worker moved_hot moved_caller
}

case_a_program_in_a_container_that_has_gone()
{
	profiled
	hot server server_hot server_caller

	# And without the files that were kept.
	cp "$results/recording.profev" .
	expect 0 export -o perf.data recording.profev
	grep -q 'no symbols for .*/app/server' err
	perf buildid-cache --add "$scratch/profiled/image/app/server"
	quiet_perf script --no-inline -F comm,ip,sym >lines
	hot server server_hot server_caller lines

	rm -r .debug
	expect 0 export -f --search "$scratch/profiled/image" -o perf.data recording.profev
	quiet_perf script --no-inline -F comm,ip,sym >lines
	hot server server_hot server_caller lines
}

case_a_program_that_only_the_guest_had()
{
	profiled
	hot in-tmp pie_hot pie_caller
	hot in-results pie_hot pie_caller
}

case_a_modules_init_function()
{
	profiled
	hot insmod spin_init do_one_initcall
	folded '^insmod;.*;do_one_initcall;(spin_init;)?spin_in_core'
}

# names_of THREAD PATTERN: the function of each of its samples that matches, in order.
names_of()
{
	awk -v RS= -F '\n\t *[0-9a-f]+ ' -v thread="$1" -v pattern="$2" \
		'$1 ~ "^" thread " *$" && $2 ~ pattern { print $2 }' "$scratch/profiled/lines"
}

case_a_JIT_that_reuses_an_address_here_or_in_a_container()
{
	profiled
	for thread in jit-map jit-inside; do
		same "$(names_of $thread '^jit_.$' | uniq | xargs)" 'jit_1 jit_2'
		often "$(names_of $thread '^jit_1$' | wc -l)" jit_1
		often "$(names_of $thread '^jit_2$' | wc -l)" jit_2
	done
}

case_a_JIT_with_two_views_and_a_jitdump()
{
	profiled
	same "$(names_of jit-dump jit_ | uniq | xargs)" 'jit_1 jit_2'
}

case_a_JITs_child()
{
	profiled
	same "$(names_of jit-child jit_ | uniq)" jit_2
}

# The functions run in the order of their names.
case_Node_reuses_the_addresses_of_code_that_it_has_dropped()
{
	profiled
	reused=$(cat "$results"/perf-*.map | grep batch | cut -d ' ' -f 1 | sort | uniq -d | wc -l)
	often "$reused" 'a reused address'
	names_of churn 'batch[0-9]' >all
	grep -v ' or ' all | grep -o 'batch[0-9_]*' >sure
	sort -c sure
	same "$(cut -d _ -f 1 sure | uniq | wc -l)" 8
	echo "# $reused addresses reused; $(wc -l <sure) of $(wc -l <all) samples have one name"
}

case_Node()
{
	profiled
	folded '^node;.*;JS:.?nodeCaller [^;]*;JS:.?nodeHot [^;]*'
}

case_Java()
{
	profiled
	folded '^java;.*;int Hot.caller\(int\);int Hot.hotHash\(int\)'
}

case_perf_reads_the_kernel_as_usual_once_it_has_its_vmlinux()
{
	profiled
	perf buildid-cache --add "$(programs_kernel "$kernel")/vmlinux"
	expect 0 export -o perf.data "$results/recording.profev"
	quiet_perf script --no-inline -F ip,sym,dso >lines
	often "$(grep -c ' do_one_initcall (' lines)" do_one_initcall
	function=$(quiet_perf report --stdio --no-inline --no-children -g none -d '[kernel.kallsyms],[kernel.vmlinux]' \
		-F sym -q | awk 'NR == 1 { print $2 }')
	quiet_perf annotate --stdio "$function" >annotated
	has annotated "<$function>:"
}

case_perf_report_and_annotate_give_no_warning()
{
	profiled
	quiet_perf report --stdio --no-inline -i "$results/perf.data" >table
	has table '[.] pie_hot'
	quiet_perf annotate --stdio -i "$results/perf.data" pie_hot >annotated
	has annotated '<pie_hot>:'
	grep -qE '^ +[1-9][0-9]*\.[0-9]+ +: +[0-9a-f]+: ' annotated
}

case_make_profile_leaves_a_table_a_timeline_and_a_flame_graph()
{
	profiled
	grep -qE '^ +[0-9]+ +[0-9.]+%  insmod +\[spin\] +spin_init$' "$scratch/profiled/printed"
	jq -e '[.traceEvents[] | select(.ph == "b" and .name == "[spin] .init.text")] | length == 2' \
		"$results/timeline.json"
	xmllint --nonet --noout "$results/flamegraph.svg"
	has "$results/flamegraph.svg" '<title>pie_hot ('

	# One program's name tries to end the script that it is put in.
	has "$results/flamegraph.svg" "onmouseover=\"s('%\\'):x(\\'&lt;a&gt;&amp; 12_ ("
}

case_the_flame_graph_is_searched_by_whole_names()
{
	profiled
	same "$(node "$suite/search.js" "$results/flamegraph.svg" 'hotHash\(int\)$')" 'int Hot.hotHash(int)'
	node "$suite/search.js" "$results/flamegraph.svg" '<a>' | grep -qF "x('<a>& 12"
	same "$(node "$suite/search.js" "$results/flamegraph.svg" ' samples, ')" ''
}

case_the_host_finds_the_folder_of_symbols_that_the_guest_wrote()
{
	profiled
	path=$(quiet_perf script -i "$results/perf.data" --show-mmap-events -F tid |
	       sed -n 's|.* \(/.*/kernel \.text\)$|\1|p' | sort -u)
	nm "$path" | grep ' do_one_initcall$'
}

# make_profile STATUS COMMAND: from a folder that holds nothing.
make_profile()
{
	local guest status=0

	guest=$(programs_kernel "$kernel") || skip "$guest"
	results=$PWD/results
	mkdir -p empty
	(cd empty && CMD=$2 RESULTS=$results "$top/scripts/guest/profile.sh" "$guest") >out 2>err ||
		status=$?
	[ $status -eq "$1" ] || die "status $status, not $1: $(cat err)"
}

case_make_profile_runs_a_program_from_anywhere_until_its_time_is_up()
{
	mkdir 'my programs' libraries
	gcc -O0 -DNAME=far -fPIC -shared -o libraries/libfar.so "$sources/plain.c"
	echo 'void far_caller(void); int main(void) { for (;;) far_caller(); }' |
		gcc -x c -o 'my programs/endless' - -L libraries -lfar -Wl,-rpath,"$PWD/libraries"

	make_profile 127 "'$PWD/my programs/endless'"
	has err 'could not be run'
	has err 'libfar.so'
	[[ ! -s out && ! -e results/flamegraph.svg ]]

	script=$(mktemp /tmp/profile-events.XXXXXX)
	echo "\"\$1\"" >"$script"
	SHARE=$PWD/libraries TIMEOUT=10 make_profile 124 "sh $script '../my programs/endless'"
	rm "$script"
	has out 'Partial profile'
	grep -qE 'endless +libfar.so +far_hot$' out
	has results/flamegraph.svg '(partial: stopped after 10 s)'
}

case_softirqs_on_an_idle_machine_are_sampled_and_its_waiting_on_request()
{
	local guest file usual idle

	guest=$(programs_kernel "$kernel") || skip "$guest"
	"$top/scripts/guest/exec.sh" -w "$PWD" -M "$suite/timer" "$guest" '
		insmod /modules/busy_timer.ko && cd /results &&
		profev record -d 2 -o usual && profev record -d 2 --idle -o idle &&
		! unshare --pid --fork profev record -d 1 --idle -o inside' 2>messages
	grep -qE 'to idle; [0-9]+ samples and 0 records lost$' messages
	has messages 'takes the initial pid namespace'
	for file in usual idle; do
		expect 0 report $file
		often "$(awk '/ swapper +.busy_timer. / { n = $1 } END { print n + 0 }' out)" 'the timer'
		read -r "${file?}" <<<"$(awk '/ swapper +.kernel. / { n = $1 } END { print n + 0 }' out)"
	done
	[ $((4 * usual)) -lt "$idle" ] || die "$usual samples of the idle loop, and $idle with --idle"
}

case_mistakes_in_asking_for_samples_are_named()
{
	for how in lbr 'dwarf,' dwarf,0 dwarf,32769; do
		expect 2 record -o recording --call-graph $how
		has err "not '${how#dwarf,}'"
	done
	expect 2 record -o recording --idle -- true
	has err 'add --all'
}

# On 2.6.0-test2, or a modern kernel for i386. There are no stacks.
case_a_32_bit_program_its_module_and_its_kernel()
{
	[ "$(arch_of "$kernel")" = i386 ] || skip 'the kernel is not for i386'
	mkdir -p root/bin
	BUILD=$build make -s -C "$top/tools/profev" i386
	cp "$build/profev/i386/profev" root/bin
	"$top/scripts/guest-cc.sh" -D_GNU_SOURCE -O0 -o root/bin/bare "$sources/bare.c"
	"$top/scripts/build-modules.sh" "$kernel" "$top/demo/module" root
	"$top/scripts/boot.sh" -c 1 "$kernel" root bare | sed -n 's/^recording //p' | tr -d '\r' |
		basenc --base16 -d >recording

	expect 0 export --search root --search "$kernel" -o perf.data recording
	quiet_perf script -F ip,sym >lines
	for function in bare_hot spin_init spin_in_core; do
		often "$(grep -c " $function$" lines)" $function
	done
	quiet_perf report --stdio >table
	grep -qE '\[kernel\] \.text (\w+) +\[k\] \1' table || die "no kernel function: $(cat err)"
	quiet_perf annotate --stdio bare_hot >annotated
	has annotated '<bare_hot>:'
}
