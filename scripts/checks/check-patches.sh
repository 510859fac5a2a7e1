#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: [PART=name] check-patches.sh [CHECK]...
#
# Check the series for Linux $KERNEL as a maintainer's robot would, up to the end
# of PART if that is set; by default, in every way.
#
#   releases   it applies to the oldest and the newest release that Debian serves
#   steps      after each patch, the files that it touches compile with PROFILING
#              and MODULES each on and off, and use nothing of a later patch
#   tools      profev and the selftests build in the kernel's tree
#   cross      the touched files compile for arm64 and for arm without an MMU
#   warnings   W=1, sparse, kernel-doc and checkpatch are silent about our lines
#   link       the series links a kernel without MODULES, one without PROFILING,
#              and the recorder as a module; each part links a kernel without
#              those after it

set -euo pipefail
. "$(dirname "$0")/../lib.sh"
. "$top/scripts/series/series-lib.sh"
. "$top/scripts/kernel/kbuild-lib.sh"

baseline=$(chosen_baseline)
tree=$build/$baseline/check
passed=0 failed=0 skipped=0

reset_stage()
{
	rm -rf "$stage"
	series_files | copy_files "$pristine" "$stage"
}

# stage_patches NAME...: make $tree hold those and no others.
stage_patches()
{
	local name

	reset_stage
	for name; do
		apply_patch "$stage" "$patch_dir/$name"
	done
	sync_tree "$pristine" "$stage" "$tree"
}

# verdict NAME COMMAND...: run a check, and show its output if it fails.
verdict()
{
	if ("${@:2}") >"$scratch/output" 2>&1; then
		echo "ok      $1"
		passed=$((passed + 1))
	else
		echo "FAILED  $1"
		tail -n 30 "$scratch/output" | sed 's/^/        /'
		failed=$((failed + 1))
	fi
}

# skip REASON
skip()
{
	echo "skipped $1"
	skipped=$((skipped + 1))
}

# set_up OBJ ARCH OPTION...: the recorder comes with PROFILING, once it exists.
set_up()
{
	printf 'CONFIG_%s=y\n' "${@:3}" >"$scratch/options"
	[[ " $* " != *" PROFILING "* ]] || series_options "$stage" >>"$scratch/options"
	configure "$tree/$1" "$2" "$top/configs/minimal.config" "$scratch/options"
}

# kbuild OBJ ARCH ARGUMENT...
kbuild()
{
	make -s -C "$tree/$1" ARCH="$2" -j"$(nproc)" "${@:3}"
}

kernel_files()
{
	grep -vE '^(Documentation/|tools/|MAINTAINERS$)'
}

# is_built OBJ PATH: do the Makefiles above PATH, an object or a folder/, want it
# in this configuration? kbuild would try any object that it is asked for.
is_built()
{
	local folder makefile wanted rule="wanted: ; @echo \$(foreach o,\$(obj-y),\$o \$(\$(o:.o=-y)))"

	folder=$(dirname "$2")
	[ "$folder" != . ] || return 0
	if [ "$folder" = arch ]; then
		has_option "$tree/$1" "$(basename "${2^^}")"
		return
	fi
	makefile=$folder/Kbuild
	[ -f "$tree/$makefile" ] || makefile=$folder/Makefile
	wanted=$(make -srR -C "$tree" -f "$1/.config" -f "$makefile" --eval "$rule" srctree=. wanted)
	[[ " $wanted " = *" ${2#"$folder"/} "* ]] && is_built "$1" "$folder/"
}

# objects_of OBJ: the objects that this configuration makes of the files on stdin.
objects_of()
{
	local file

	kernel_files | grep '\.c$' | sort -u | while read -r file; do
		! is_built "$1" "${file%.c}.o" || echo "${file%.c}.o"
	done
}

# set_up_i386 PROFILING MODULES: each y or n. Sets $obj.
set_up_i386()
{
	local options=(BINFMT_ELF WERROR)

	obj=obj-$1$2
	[ "$1" = n ] || options+=(PROFILING)
	[ "$2" = n ] || options+=(MODULES MODULE_UNLOAD)
	set_up "$obj" i386 "${options[@]}"
}

