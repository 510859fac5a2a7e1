# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2154
# Privileges, and the kernel's policies. Lockdown cannot be undone, so it comes last.

# as_nobody CAPABILITIES COMMAND...
as_nobody()
{
	chmod 777 .
	setpriv --reuid nobody --regid 65534 --clear-groups --inh-caps "$1" --ambient-caps "$1" \
		"${@:2}"
}

# The recording has kernel samples, and no address from the kernel's half.
hides_the_kernel()
{
	has log "addresses are hidden"
	is_whole
	has out '[kernel] (addresses hidden)'
	expect 0 report --samples data
	same "$(cut -f 4 out | grep -c 0xffff)" 0
	expect 0 trace -ri data
	same "$(grep -c -e load-kernel -e load-text out)" 0
}

case_CAP_PERFMON_is_enough()
{
	# Debian's kernels start with 3, which also wants CAP_SYS_ADMIN.
	with_setting /proc/sys/kernel/perf_event_paranoid 2 \
		as_nobody +perfmon profev record -g -o data -- actor names
	is_whole
	has_row worker /guest/actor
}

case_an_ordinary_user_is_told_what_it_takes()
{
	fails_with CAP_PERFMON as_nobody -all profev record -o data -- true
}

case_root_of_a_user_namespace_is_told_the_real_cause()
{
	fails_with 'user namespace' unshare -r profev record -o data -- true
}

case_kptr_restrict_is_obeyed()
{
	with_setting /proc/sys/kernel/kptr_restrict 2 \
		profev record -g -o data -- actor threads 200 2>log
	has log kptr_restrict
	hides_the_kernel
}

case_lockdown_is_obeyed()
{
	mountpoint -q /sys/kernel/security || mount -t securityfs none /sys/kernel/security
	[ -e /sys/kernel/security/lockdown ] || skip "no CONFIG_SECURITY_LOCKDOWN_LSM"
	echo confidentiality >/sys/kernel/security/lockdown
	profev record -o data -- actor names 2>log
	has log "locked down"
	is_whole
	has_row worker /guest/actor
	expect 0 report --samples data
	same "$(cut -f 4 out | grep -c 0xffff)" 0
}
