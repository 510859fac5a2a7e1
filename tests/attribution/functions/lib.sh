# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The guest in which workloads.sh runs. The caller has made $scratch.

. "$(dirname "${BASH_SOURCE[0]}")/../../../scripts/guest/lib.sh"

functions=$top/tests/attribution/functions

# Only what records, unwinds, reports and injects. WERROR=0, since not every stable
# release is free of warnings with every C library.
perf_features=(WERROR=0 DEBUG=1 'EXTRA_CFLAGS=-O0 -g0' BUILD_BPF_SKEL=0
	NO_{JEVENTS,LIBPYTHON,LIBPERL,SLANG,GTK2,LIBUNWIND,LIBBPF,LIBNUMA,LIBAUDIT}"=1"
	NO_{LIBCRYPTO,JVMTI,LIBBABELTRACE,CAPSTONE,LIBLLVM,LIBPFM4,LIBDEBUGINFOD}"=1"
	NO_{DEMANGLE,LIBTRACEEVENT,SDT,LIBZSTD,SHELLCHECK,RUST,AUXTRACE}"=1"
	NO_PERF_READ_VDSO{32,X32}"=1")

# add_perf KERNEL_DIR patched|unpatched: that kernel's tools/perf becomes the guest's
# new-perf. It is kept in build/VERSION/perf/, where make redoes only what has changed.
add_perf()
(
	source=$(source_of "$1")
	out=$build/$(baseline_of "$1")/perf/$2

	need kernel perf-build
	lock "$out.lock"
	if [ "$(readlink "$out/tree")" != "$source" ]; then
		say "Building $out/perf, which takes a few minutes"
		rm -rf "$out"
		mkdir "$out"
		ln -s "$source" "$out/tree"
	fi
	make -C "$source/tools/perf" -f Makefile.perf -j "$(nproc)" O="$out/" "${perf_features[@]}" \
		"$out/perf" >"$out/log" 2>&1 || die "perf does not build: $(tail "$out/log")"
	install -D "$out/perf" "${scratch:?}/bin/new-perf"
)

add_subject()
{
	local cc=(gcc -O1 -Wall -Wextra -Werror -D_GNU_SOURCE -fno-omit-frame-pointer -fPIC)
	local bin=${scratch:?}/bin library=$functions/library.c

	mkdir -p "$bin"
	"${cc[@]}" -shared -DNAME=first -DPLACE=1 -o "$bin/libfirst.so" "$library"
	"${cc[@]}" -shared -DNAME=second -DPLACE=2 -o "$bin/libsecond.so" "$library"
	"${cc[@]}" -shared -DNAME=gone -DPLACE=3 -o "$bin/libgone.so" "$library"
	"${cc[@]}" -pie -DNAME=older -DPLACE=0 -o "$bin/older" "$functions/alone.c"
	"${cc[@]}" -pie -DNAME=newer -DPLACE=1 -o "$bin/newer" "$functions/alone.c"
	"${cc[@]}" -pie -pthread -DNAME=own -DPLACE=0 -o "$bin/subject" "$functions/subject.c" \
		"$library" "$top/demo/work.c" -L "$bin" -lfirst -lsecond -Wl,-rpath,/guest
}

# in_guest KERNEL_DIR [EXEC-OPTION]... -- COMMAND...: with the modules and all of $scratch/bin.
# The clock counts 4 ns for an instruction, so that a busy host does not thin out the
# samples, and addresses are the same in every run. With ACPI, Linux distrusts such a timer.
in_guest()
{
	local kernel=$1 file
	local options=(-t 3600 -q -icount -q shift=2 -a 'tsc_early_khz=1000000 acpi=off norandmaps')

	for file in "$scratch"/bin/*; do
		options+=(-f "$file")
	done
	while shift && [ "$1" != -- ]; do
		options+=("$1")
	done
	# shellcheck disable=SC2016 # the guest expands it
	"$top/scripts/guest/exec.sh" "${options[@]}" -M "$functions/modules" \
		-M "$functions/../module" "$kernel" '"$@"' "${@:2}"
}
