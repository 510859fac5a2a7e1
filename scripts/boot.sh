#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: boot.sh [OPTION]... KERNEL_DIR ROOT_DIR PROGRAM [ARGUMENT]...
#
# Boot a kernel in QEMU with a copy of ROOT_DIR as its root, and run PROGRAM.
# The output and the exit status are the program's. If the kernel complains or
# hangs, the status is 125, and the console log is kept and its gist shown.
# An x86 guest runs under KVM where that works, unless KVM=no.
#
#   -t SECONDS   time limit (300)
#   -c CPUS      processors (2), at most 64
#   -p           emulate them in parallel; otherwise on 6.12 and 7.3 they take turns
#   -m MB        memory (1024; for i386, 256)
#   -l LOG       keep the console log here, whatever happens
#   -a ARGS      add to the kernel's command line, as $KERNEL_ARGS does
#   -q ARG       add one argument to QEMU's
#   -i           give the program this terminal, with no time limit
#   -e NAME=VALUE  add to the program's environment
#   -C DIR       start the program in this folder of the guest
#
# For a kernel with the options of configs/programs.config:
#   -H           the host's programs, read-only; ROOT_DIR/bin becomes /guest
# For that one, or one with those of configs/arm64.config:
#   -s DIR       show a folder of the host's, read-only, at the same path
#   -w DIR       the one folder that the guest can write to, as /results

set -euo pipefail
. "$(dirname "$0")/guest/lib.sh"
. "$top/scripts/guest/host-files.sh"
. "$top/scripts/guest/machine.sh"

parallel='' errors_apart=''
limit=300 cpus='' memory='' log='' interactive='' directory=/ host_programs='' results=''
kernel_args=(panic=1)
qemu_args=() environment=() shared=()

parse_options()
{
	local option

	while getopts t:c:pm:l:a:q:ie:C:Hs:w: option; do
		case $option in
		t) limit=$OPTARG ;;
		c) cpus=$OPTARG ;;
		p) parallel=yes ;;
		m) memory=$OPTARG ;;
		l) log=$OPTARG ;;
		a) kernel_args+=("$OPTARG") ;;
		q) qemu_args+=("$OPTARG") ;;
		i) interactive=yes limit=0 ;;
		e)
			[[ $OPTARG = [!=]*=* ]] || die "-e takes NAME=VALUE, not \"$OPTARG\""
			environment+=("$OPTARG")
			;;
		C) directory=$OPTARG ;;
		H) host_programs=yes ;;
		s) shared+=("$OPTARG") ;;
		w) results=$OPTARG ;;
		*) usage ;;
		esac
	done
	[[ $limit$cpus$memory =~ ^[0-9]+$ ]] ||
		die "TIMEOUT, CPUS and MEMORY (-t, -c and -m) take whole numbers"
}

# Compiled once for each version of its source.
init_program()
{
	local init target

	target=$(target_of "$kernel")
	init=$build/guest/init-$target-$(cksum <"$top/guest/init.c" | tr ' ' -)
	if [ ! -x "$init" ]; then
		mkdir -p "$build/guest"
		"$top/scripts/guest-cc.sh" --for="$target" -s -o "$init.$$" "$top/guest/init.c" || exit
		mv "$init.$$" "$init"
	fi
	echo "$init"
}

