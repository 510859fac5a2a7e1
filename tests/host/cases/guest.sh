# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016 # the commands are for the guest to expand
# The guest with the host's programs

# Sets $programs, the kernel to boot.
need_programs_kernel()
{
	export BUILD=${build:?}
	programs=$(. "${top:?}/scripts/guest/lib.sh" && programs_kernel "${kernel:?}") ||
		skip "$programs"
}

# A project whose kernels and guests only say what they were asked for.
project_that_boots_nothing()
{
	new_fixture
	printf '#!/bin/bash\necho "${1:-debug}"\n' >project/scripts/kernel.sh
	printf '#!/bin/bash\necho debug\n' >project/scripts/kernel/kernel-dir.sh
	printf '#!/bin/bash\nprintf "%%s [%%s]\\n" "$1" "${CMD:-}"\n' |
		tee project/scripts/guest/run.sh >project/scripts/guest/shell.sh
}

test_guest_is_i386_unless_asked()
{
	project_that_boots_nothing
	{
		project run
		project shell
		ARCH=arm64 project run
		project run ARCH=i386 CMD=ls
		project run CMD=ls
		project shell ARCH=x86_64
	} >out
	printf '%s\n' 'debug []' 'debug []' 'debug []' 'debug [ls]' 'programs [ls]' 'programs []' |
		diff - out
	fails 'ARCH=riscv: the guests are i386, x86_64 and arm64' project run ARCH=riscv
}

test_guest_is_arm64_when_asked()
{
	new_fixture
	printf '#!/bin/bash\n' >project/scripts/deps.sh
	printf '#!/bin/bash\necho "$*"\n' >project/scripts/tap.sh
	succeeds project apply TREE="$PWD/tree"
	seem_built
	fails 'ARCH=arm64, but .* is built for i386' project test ARCH=arm64 TREE="$PWD/tree"
	echo CONFIG_ARM64=y >>tree/.config
	succeeds project test ARCH=arm64 TREE="$PWD/tree"
	says ' tests/events tests/recorder tests/arm64$'
}

test_guest_command_survives_make()
{
	local command=$'echo "$1" \'$$\' $(shell touch made) ${x:-$(id} `id` \\n #% a=b\n\tnext;'

	project_that_boots_nothing
	project run CMD="$command" >out
	printf 'programs [%s]\n' "$command" | diff - out
	[ ! -e project/made ]
}

test_guest_returns_output_errors_status_and_results()
{
	need_programs_kernel
	mkdir 'a, b' && cd 'a, b' && echo seen >here
	status=0
	RESULTS=../results CPUS=1 CMD='cat here; echo "$PWD"; cut -d " " -f 1 /proc/modules
		[ -t 1 ] || seq 20000; (sleep 1000 &)
		profev --help >/results/help; echo trouble >&2; exit 7' \
		"$top/scripts/guest/run.sh" "$programs" "$top/demo/module" >out 2>errors || status=$?
	printf '%s\n' seen "$(pwd -P)" spin {1..20000} | diff - out
	[ "$(tail -n 1 errors)" = trouble ]
	[ "$status" = 7 ]
	grep -q profev ../results/help
}

test_guest_cannot_write_to_a_shared_folder()
{
	need_programs_kernel
	mkdir shared && cd shared && echo old >file
	state_of . >../before
	"$top/scripts/guest/exec.sh" -c 1 "$programs" \
		'mount -o remount,rw "$PWD"; echo new >file; touch new; rm -f file; sync; echo tried' \
		>../out 2>&1
	state_of . | diff ../before -
	cd .. && says '^tried$' && says 'Read-only file system'
}

test_guest_refuses_what_it_cannot_share()
{
	need_programs_kernel
	mkdir root
	fails '/tmp cannot be shared' "$top/scripts/boot.sh" -s /tmp "$programs" root true
	fails 'absent: no such folder' "$top/scripts/boot.sh" -s absent "$programs" root true
	fails 'NAME=VALUE' "$top/scripts/boot.sh" -e NAME "$programs" root true
	mkdir other
	set_version other 6 12 7 ''
	fails 'need a kernel with .* CONFIG_9P_FS' "$top/scripts/guest/exec.sh" other true
}
