#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: run.sh KERNEL_DIR [CASE]...
#
# Test the packages that check.sh has made and unpacked, and print TAP.

# shellcheck disable=SC2016,SC2317 # the guest expands the scripts; the cases are called by name
set -euo pipefail
. "$(dirname "$0")/lib.sh"
. "$top/tests/runner/tap-lib.sh"
. "$top/tests/host/lib.sh"

# core_settings CONFIG: but for our suffix, and for whether an option is a module or built in.
core_settings()
{
	sed '/^CONFIG_LOCALVERSION$/d; s/$/=/' "$work/core-options" | grep -Ff - "$1" | sed 's/=m$/=y/' | sort
}

test_no_core_option_of_Debians_is_left_out()
{
	core_settings "$work/debians.config" >debians
	grep -qx CONFIG_TRANSPARENT_HUGEPAGE=y debians
	core_settings "$kernel/.config" | comm -23 debians - | lacks .
}

# Purging a package removes its files, so none may be another kernel's too.
test_every_file_of_the_kernel_has_its_release_in_its_path()
{
	[[ $release = *-profev ]]
	(cd "$work/root" && find . ! -type d ! -path "*$release*") | sort | diff - <(printf '%s\n' \
		./usr/bin/profev ./usr/share/doc/profev/copyright ./usr/share/man/man1/profev.1.gz)
}

test_apt_could_install_them_and_would_remove_nothing()
{
	mapfile -t packages <"$work/packages"
	succeeds apt-get --simulate --no-remove --reinstall install "${packages[@]}"
	says "^Inst linux-image-$release "
	says '^Inst profev '
}

# in_guest SCRIPT: with the packaged profev, and as_nobody for a user who has CAP_PERFMON.
in_guest()
{
	"$top/scripts/guest/exec.sh" -s "$work/root" -e "packaged=$work/root" "$kernel" '
		set -e
		PATH=$packaged/usr/bin:$PATH
		cd /tmp
		as_nobody()
		{
			setpriv --reuid nobody --regid 65534 --clear-groups \
				--inh-caps +perfmon --ambient-caps +perfmon "$@"
		}
		eval "$1"' "$1"
}

test_the_check_of_the_manual_works()
{
	sed -n '/^## Checking/,/^## Going/s/^    \(sudo \)\?//p' "$top/Documentation/installing.md" >check
	succeeds in_guest "$(<check)"
	says "^$release\$"
	says '^[1-9][0-9]* samples, 0 unattributed'
	says ' /usr/bin/sha256sum$'
}

test_a_packaged_module_loads_with_its_signature_and_is_announced()
{
	succeeds in_guest 'profev record --all -o data -- modprobe -d "$packaged" binfmt_misc
		profev trace -i data
		echo "tainted $(</proc/sys/kernel/tainted)"'
	says 'load-kernel .*binfmt_misc'
	says '^tainted 0$'
}

test_CAP_PERFMON_traces_and_record_names_the_setting_that_it_needs()
{
	succeeds in_guest 'grep -x 3 /proc/sys/kernel/perf_event_paranoid
		as_nobody profev trace -- true
		as_nobody profev record -o data -- true || echo refused
		echo 2 >/proc/sys/kernel/perf_event_paranoid
		as_nobody profev record -o data -- true && echo recorded'
	says ' exec .*/true'
	says 'CAP_PERFMON alone needs kernel.perf_event_paranoid=2'
	says '^refused$'
	says '^recorded$'
}

test_attribution()
{
	"$top/tests/attribution/run.sh" "$kernel" 2>&1 | sed 's/^/# /'
}

[ $# -ge 1 ] || usage
kernel=$(realpath -e "$1")
[[ $kernel = "$work"/root/* ]] || die "this suite is for the kernel of \"make test-deb\""
release=$(<"$kernel/include/config/kernel.release")
cases=("${@:2}")
[ $# -gt 1 ] || mapfile -t cases < <(compgen -A function test_ | sed 's/^test_//')

need containers
make_scratch
for name in "${cases[@]}"; do
	tap_case "${name//_/ }" "test_$name"
done
tap_run
