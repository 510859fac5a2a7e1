# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Part of boot.sh: what the guest sees of the host. Folders go through QEMU's
# 9p server, which is what keeps them read-only, whatever the guest does.

declare -A shared_already=()

# export_folder TAG HOST_DIR GUEST_DIR [FSDEV-OPTION]
export_folder()
{
	local fsdev="local,id=$1,path=${2//,/,,},security_model=none,multidevs=remap"

	qemu_args+=(-fsdev "$fsdev${4:+,$4}" -device "virtio-9p-pci,fsdev=$1,mount_tag=$1")
	printf '%s\0' "$1" "$3" >>"${scratch:?}/root/.shares"
}

share_folder()
{
	local folder parent

	[ -d "$1" ] || die "$1: no such folder"
	folder=$(realpath "$1")
	can_share "$folder" || die "$folder cannot be shared: the guest needs its own"
	for parent in "${!shared_already[@]}"; do
		[[ $folder/ != "$parent"/* ]] || return 0
	done
	export_folder "host${#shared_already[@]}" "$folder" "$folder" readonly=on
	shared_already[$folder]=yes
}

share_results()
{
	mkdir -p "$1" || die "cannot make $1, the folder for results"
	[ -w "$1" ] || die "cannot write to $1, the folder for results"
	export_folder results "$(realpath "$1")" /results
}

# Only what programs need in order to start: none of the host's accounts or keys.
make_etc()
(
	shopt -s nullglob
	mkdir -p "$scratch/root/etc"
	cd "$scratch/root/etc" || exit
	for file in /etc/{alternatives,ld.so.cache,os-release,java-*,python3*}; do
		[ ! -e "$file" ] || cp -Rn "$file" .
	done
	printf '%s\n' root:x:0:0::/root:/bin/bash nobody:x:65534:65534::/tmp:/bin/sh >passwd
	printf '%s\n' root:x:0: nogroup:x:65534: >group
	echo '127.0.0.1 localhost' >hosts
	ln -sf /proc/mounts mtab
)

# The host's /lib, entry by entry, so that /lib/modules can be the guest's own.
make_lib()
{
	local entry links=()

	mkdir -p "$scratch/root/lib"
	for entry in "$(realpath /lib)"/*; do
		case $entry in
		*/lib/modules) ;;
		/usr/*) links+=("$entry") ;;
		*)
			if [[ -d $entry && ! -L $entry ]]; then
				share_folder "$entry"
			else
				cp -P "$entry" "$scratch/root/lib/"
			fi
			;;
		esac
	done
	[ "${#links[@]}" -eq 0 ] || ln -s -t "$scratch/root/lib" "${links[@]}"
}

# Ubuntu's perf is a script that looks for the tools of the running kernel.
link_real_perf()
{
	local real

	real=$(printf '%s\n' /usr/lib/linux-tools/*/perf | sort -V | tail -n 1)
	[[ -x $real && ! -e $scratch/root/guest/perf && ! -e /usr/local/bin/perf ]] || return 0
	mkdir -p "$scratch/root/guest"
	ln -s "$real" "$scratch/root/guest/perf"
}

share_programs()
{
	local folder

	[ ! -d "$scratch/root/bin" ] || mv -T "$scratch/root/bin" "$scratch/root/guest"
	link_real_perf
	share_folder /usr
	for folder in /bin /sbin /lib32 /lib64; do
		if [ -L $folder ]; then
			cp -PT $folder "$scratch/root$folder"
		elif [ -d $folder ]; then
			share_folder $folder
		fi
	done
	make_lib
	make_etc
	mkdir -p "$scratch"/root/{root,run,var}
	ln -sfT /tmp "$scratch/root/var/tmp"
	environment=(PATH=/guest:/usr/local/bin:/usr/bin:/usr/sbin:/bin:/sbin HOME=/root
		LANG=C.UTF-8 "${environment[@]}")
}
