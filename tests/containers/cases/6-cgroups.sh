# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2154
# Services and containers, by their cgroups.

# make_services NAME...: cgroups under $slice, which is this case's own.
make_services()
{
	local name

	slice=/case-$BASHPID
	for name; do
		mkdir -p "/sys/fs/cgroup$slice/$name"
	done
	printf '%s\n' '#!/bin/sh' "echo 0 >/sys/fs/cgroup$slice/\$1/cgroup.procs && shift && exec \"\$@\"" >within
	chmod +x within
}

case_a_cgroup_s_recording_has_its_members_and_newcomers_and_nobody_else()
{
	make_services web/worker other
	for name in early late born stranger; do
		copy_actor $name
	done
	background ./within web ./early spin 1000000
	wait_until grep -q early "/proc/$!/comm"
	background ./within other ./stranger spin 1000000
	background ./late spin 1000000
	wait_until grep -q late "/proc/$!/comm"

	profev record --cgroup "$slice/web" -o data -- sh -c \
		"echo $! >/sys/fs/cgroup$slice/web/cgroup.procs && ./within web/worker ./born spin 200"
	is_whole
	for name in early late born; do
		has_row $name "$PWD/$name"
	done
	same "$(profev trace -ri data | cat - data | grep -ac -e stranger -e /guest/profev)" 0
	report --cgroups
	has out "cgroup $slice/web/worker"
	expect 0 trace -i data
	same "$(grep -cE ' fork +replay +(late|early),' out)" 1
}

case_trace_and_stat_follow_a_cgroup_until_it_is_removed()
{
	local tracer counter

	make_services web
	background profev trace --replay --cgroup "/sys/fs/cgroup$slice/web" -o trace 2>log
	tracer=$!
	background profev stat --totals --cgroup "$slice/web" 0.1 >counts
	counter=$!
	wait_until grep -qs replay-end trace
	wait_until test -s counts
	./within web sh -c '/bin/true; /bin/true; echo 0 >/sys/fs/cgroup/cgroup.procs'
	/bin/false || :
	rmdir "/sys/fs/cgroup$slice/web"
	wait $tracer $counter

	has log 'has been removed'
	same "$(grep -c ' exec .*/true' trace)" 2
	same "$(grep -c false trace)" 0
	same "$(grep -c ' exit  *replay$' trace)" 1
	grep -qE ' load .*/libc.so.6' trace || die "the newcomer's code is missing: $(cat trace)"
	same "$(awk '$1 != "time" { execs += $4 } END { print execs }' counts)" 3
}

case_a_whole_machine_s_report_is_split_by_cgroup()
{
	make_services old
	copy_actor one
	copy_actor two
	profev record --all -o data -- sh -c "./within old ./one spin 100
		for turn in 1 2; do
			mkdir /sys/fs/cgroup$slice/brief && ./within brief ./two spin 50
			rmdir /sys/fs/cgroup$slice/brief
		done"
	report --cgroups
	same "$(awk '$3 == "cgroup" { cgroup = $4 } $4 ~ /\/(one|two)$/ { print $3, cgroup }' out |
		sort | xargs)" "one $slice/old two $slice/brief"
	same "$(awk '$3 == "cgroup" { sum += $1 } END { print sum }' out)" "$samples"
	expect 0 report --cgroups --json data
	has out "\"cgroup\":\"$slice/brief\",\"process\":\"two\""
}

case_mistakes_about_cgroups_are_named()
{
	make_services web
	fails_with "'$slice/none' is no cgroup" profev record --cgroup "$slice/none" -o data
	fails_with "'/tmp' is no cgroup" profev record --cgroup /tmp -o data
	fails_with 'cannot go with' profev record --cgroup "$slice" --all -o data
	fails_with 'only one cgroup' profev record --cgroup / --cgroup "$slice" -o data
	fails_with 'cannot follow one' actor old-kernel profev record --cgroup "$slice" -o data
	profev record -o data -- true
	refused 'this recording has none' report --cgroups data
}