# Fails if the objects named on stdin use one of our symbols that none defines.
# profile_pc() is not ours but the architecture's.
our_symbols_resolve()
{
	xargs -r nm | awk '$NF !~ /^_*(profile|profev)_/ || $NF == "profile_pc" { next }
		$1 == "U" { used[$NF]; next } { defined[$NF] }
		END {
			for (name in used)
				if (!(name in defined)) { print name " is undefined"; failed = 1 }
			exit failed
		}'
}

# compile_step PROFILING MODULES: the last of the patches in $applied.
compile_step()
{
	local obj objects

	set_up_i386 "$@" || return
	# kernel/profile.c is where the hooks lead, and kernel/fork.c stands for
	# the files that merely include a changed header. Our own files are small,
	# and may have waited for this patch to be built at all.
	mapfile -t objects < <({
		files_of "${applied[-1]}"
		files_of "${applied[@]}" | comm -12 - <(created_files)
		printf 'kernel/%s.c\n' profile fork
	} | objects_of "$obj")
	kbuild "$obj" i386 "${objects[@]}" || return
	{ files_of "${applied[@]}" && echo kernel/profile.c; } | objects_of "$obj" |
		(cd "$tree/$obj" && our_symbols_resolve)
}

check_steps()
{
	local name profiling modules applied=()

	reset_stage
	for name in "${patches[@]}"; do
		applied+=("$patch_dir/$name")
		apply_patch "$stage" "$patch_dir/$name"
		sync_tree "$pristine" "$stage" "$tree"
		if ! files_of "$patch_dir/$name" | kernel_files >/dev/null; then
			skip "$name: nothing in it goes into a kernel"
			continue
		fi
		for profiling in y n; do
			for modules in y n; do
				verdict "$name: PROFILING=$profiling MODULES=$modules" \
					compile_step "$profiling" "$modules"
			done
		done
	done
}

# link_kernel PROFILING MODULES
link_kernel()
{
	local obj

	set_up_i386 "$@" && kbuild "$obj" i386 vmlinux
}

# modpost fails if the module uses a symbol that is not exported.
link_recorder_as_module()
{
	local obj

	set_up_i386 y y && echo CONFIG_PROFILE_RECORDER=m >>"$scratch/options" &&
		configure "$tree/$obj" i386 "$top/configs/minimal.config" "$scratch/options" &&
		kbuild "$obj" i386 vmlinux modules
}

# link_part PART
link_part()
{
	last_part=$1
	read_series
	stage_patches "${patches[@]}"
	link_kernel y y
}

# compile_touched OBJ ARCH ARGUMENT...
compile_touched()
{
	local objects

	mapfile -t objects < <(series_files | objects_of "$1")
	[ "${#objects[@]}" -gt 0 ] || die "no object to compile"
	(cd "$tree/$1" && rm -f "${objects[@]}")
	kbuild "$@" "${objects[@]}"
}

# cross_compile ARCH PREFIX OPTION...
cross_compile()
{
	export CROSS_COMPILE=$2
	set_up "obj-$1" "$1" PROFILING MODULES MODULE_UNLOAD WERROR "${@:3}" &&
		compile_touched "obj-$1" "$1"
}

# Prints "file:line:" for each line that the series adds.
our_lines()
{
	local file

	series_files | kernel_files | while read -r file; do
		diff -N --unchanged-line-format= --old-line-format= \
			--new-line-format="$file:%dn:"$'\n' "$pristine/$file" "$tree/$file"
	done
}

# no_warning_in_our_lines COMMAND...
no_warning_in_our_lines()
{
	"$@" >"$scratch/warnings" 2>&1 || { cat "$scratch/warnings" && return 1; }
	our_lines >"$scratch/our-lines"
	! grep -E '(warning|error):' "$scratch/warnings" | grep -Ff "$scratch/our-lines"
}

