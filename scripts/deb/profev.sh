#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: profev.sh OUT_DIR
#
# Leave a package of profev and its manual page in OUT_DIR, and print its path.

set -euo pipefail
. "$(dirname "$0")/../lib.sh"

write_control()
{
	cat <<-END
		Source: profev
		Section: devel
		Priority: optional
		Maintainer: $maintainer

		Package: profev
		Architecture: any
		Depends: \${shlibs:Depends}
		Suggests: linux-perf, xz-utils, zstd
		Description: profiler that knows what code was at each address, and when
		 It records, reports and exports profiles. Recording needs a kernel with
		 the profiling events series and CONFIG_PROFILE_RECORDER.
	END
}

[ $# -eq 1 ] || usage
need profev deb
make_scratch
mkdir -p "$1" "$scratch/debian"
out=$(realpath "$1")
root=$scratch/debian/tmp
maintainer="${DEBFULLNAME:-$(id -un)} <${DEBEMAIL:-$(id -un)@$(uname -n)}>"
# The project has no releases, so a later build is a later version.
version=0~$(date -u +%Y%m%d.%H%M%S)

umask 022
make -s -C "$top/tools/profev" BUILD="$build" DESTDIR="$root" PREFIX=/usr install >&2
gzip -9n "$root/usr/share/man/man1/profev.1"
install -D -m 644 "$top/LICENSE" "$root/usr/share/doc/profev/copyright"
install -d "$root/DEBIAN"

cd "$scratch"
write_control >debian/control
printf 'profev (%s) unstable; urgency=low\n\n  * Local build.\n\n -- %s  %s\n' \
	"$version" "$maintainer" "$(date -R)" >debian/changelog
dpkg-shlibdeps "$root/usr/bin/profev"
dpkg-gencontrol
rm -f "$out"/profev_*.deb
dpkg-deb --root-owner-group --build "$root" "$out" >/dev/null
printf '%s\n' "$out"/profev_*.deb
