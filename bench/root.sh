# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Part of measure.sh: fill $root. All that runs is copied there, the host's
# programs too: reading them over 9p would make no two runs alike.

# copy_in FILE...: to the same paths.
copy_in()
{
	realpath -s "$@" | sort -u | (cd / && xargs -d '\n' cp -Lnp --parents -t "${root:?}")
}

# add_programs FILE...: with their libraries.
add_programs()
{
	local libraries

	mapfile -t libraries < <(ldd "$@" | grep -o '/[^ ]* (' | cut -d ' ' -f 1)
	copy_in "$@" "${libraries[@]}"
}

# The compiler and the linker say which files they need.
add_make()
{
	local gcc=/usr/bin/gcc files

	mkdir "$root/source"
	cp "${top:?}"/tools/profev/lib/{crc32,escape,util}.[ch] "$root/source"
	cp "$top/bench/build.mk" "$root/source/Makefile"
	add_programs /usr/bin/{make,gcc,as,ld} "$($gcc -print-prog-name=cc1)" \
		"$($gcc -print-prog-name=collect2)" "$($gcc -print-file-name=liblto_plugin.so)"
	mapfile -t files < <({
		(cd "$root/source" && $gcc -O2 -D_GNU_SOURCE -M ./*.c)
		$gcc -shared -Wl,--trace -o /dev/null -x c /dev/null
	} | tr ' ' '\n' | grep -E '^/(usr|lib)')
	copy_in "${files[@]}"
}

# Python says which modules it starts with.
add_python()
{
	local files

	need runtimes
	add_programs /usr/bin/python3
	mapfile -t files < <(env -i /usr/bin/python3 -Ic 'import os, sys
for module in list(sys.modules.values()):
    print(getattr(module, "__file__", ""), getattr(module, "__cached__", ""), sep="\n")' |
		grep '^/usr/lib/python3\.' | xargs -d '\n' ls -d 2>/dev/null)
	copy_in "${files[@]}"
	mkdir -p "$root$(dirname "$(printf '%s\n' "${files[@]}" | grep /os.py$)")/lib-dynload"
}

# Away from where other programs are, as the counter knows its marks by address.
add_bench()
{
	local machine=()

	[ "${arch:?}" = i386 ] || machine=(-m64)
	"$top/scripts/guest-cc.sh" "${machine[@]}" -D_GNU_SOURCE \
		-Wl,-Ttext-segment=0x10000000,--build-id -o "$root/bin/bench" "$top"/bench/guest/*.c
}

add_profev()
{
	BUILD=${build:?} make -s -C "$top/tools/profev" "$arch"
	cp "$build/profev/$arch/profev" "$root/bin/"
}

# fill_root KERNEL_DIR JOB OBSERVERS WHAT...
fill_root()
{
	mkdir -p "$root"/{bin,root}
	add_bench
	[[ $3 != *profev* ]] || add_profev
	[[ " ${*:4} " != *' make '* ]] || add_make
	[[ ! ${*:4} =~ python|dwarf|keep-files ]] || add_python
	[[ ${*:4} != *module* ]] || "$top/scripts/build-modules.sh" "$1" "$top/bench/subject" "$root"
	[[ ! $3 =~ typed|chains ]] || "$top/scripts/build-modules.sh" "$1" "$top/bench/listeners" "$root"
	if [[ $2 =~ total|wall && $3 = *perf* ]]; then
		need perf
		add_programs /usr/bin/perf
	fi
}
