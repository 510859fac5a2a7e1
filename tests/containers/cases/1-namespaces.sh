# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2154
# Namespaces, overlays and other roots.

case_a_report_from_inside_namespaces_is_as_from_outside()
{
	local options

	copy_actor stranger
	background ./stranger spin 1000000
	for options in '-pf --mount-proc' -pf '-Tf --monotonic 86400' '-mupTf --monotonic -1'; do
		# shellcheck disable=SC2086
		unshare $options profev record -f -o data -- actor spin 200
		is_whole
		has_row actor /guest/actor
		same "$(grep -c stranger out)" 0
	done
}

case_a_pid_namespace_sees_its_own_ids_and_tasks_alone()
{
	copy_actor stranger
	background ./stranger spin 1000000
	unshare -pf profev record -a -o data -- actor spin 200
	is_whole
	same "$(grep -ac stranger data)" 0
	report --pids
	has_row '      2  actor' /guest/actor

	unshare -pf profev trace -- actor spin 0 >out
	same "$(awk '$4 == "exec" { print $2, $3, $6 }' out)" "2 2 /guest/actor"
}

case_a_container_is_recorded_from_outside()
{
	mkdir box
	profev record -o data -- unshare -rmpTf --monotonic 1000 sh -c \
		'mount -t tmpfs none box && cp /guest/actor box/w && exec box/w spin 200'
	is_whole
	has_row w "$PWD/box/w \((other root, |deleted, )+device .*\)"
}

case_containers_with_the_same_path_and_inode_get_a_row_each()
{
	mkdir box
	profev record -o data -- sh -c 'for i in 1 2; do
		unshare -m sh -c "mount -t tmpfs none box && cp /guest/actor box/w && box/w spin 200"
	done'
	is_whole
	same "$(rows_like w "$PWD/box/w .*")" 2
}

case_a_chroot_s_file_is_not_ours_live_or_replayed()
{
	copy_actor w
	copy_actor "jail$PWD/w"
	profev record -o data -- sh -c './w spin 200; actor chroot jail "$PWD/w" spin 200'
	is_whole
	has_row w "$PWD/w"
	has_row w "$PWD/jail$PWD/w"

	# One of them is both running already and run again.
	background actor chroot jail "$PWD/w" spin 1000000
	wait_until grep -qx w "/proc/$!/comm"
	profev record -f -a -o data -- sh -c './w spin 200; actor chroot jail "$PWD/w" spin 200'
	is_whole
	has_row w "$PWD/w"
	has_row w "$PWD/jail$PWD/w"
	same "$(rows_like w '/.*')" 2
}

case_profev_in_a_chroot_does_not_pass_off_an_outer_path()
{
	copy_actor w
	copy_actor "jail$PWD/w"
	cp /guest/profev jail/
	mkdir jail/dev
	mount --bind /dev jail/dev
	background ./w spin 1000000
	wait_until grep -qx w "/proc/$!/comm"
	chroot jail /profev record -a -o - -- "$PWD/w" spin 300 >data
	umount jail/dev
	is_whole
	has_row w "$PWD/w"
	has_row w "$PWD/w \(other root, .*\)"
}

case_an_overlay_s_file_is_one_row_until_it_is_replaced()
{
	copy_actor lower/w
	mkdir upper work merged
	profev record -o data -- unshare -m sh -c '
		mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work none merged
		merged/w spin 200 && merged/w spin 200 &&
		rm merged/w && cp /guest/actor merged/w && merged/w spin 200'
	is_whole
	same "$(rows_like w "$PWD/merged/w .*")" 2
}

case_a_program_that_is_written_over_gets_another_row()
{
	copy_actor w
	profev record -o data -- sh -c './w spin 200; cat /usr/bin/dash >w
		./w -c "i=0; while [ \$i -lt 20000 ]; do i=\$((i + 1)); done"'
	is_whole
	same "$(rows_like w "$PWD/w .*")" 2
}

case_a_kernel_with_only_version_1_records_the_family_alone()
{
	copy_actor stranger
	background ./stranger spin 1000000
	actor old-kernel profev record -o data -- actor spin 200
	is_whole
	has_row actor /guest/actor
	same "$(grep -ac stranger data)" 0
	expect 0 report --json data
	has out '"format":3,"stream":1'
}

# This kernel gives version 1 in our own ids too, which profev has to notice.
case_version_1_serves_a_pid_namespace_if_it_has_our_ids()
{
	unshare -pf actor old-kernel profev record -o data -- actor spin 200
	is_whole
	has_row actor /guest/actor
}
