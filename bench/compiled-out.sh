#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: compiled-out.sh OURS UNPATCHED
#
# Given two modern source trees, compile each file that the series changes with
# PROFILING=n, and fail if anything of the hooks is left. perf's patches do not
# depend on that option, so their files cannot be compared with the unpatched ones.

set -euo pipefail
. "$(dirname "$0")/../scripts/lib.sh"
. "$top/scripts/series/series-lib.sh"
. "$top/scripts/kernel/kbuild-lib.sh"

# compile TREE MAKE-ARGUMENT...
compile()
{
	local obj=$1/obj-no-profiling

	configure "$obj" i386 "${fragments[@]}"
	make -s -C "$obj" ARCH=i386 -j"$(nproc)" "${@:2}" >&2
}

# code_of TREE OBJECT
code_of()
{
	(cd "$1/obj-no-profiling" && objdump -dr "$2")
}

[ $# -eq 2 ] || usage
baseline=$(baseline_of "$1")
select_series "$baseline"
make_scratch

printf '%s\n' '# CONFIG_PROFILING is not set' \
	CONFIG_{M686,CGROUPS,KPROBES,BPF_SYSCALL,BPF_JIT,FTRACE,FUNCTION_TRACER,DYNAMIC_FTRACE}=y \
	>"$scratch/config"
fragments=("$top/configs/base.config" "$scratch/config")
[ ! -f "$top/configs/$baseline.config" ] || fragments+=("$top/configs/$baseline.config")

mapfile -t perf_patches < <(printf '%s\n' "${patches[@]}" | grep -E '(^|/)perf-')
perf_files=$(files_of "${perf_patches[@]/#/$patch_dir/}")
compared=() searched=()
while read -r file; do
	if grep -qxF "$file" <<<"$perf_files"; then
		searched+=("${file%.c}.o")
	else
		compared+=("${file%.c}.o")
	fi
done < <(changed_files | grep '\.c$' | grep -vE '^(tools/|kernel/profile\.c)')

compile "$1" "${compared[@]}" "${searched[@]}"
# perf's patches add members to struct mm_struct, which moves the others.
install -D -m 644 "$1/include/linux/mm_types.h" "$scratch/include/linux/mm_types.h"
compile "$2" NOSTDINC_FLAGS="-nostdinc -I$scratch/include" "${compared[@]}"
left=
for object in "${compared[@]}"; do
	cmp -s <(code_of "$1" "$object") <(code_of "$2" "$object") || left+=" $object"
done
for object in "${searched[@]}"; do
	symbols=$(nm "$1/obj-no-profiling/$object")
	[[ $symbols != *" profile_"* && $symbols != *" __profile_"* ]] || left+=" $object"
done

if [ "$left" ]; then
	echo "With PROFILING=n, hooks leave code in:$left **MISSED**"
	exit 1
fi
echo "With PROFILING=n, ${#compared[@]} changed files compile to the same machine code as before,"
echo "and the ${#searched[@]} that perf's patches change too refer to no hook."
