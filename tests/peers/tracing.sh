#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: tracing.sh [CASE]...
#
# In the guest: the profile tracepoints, through the tools that people use on
# tracepoints. Each function test_NAME is a case, and gives a line of TAP.

set -o pipefail
. "$(dirname "$0")/../host/lib.sh"
. "$(dirname "$0")/../runner/tap-lib.sh"

samples=$(realpath "$(dirname "$0")/../../samples/bpftrace")
tracefs=/sys/kernel/tracing
plugin=/tmp/plugin.so
module=test_profile_subject

# trace EVENT FILTER [EVENT FILTER]... -- COMMAND...: leaves the events in ./out.
trace()
{
	local instance=$tracefs/instances/case$BASHPID

	mkdir "$instance"
	while [ "$1" != -- ]; do
		echo "$2" >"$instance/events/profile/$1/filter"
		echo 1 >"$instance/events/profile/$1/enable"
		shift 2
	done
	"${@:2}"
	sed -n 's/^[^#].* \([a-z]*_image_[a-z]*:\)/\1/p' "$instance/trace" >out
	rmdir "$instance"
}

# All that the subject does to the plugin, as the kernel prints it.
plugin_events()
{
	local file more="prot=r-x build_id= path=$plugin"

	file=$(stat -c 'dev=%Hd:%Ld inode=%i name=plugin.so' $plugin)
	cat <<-END
		user_image_load: start=0x50000000 end=0x50002000 offset=0x1000 cause=mmap $file $more
		user_image_load: start=0x50010000 end=0x50012000 offset=0x1000 cause=mremap $file $more
		user_image_unload: start=0x50000000 end=0x50002000 offset=0x1000 cause=unmap $file
		user_image_unload: start=0x50011000 end=0x50012000 offset=0x2000 cause=mprotect $file
		user_image_unload: start=0x50010000 end=0x50011000 offset=0x1000 cause=unmap $file
	END
}

# Also leaves where the kernel says that the module's text is, in ./base.
cycle_module()
{
	insmod /modules/$module.ko
	awk '{ print $6 }' /proc/modules >base
	rmmod $module
}

cycle_two_modules()
{
	insmod /modules/test_profile_bare.ko
	rmmod test_profile_bare
	cycle_module
}

# has_module_events: ./out has those of cycle_module, and no others.
has_module_events()
{
	local base id

	base=$(cat base)
	id=$(readelf -n /modules/$module.ko | sed -n 's/.*Build ID: //p')
	says "kernel_image_load: .* build_id=${id:?}$"
	says "kernel_image_unload: .* build_id=$id$"
	says "kernel_image_load: start=$base .* cause=insmod init=0 module=$module section=.text "
	says "kernel_image_load: .* cause=insmod init=1 module=$module section=.init.text "
	says "kernel_image_unload: .* cause=init-done init=1 module=$module "
	says "kernel_image_unload: start=$base .* cause=rmmod init=0 module=$module "
	lacks bare out
}

test_tracefs_filters_user_images_by_file()
{
	trace user_image_load 'name == "plugin.so"' \
		user_image_unload "inode == $(stat -c %i $plugin) && name ~ \"*.so\"" -- subject $plugin
	plugin_events | diff - out
}

test_tracefs_filters_user_images_by_cause_and_range()
{
	trace user_image_load 'cause == 3 && start >= 0x50031000 && end <= 0x50032000' -- \
		subject $plugin
	echo 'user_image_load: start=0x50031000 end=0x50032000 offset=0x0 cause=mprotect' \
		'dev=0:0 inode=0 name= prot=r-x build_id= path=' | diff - out
}

# id_of FILE
id_of()
{
	readelf -n "$1" | awk '/Build ID/ { print $NF }'
}

test_tracefs_tells_two_files_of_one_name_apart()
{
	cp /usr/bin/false true
	trace user_image_load 'name == "true"' -- bash -c '/usr/bin/true; ./true || :'
	sed 's/.* build_id=//' out |
		diff - <(printf '%s path=%s\n' "$(id_of /usr/bin/true)" /usr/bin/true "$(id_of true)" "$PWD/true")
}

