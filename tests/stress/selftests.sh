#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: tests/stress/selftests.sh
#
# Build selftests with the kernel's own Makefiles and run them on Linux $KERNEL:
# ours, and then those of mm and exec that fit the guest. The latter run with
# the series and listeners attached, and without the series; the results must
# be the same.

set -euo pipefail
. "$(dirname "$0")/../events/guest-lib.sh"

# The rest need huge pages, swap, smaps, sockets, Python, 64 bits or gigabytes.
mm_tests=(map_fixed_noreplace mdwe_test mrelease_test mremap_dontunmap)
exec_tests=(execveat null-argv recursion-depth)
execveat_files=(execveat.symlink execveat.denatured script subdir)

# make_selftests FOLDER ARGUMENT...
make_selftests()
{
	make -s -C "$selftests/$1" ARCH=i386 CC="$scratch/cc" \
		KHDR_INCLUDES="-I$headers/usr/include -I$("$top/scripts/series/uapi.sh")" "${@:2}" >&2
}

# The selftests need their own kernel's headers, not Debian's older ones.
export_headers()
{
	local pristine

	pristine=$("$top/scripts/kernel/source.sh")
	headers=${pristine%/*}/headers-i386
	make -s -C "$pristine" O="$headers" ARCH=i386 -j"$(nproc)" headers >&2
}

# The Makefiles write beside the sources, so work on a copy.
copy_selftests()
{
	local source

	source=$(source_of "$patched")
	selftests=$scratch/linux/tools/testing/selftests
	mkdir "$scratch/linux"
	(cd "$source" && cp -r --parents --no-preserve=links tools/include mm/gup_test.h \
		tools/testing/selftests/{Makefile,lib.mk,*.h,exec,mm} "$scratch/linux")
	chmod -R u+w "$scratch/linux"
	"$top/scripts/series/assemble.sh" "$scratch/assembled"
	patch -s -p1 -d "$scratch/linux" <"$scratch/assembled/selftests.patch"
}

# They are written for glibc, so this is not guest-cc.sh.
write_compiler()
{
	local version root

	version=$(gcc -dumpversion)
	root=$("$top/scripts/guest-package.sh" -n i386 libc6-dev linux-libc-dev "libgcc-$version-dev")
	cat >"$scratch/cc" <<-END
		#!/bin/sh
		exec gcc -m32 -static --sysroot="$root" -idirafter "$root/usr/include/i386-linux-gnu" \\
		    -B "$root/usr/lib/i386-linux-gnu" -B "$root/usr/lib/gcc/i686-linux-gnu/$version" "\$@"
	END
	chmod +x "$scratch/cc"
}

# install_shell ROOT
install_shell()
{
	local packages name

	packages=$("$top/scripts/guest-package.sh" -n i386 busybox-static)
	install -D "$packages/bin/busybox" "$1/bin/busybox"
	for name in sh dirname id ln; do
		ln -s busybox "$1/bin/$name"
	done
	printf '#!/bin/sh\nexec /bin/sh "$@"\n' >"$1/bin/bash"
	chmod +x "$1/bin/bash"
}

run_ours()
{
	local root=$scratch/ours program

	make_selftests profile_events KDIR="$patched" OUTPUT="$selftests/profile_events" \
		INSTALL_PATH="$root" install
	install_shell "$root"
	for program in run.sh recorder.sh; do
		"$top/scripts/boot.sh" -t 1200 "$patched" "$root" "/$program" |
			tee -a "$scratch/ours.tap"
	done
	[ "$(grep -c '^ok 1 ' "$scratch/ours.tap")" = 2 ] || die "one of our kselftests ran nothing"
}

# build_theirs FOLDER FILE...
build_theirs()
{
	local output=$scratch/theirs/$1 files=("${@:2}")

	mkdir -p "$output"
	make_selftests "$1" USERCFLAGS=-w OUTPUT="$output" "${files[@]/#/$output/}"
}

prepare_theirs()
{
	local name

	build_theirs mm "${mm_tests[@]}"
	build_theirs exec "${exec_tests[@]}" "${execveat_files[@]}"
	cp "$selftests/exec/Makefile" "$scratch/theirs/exec/"
	install_shell "$scratch/theirs"
	install_observer "$patched" "$scratch/theirs"
	echo 'ln -s /proc/self/fd /dev/fd' >"$scratch/theirs/all"
	for name in "${mm_tests[@]/#/mm/}" "${exec_tests[@]/#/exec/}"; do
		echo "echo; echo test $name; cd /${name%/*}; ./${name#*/}; echo status \$?"
	done >>"$scratch/theirs/all"
}

# run_theirs NAME KERNEL_DIR [PROGRAM]: leave the verdicts, less addresses and times, in NAME.
run_theirs()
{
	say "Running the mm and exec selftests, $1"
	"$top/scripts/boot.sh" -t 900 "$2" "$scratch/theirs" "${@:3}" /bin/sh /all |
		tee "$build/logs/selftests-$1.out" |
		sed -nE '/^(test|status) /p; s/^(ok [0-9]+).*( # SKIP).*/\1\2/p; t
			 s/^((not )?ok [0-9]+).*/\1/p' >"$scratch/$1"
}

[ $# -eq 0 ] || usage
need selftests
patched=$("$top/scripts/kernel.sh" debug)
unpatched=$("$top/scripts/kernel.sh" debug-unpatched)
make_scratch
mkdir -p "$build/logs"
export_headers
write_compiler
copy_selftests

run_ours
prepare_theirs
run_theirs patched "$patched" /observe
run_theirs unpatched "$unpatched"
diff -u "$scratch/unpatched" "$scratch/patched" ||
	die "the series changes the results; see $build/logs/selftests-*.out"

echo "our kselftest: $(totals "$scratch/ours.tap")"
echo "$(grep -c '^test ' "$scratch/patched") mm and exec selftests, the same with and without" \
	"the series: $(totals "$scratch/patched")"