# assemble_root ROOT_DIR PROGRAM [ARGUMENT]...
assemble_root()
{
	local init

	init=$(init_program)
	cp -a "$1/." "$scratch/root"
	chmod 755 "$scratch/root"
	install -m 755 "$init" "$scratch/root/init"
	printf '%s\0' "$directory" "${@:2}" >"$scratch/root/.command"
	: >"$scratch/root/.shares"
	[ -z "$cpus" ] || printf '%s\0' "$cpus" >"$scratch/root/.cpus"
	[ -z "$interactive" ] || touch "$scratch/root/.interactive"
	[[ ! $host_programs$results && ${#shared[@]} -eq 0 ]] || add_host_files
	printf '%s\0' PATH=/bin "${environment[@]}" >"$scratch/root/.environment"
}

add_host_files()
{
	local folder reason

	if [ "$host_programs" ]; then
		reason=$(runs_host_programs "$kernel") || die "$reason"
		share_programs
	fi
	reason=$(sees_host_folders "$kernel") || die "$reason"
	for folder in "${shared[@]}"; do
		share_folder "$folder"
	done
	[ -z "$results" ] || share_results "$results"
}

# The host's programs write to pipes. Errors get a port of their own, unless both
# lead to one terminal or file, where two ports would mix their bytes.
arrange_output()
{
	[[ $host_programs && ! $interactive ]] || return 0
	touch "$scratch/root/.pipes"
	[ ! /dev/fd/1 -ef /dev/fd/2 ] || return 0
	touch "$scratch/root/.errors-apart"
	errors_apart=yes
	qemu_args+=(-chardev "file,id=errors,path=/dev/fd/4,append=on")
}

pack_cpio()
{
	(cd "$scratch/root" && find . -print0 | sort -z |
		cpio -0 -o -H newc -R 0:0 --reproducible --quiet) >"$scratch/initrd"
}

# 2.6.0-test2 takes a RAM disk, and knows none of ext2's later features.
pack_ext2()
{
	local size inodes

	size=$(($(du -sk --apparent-size "$scratch/root" | cut -f 1) * 9 / 8 + 2048))
	inodes=$(($(find "$scratch/root" | wc -l) + 256))
	mke2fs -q -t ext2 -O none -b 1024 -I 128 -N "$inodes" -d "$scratch/root" \
		"$scratch/initrd" "${size}k" >"$scratch/mke2fs.log" 2>&1 ||
		die "mke2fs: $(cat "$scratch/mke2fs.log")"
	kernel_args+=(root=/dev/ram0 rw init=/init "ramdisk_size=$size")
}

copy_image()
(
	lock_kernel "$kernel"
	image=$(image_of "$kernel")
	cp "$image" "$scratch/image"
)

# A kernel that has crashed cannot always reboot. Give it time to finish its report.
end_after_crash()
{
	grep -qaE 'Oops|Kernel panic|kernel BUG' < <(tail -n +1 -f --pid="$qemu_pid" "$log") || return
	timeout 10 tail -f --pid="$qemu_pid" /dev/null || kill "$qemu_pid"
}

# Returns the status of timeout(1).
run_qemu()
{
	local status=0 copier error_copier
	local qemu=(timeout --foreground -k 5 "$limit" "${machine[@]}"
		-nodefaults -display none -no-reboot -kernel "$scratch/image"
		-initrd "$scratch/initrd" -append "${machine_args[*]} ${kernel_args[*]}${KERNEL_ARGS:+ $KERNEL_ARGS}"
		-chardev "file,id=console,path=${log//,/,,}" -chardev "stdio,id=program,signal=off"
		"${qemu_args[@]}")

	if [ "$interactive" ]; then
		"${qemu[@]}"
		return
	fi

	# In the background, so that a signal to this script stops QEMU at once.
	exec 3> >(tee "$scratch/output")
	copier=$!
	exec 4> >(tee "$scratch/errors" >&2 3>&-)
	error_copier=$!
	"${qemu[@]}" </dev/null >&3 &
	qemu_pid=$!
	exec 3>&- 4>&-
	end_after_crash &>/dev/null &
	trap 'kill "$qemu_pid" 2>/dev/null; rm -rf "$scratch"' EXIT
	wait "$qemu_pid" || status=$?
	trap 'rm -rf "$scratch"' EXIT
	wait "$copier" "$error_copier"
	return "$status"
}

# The first complaint and what follows it, or else the end. A CI run leaves only its output.
show_console()
{
	if [ -s "$scratch/complaints" ]; then
		grep -aF -m 1 -B 10 -A 70 -e "$(head -n 1 "$scratch/complaints")" "$log"
	else
		tail -n 30 "$log"
	fi | tr -d '\r' | awk '{ print "console: " $0 }' >&2
}

give_up()
{
	show_console
	if [[ -s $scratch/output || -s $scratch/errors ]]; then
		printf '\n--- output of the program ---\n' | cat - "$scratch"/{output,errors} >>"$log"
	fi
	say "error: $1; the console log is $log"
	exit 125
}

parse_options "$@"
shift $((OPTIND - 1))
[ $# -ge 3 ] || usage
kernel=$1
baseline=$(baseline_of "$kernel")
arch=$(arch_of "$kernel")
[ -d "$2" ] || die "$2: no such folder"
[ -z "$cpus" ] || check_cpus
need guest

make_scratch
copy_image
assemble_root "${@:2}"
arrange_output
if is_modern "$baseline"; then
	pack_cpio
else
	pack_ext2
fi
cpus=${cpus:-2}
describe_machine

keep_log=$log
[ "$log" ] || log=$build/logs/$(basename "$3")-$(date +%Y%m%d-%H%M%S)-$$.log
mkdir -p "$(dirname "$log")"
: >"$log"

qemu_status=0
run_qemu || qemu_status=$?

"$top/scripts/guest/check-console.sh" "$log" >"$scratch/complaints" ||
	give_up "the kernel said \"$(head -n 1 "$scratch/complaints" | tr -d '\r')\""
case $qemu_status in
0) ;;
124 | 137) give_up "the guest hung: $3 did not end within $limit s" ;;
*) give_up "QEMU failed with status $qemu_status" ;;
esac
status=$(sed -n 's/^init: exit status \([0-9]*\).*/\1/p' "$log")
if [ -z "$status" ]; then
	reason=$(sed -n 's/^\r*init: \([^\r]*\).*/ (\1)/p' "$log")
	give_up "the guest stopped before $3 ended$reason"
fi

[ "$keep_log" ] || rm "$log"
exit "$status"
