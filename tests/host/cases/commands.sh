# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The commands of the README and of "make help", on the real project

test_make_profev_builds_it_in_a_fresh_copy()
{
	mkdir project
	project_files --cached --others --exclude-standard | tar -C "${top:?}" -cf - -T - | tar -C project -x
	succeeds project profev CFLAGS=-O0
	project/build/profev/host/profev --help | grep -q record
	mv project/build project/elsewhere
	succeeds project profev CFLAGS=-O0 BUILD=elsewhere
	[[ -x project/elsewhere/profev/host/profev && ! -e project/build ]]
	[ ! -e project/tools/profev/elsewhere ]
}

test_make_run_says_which_kernel_it_boots()
{
	needs_own_kernel
	succeeds real run
	says "^Using Linux $(version_of "${kernel:?}") "
	says ' exec .* /bin/helper'
}

test_make_run_keeps_a_module_for_the_whole_tour()
{
	succeeds real run TREE="$kernel" MODULE=samples/listener
	says '^listener: [0-9]+ forks [0-9]+'
	! has_option "$kernel" PROFILE_RECORDER ||
		sed -n '/^\$ profev report/,$p' out | grep '^listener: [0-9]* execs profev'
	says 'as the modules are unloaded$'
	lacks 'stays loaded' out
}

test_make_run_shows_the_four_events_without_the_recorder()
{
	if has_option "$kernel" PROFILE_RECORDER; then
		needs_own_kernel
		[ -e "${kernel%/obj}-events/obj/.built" ] ||
			skip 'it needs the kernel of "make kernel PART=events"'
		succeeds real run PART=events
	else
		succeeds real run TREE="$kernel"
	fi
	for event in DO_FORK DO_EXECVE LOAD_USER_IMAGE LOAD_KERNEL_IMAGE; do
		says "^listener: .* \($event\)$"
	done
	lacks '^\$ profev' out
}

test_make_test_takes_a_tree_and_a_suite()
{
	mkdir suite
	# shellcheck disable=SC2016 # for the suite to expand
	printf '#!/bin/sh\necho 1..1; echo "ok 1 on $1"\n' >suite/run.sh
	chmod +x suite/run.sh
	succeeds real test TREE="$kernel" TESTS="$(realpath --relative-to="$top/tests" suite)"
	says "^ok 1 - suite: on $kernel$"
}

test_make_run_takes_a_command_and_keeps_its_results()
{
	needs_own_kernel
	succeeds real run CMD='uname -rm >/results/uname' RESULTS="$PWD/results"
	[ "$(cat results/uname)" = "$(version_of "$kernel") x86_64" ]
}

test_perf_and_bpftrace_know_cgroups_in_the_guest()
{
	need_programs_kernel
	need perf bpftrace
	# shellcheck disable=SC2016 # the guest expands it
	succeeds "$top/scripts/guest/exec.sh" "${programs:?}" 'set -e
		mkdir /sys/fs/cgroup/inner
		echo $$ >/sys/fs/cgroup/inner/cgroup.procs
		perf stat -x , -a -e page-faults -G inner -- ls /
		bpftrace -e "BEGIN { printf(\"same %d\\n\", cgroup == cgroupid(\"/sys/fs/cgroup/inner\")); exit(); }"'
	says '^[1-9][0-9]*,,page-faults,inner,'
	says '^same 1$'
}

# What is typed before the guest is up may be lost, so type it until it has been read.
# No tail of the line may end the shell.
keep_typing()
{
	while echo "$1"; do
		sleep 1
	done 2>/dev/null
}

test_make_shell_gives_a_prompt_with_the_module()
{
	is_modern "$(baseline_of "$kernel")" || skip "there is no shell for this kernel"
	succeeds real shell TREE="$kernel" MODULE=demo/module \
		< <(keep_typing 'insmod /modules/spin.ko; if grep spin /proc/modules; then exit; fi')
	says '^spin [0-9]+ '
}

# tests/export judges what the script does.
test_make_profile_hands_the_command_to_its_script()
{
	project_that_boots_nothing
	cp project/scripts/guest/{run,profile}.sh
	succeeds project profile CMD='ls -R'
	closes_with 'programs [ls -R]'
}
