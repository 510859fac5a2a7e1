# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Sourced by the scripts that need a guest with the host's programs.

. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

# needs_options KERNEL_DIR WHAT OPTION...: unless all are built in, print why and fail.
needs_options()
{
	local option missing=

	for option in "${@:3}"; do
		grep -qsx "CONFIG_$option=y" "$1/.config" || missing+=" CONFIG_$option"
	done
	[ "$missing" ] || return 0
	echo "$2 need a kernel with these built in:$missing"
	return 1
}

# sees_host_folders KERNEL_DIR, runs_host_programs KERNEL_DIR: if not, print why and fail.
sees_host_folders()
{
	needs_options "$1" "the host's folders" VIRTIO_PCI NET_9P_VIRTIO 9P_FS DEVTMPFS
}

runs_host_programs()
{
	needs_options "$1" "the host's programs" X86_64 IA32_EMULATION VIRTIO_PCI NET_9P_VIRTIO \
		9P_FS DEVTMPFS TMPFS SIGNALFD
}

# own_version_of KERNEL_DIR: if kernel.sh made that kernel, print its KERNEL=.
own_version_of()
{
	[[ $(realpath "$1") =~ ^"$build"/([0-9.]+)/[^/]+/obj$ ]] && echo "${BASH_REMATCH[1]}"
}

# programs_kernel KERNEL_DIR: print that kernel if it runs the host's programs,
# or else, for one of our own for x86, its "programs" flavour with as much of the series.
# Otherwise print why not, and fail. A build that fails is no reason to skip a
# test: it ends the script.
programs_kernel()
{
	local reason version name

	if reason=$(runs_host_programs "$1"); then
		realpath "$1"
	elif [ "$(arch_of "$1")" != arm64 ] && version=$(own_version_of "$1"); then
		name=$(basename "$(realpath "$1/..")" -trial)
		KERNEL=$version PART='' "$top/scripts/kernel.sh" "programs${name#"${name%%-*}"}" || kill $$
	else
		echo "$reason"
		return 1
	fi
}

# can_share DIR: would the host's DIR leave the guest's own folders in sight?
can_share()
{
	case $1 in
	/ | /tmp | /etc | /guest | /modules | /results | /dev | /dev/shm) return 1 ;;
	/proc | /proc/* | /sys | /sys/*) return 1 ;;
	esac
}
