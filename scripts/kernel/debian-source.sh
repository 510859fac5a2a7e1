#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: debian-source.sh 6.12|7.3 oldest|newest [config]
#
# Fetch that release of Debian's linux-source package into the build folder, and
# print the path of its tarball; with "config", of linux-config and its compressed
# configuration for amd64. The host's own Debian mirror is asked, for the suites
# below too; signatures are checked, and no setting of apt's changes.
# The status is 69 if the package cannot be had.

set -euo pipefail
. "$(dirname "$0")/../lib.sh"
. "$top/scripts/apt-lib.sh"

suites=(bookworm-backports trixie trixie-backports)
security_suites=(bookworm-security trixie-security)
keyring=/usr/share/keyrings/debian-archive-keyring.gpg
state=$build/debian

unavailable()
{
	say "error: cannot get Debian's $package: $*"
	say "$substitute in its place."
	exit 69
}

# debian_sources [APT-OPTION]...: "label address suite" for what the host takes from Debian.
debian_sources()
{
	# shellcheck disable=SC2016 # apt expands them
	apt-get "$@" indextargets --format '$(LABEL) $(REPO_URI) $(RELEASE)' \
		'Origin: Debian' 'Created-By: Packages' | grep -E '^Debian(-Security)? '
}

# apt knows whose a source is only once it has the lists.
find_sources()
{
	debian_sources && return
	set_up_apt "$state/host" amd64
	private_apt update || true
	debian_sources -c "$apt_config"
}

write_sources_list()
{
	local label address suite

	find_sources >"$scratch/sources" || unavailable "apt has no Debian mirror among its sources"
	while read -r label address suite; do
		echo "$address $suite"
		case $label in
		Debian) printf '%s\n' "${suites[@]/#/$address }" ;;
		*) printf '%s\n' "${security_suites[@]/#/$address }" ;;
		esac
	done <"$scratch/sources" | sort -u | sed "s,.*,deb [signed-by=$keyring] & main," \
		>"$state/sources.list"
}

fetch()
{
	say "Fetching $package $version"
	private_apt download "$package=$version" || unavailable "the download failed"
	dpkg-deb --fsys-tarfile "$scratch"/*.deb | tar -xO "./usr/src/$member" >"$file.new"
	mv "$file.new" "$file"
}

[[ $* =~ ^[0-9]+\.[0-9]+\ (oldest|newest)(\ config)?$ && $# -ge 2 ]] || usage
package=linux-${3:-source}-$1
if [ $# -eq 2 ]; then
	member=$package.tar.xz extension=tar.xz
	substitute="SOURCE= can name a Linux $1 tree, git checkout or tarball"
else
	member=$package/config.amd64_none_amd64.xz extension=xz
	substitute="CONFIG= can name a kernel configuration, such as one from /boot,"
fi
command -v apt-get >/dev/null || unavailable "there is no apt-get"
need debian
lock "$state/lock"
make_scratch

write_sources_list
set_up_apt "$state" amd64 "$state/sources.list"
private_apt update || say "apt-get update failed; trying the lists that apt has"

mapfile -t versions < <(apt-cache -c "$apt_config" madison "$package" |
	awk '{ print $3 }' | sort -uV)
[ "${#versions[@]}" -gt 0 ] ||
	unavailable "the mirror is out of reach, or has it no longer (backports drop old versions)"
version=${versions[0]}
[ "$2" = oldest ] || version=${versions[-1]}

file=$state/${package}_$version.$extension
[ -f "$file" ] || fetch
echo "$file"
