#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: exec.sh [OPTION]... KERNEL_DIR COMMAND [ARGUMENT]...
#
# Run a Bash command in a guest that has the host's programs and profev. It
# starts in the current folder; that and the project are there, read-only.
# The arguments are its $1, $2 and so on. Output and status are the command's.
#
#   -f FILE      copy a file or folder into /guest, which is first in the path
#   -M DIR       build DIR's modules into /modules, and install them for modprobe
#   -w DIR       the one folder that the guest can write to, as /results
#
# Also -t, -c, -m, -l, -a, -q, -i, -e and -s, as for boot.sh.

set -euo pipefail
. "$(dirname "$0")/lib.sh"

# As "make modules_install" would, with the modules that have been built.
install_modules()
{
	local release folder

	release=$(<"$kernel/include/config/kernel.release")
	folder=$scratch/lib/modules/$release
	mkdir -p "$folder/extra"
	[ ! -d "$scratch/modules" ] || cp "$scratch"/modules/*.ko "$folder/extra/"
	cp "$kernel"/modules.builtin{,.modinfo} "$folder/"
	touch "$folder/modules.order"
	depmod -b "$scratch" "$release"
}

files=() module_dirs=() options=(-H -s "$top")
while getopts f:M:w:t:c:pm:l:a:q:ie:s: option; do
	case $option in
	f) files+=("$OPTARG") ;;
	M) module_dirs+=("$OPTARG") ;;
	i | p) options+=("-$option") ;;
	\?) usage ;;
	*) options+=("-$option" "$OPTARG") ;;
	esac
done
shift $((OPTIND - 1))
[ $# -ge 2 ] || usage
kernel=$1
baseline_of "$kernel" >/dev/null
reason=$(runs_host_programs "$kernel") || die "$reason"

here=$(pwd -P)
if can_share "$here"; then
	options+=(-s "$here" -C "$here")
else
	say "note: the guest has its own $here, so the command starts in its /tmp"
	options+=(-C /tmp)
fi

need guest programs
make_scratch
mkdir "$scratch/bin"
BUILD=$build make -s -C "$top/tools/profev" x86_64
cp -RL "$build/profev/x86_64/profev" "${files[@]}" "$scratch/bin/"
for folder in "${module_dirs[@]}"; do
	"$top/scripts/build-modules.sh" "$kernel" "$folder" "$scratch/modules"
done
! has_option "$kernel" MODULES || install_modules

"$top/scripts/boot.sh" "${options[@]}" "$kernel" "$scratch" bash -c -- "$2" bash "${@:3}"