# The widest configuration, so that sparse sees the lock and RCU annotations.
analyse()
{
	set_up obj-analysis x86_64 64BIT IA32_EMULATION SMP PREEMPT JUMP_LABEL BINFMT_ELF \
		PROFILING MODULES MODULE_UNLOAD PROC_FS NAMESPACES PID_NS BPF_SYSCALL BPF_JIT \
		KPROBES FTRACE FUNCTION_TRACER DYNAMIC_FTRACE &&
		compile_touched obj-analysis x86_64 "$@"
}

kernel_doc()
{
	cd "$tree" && series_files | kernel_files | grep '\.[ch]$' |
		xargs scripts/kernel-doc -none -Wall
}

run_checkpatch()
{
	"$top/scripts/checks/checkpatch.sh" "$baseline" "${patches[@]/#/$patch_dir/}"
}

check_cross()
{
	verdict arm64 cross_compile arm64 aarch64-linux-gnu- BINFMT_ELF JUMP_LABEL PERF_EVENTS
	verdict "arm without an MMU" cross_compile arm arm-linux-gnueabi- ARM_SINGLE_ARMV7M
}

check_warnings()
{
	verdict "W=1" no_warning_in_our_lines analyse W=1
	verdict sparse no_warning_in_our_lines analyse C=1
	verdict kernel-doc no_warning_in_our_lines kernel_doc
	verdict "checkpatch --strict" run_checkpatch
}

check_link()
{
	local part

	say "Linking small kernels, which takes some minutes the first time"
	verdict "links without MODULES" link_kernel y n
	verdict "links without PROFILING" link_kernel n y
	stops_before recorder || verdict "links the recorder as a module" link_recorder_as_module
	for part in "${parts[@]:0:${#parts[@]}-1}"; do
		verdict "links up to the end of $part" link_part "$part"
	done
}

# applies_to TARBALL
applies_to()
{
	local folder=$scratch/release

	assemble
	rm -rf "$folder"
	mkdir "$folder"
	changed_files | sed 's,^,*/,' |
		XZ_OPT=-T0 tar -C "$folder" --strip-components=1 --wildcards \
			--no-wildcards-match-slash -xf "$1" -T - || return
	apply_series "$folder"
}

check_releases()
{
	local which tarball

	for which in oldest newest; do
		if tarball=$("$top/scripts/kernel/debian-source.sh" "$baseline" $which); then
			verdict "applies to the $which, $(basename "$tarball" .tar.xz)" \
				applies_to "$tarball"
		else
			skip "the $which release: Debian's package cannot be had"
		fi
	done
}

# build_tool FOLDER SETTING...
build_tool()
{
	make -s -j"$(nproc)" -C "$scratch/tools/$1" "${@:2}"
}

check_tools()
{
	local patch kernel uapi

	if stops_before recorder; then
		skip "profev and the selftests: they come with the recorder part"
		return
	fi
	kernel=$("$top/scripts/kernel.sh")
	uapi=$("$top/scripts/series/uapi.sh")
	(cd "$tree" && printf '%s\n' tools/scripts/* include/uapi/linux/profev.h \
		tools/testing/selftests/{Makefile,lib.mk,*.h}) | copy_files "$tree" "$scratch/tools"
	(assemble)
	for patch in "$patch_dir"/assembled/*.patch; do
		apply_patch "$scratch/tools" "$patch"
	done
	verdict "profev builds" build_tool tools/profev CFLAGS='-O2 -Wall -Wextra -Werror'
	verdict "the selftests build" build_tool tools/testing/selftests/profile_events \
		USERCFLAGS=-Werror KHDR_INCLUDES="-isystem $uapi" KDIR="$kernel"
}

[ $# -gt 0 ] || set -- releases steps tools cross warnings link
for check; do
	declare -F "check_$check" >/dev/null || usage
done
select_series "$baseline" "${PART:-}"
need source kernel x86_64 lint
[[ " $* " != *" cross "* ]] || need cross
pristine=$("$top/scripts/kernel/source.sh")
lock "$tree.lock"
make_scratch

# A run is long, and the patches may be edited meanwhile.
work_on_copy

stage=$scratch/stage
link_tree "$pristine" "$tree"
for check; do
	stage_patches "${patches[@]}"
	"check_$check"
done

echo "$passed passed, $failed failed, $skipped skipped"
[ "$failed" -eq 0 ]