run_from_a_deep_folder()
(
	for _ in {1..11}; do
		mkdir "$1" && cd "$1" || exit
	done
	cp /usr/bin/true deep && ./deep
)

test_tracefs_marks_a_path_that_is_too_long()
{
	trace user_image_load 'path_cut == 1' -- run_from_a_deep_folder "$(printf %0200d 0)"
	says " name=deep prot=r-x build_id=$(id_of /usr/bin/true) path=\.\.\.$"
}

test_tracefs_shows_code_that_becomes_writable()
{
	trace user_image_load 'prot & 2' user_image_protect 'start > 0' -- subject $plugin
	sed 's/ offset.* prot/ prot/; s/ build_id.*//' out | diff - <(printf '%s\n' \
		'user_image_load: start=0x50040000 end=0x50041000 prot=rwx' \
		'user_image_protect: start=0x50040000 end=0x50041000 prot=r-x' \
		'user_image_protect: start=0x50040000 end=0x50041000 prot=rwx')
}

test_tracefs_filters_kernel_images_by_module()
{
	trace kernel_image_load "module == \"$module\"" \
		kernel_image_unload "module == \"$module\"" -- cycle_two_modules
	has_module_events
}

test_tracefs_shows_unloads_alone()
{
	trace user_image_unload 'name == "plugin.so"' -- subject $plugin
	plugin_events | grep unload | diff - out
}

test_perf_records_all_four_tracepoints()
{
	export -f cycle_module
	export module
	succeeds perf record -e 'profile:*' -- bash -c "subject $plugin; cycle_module"
	perf script -F event,trace | sed 's/^ *profile://; s/ *$//' >out
	grep plugin.so out | diff <(plugin_events) -
	has_module_events
}

test_bpftrace_sums_generated_code()
{
	succeeds bpftrace "$samples/generated-code.bt" -c "/guest/subject $plugin"
	says '^@bytes\[subject\]: 16384$'
}

# Tried on a tracepoint of the kernel's own. Leaves ./cycle, a script for cycle_module.
needs_bpftrace_strings()
{
	{ declare -p module && declare -f cycle_module && echo cycle_module; } >cycle
	succeeds bpftrace -e 'tracepoint:module:module_load { printf("[%s]\n", str(args->name)); }' \
		-c '/usr/bin/bash cycle'
	grep -qxF "[$module]" out || skip "$(bpftrace --version) misreads the strings of every tracepoint"
}

test_tracefs_finds_code_from_outside_usr()
{
	trace user_image_load 'inode != 0 && !(path ~ "/usr/*")' -- /usr/bin/env subject $plugin
	says "path=$plugin\$"
	lacks 'path=/usr/' out
}

test_bpftrace_finds_code_from_outside_usr()
{
	needs_bpftrace_strings
	succeeds bpftrace "$samples/foreign-libraries.bt" -c "/usr/bin/env subject $plugin"
	says "^subject [0-9]+ $plugin"
	lacks ' /usr/' out
}

test_bpftrace_finds_writable_code()
{
	succeeds bpftrace "$samples/writable-code.bt" -c "/guest/subject $plugin"
	[ "$(awk '$1 == "subject" { print $3 }' out | xargs)" = '50040000-50041000 50040000-50041000' ]
}

test_bpftrace_follows_a_module()
{
	needs_bpftrace_strings
	succeeds bpftrace "$samples/module-code.bt" -c '/usr/bin/bash cycle'
	says "kernel_image_load $(cut -c 3- base)-[0-9a-f]+ $module .text$"
	says "kernel_image_load .* $module .init.text$"
	says "kernel_image_unload $(cut -c 3- base)-[0-9a-f]+ $module "
}

cases=("$@")
[ $# -gt 0 ] || mapfile -t cases < <(compgen -A function test_ | sed 's/^test_//')
truncate -s 16K $plugin
for name in "${cases[@]}"; do
	tap_case "${name//_/ }" "test_$name"
done
scratch=$(mktemp -d)
tap_run
