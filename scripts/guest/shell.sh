#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: [CMD=command] [RESULTS=dir] shell.sh KERNEL_DIR [MODULE_DIR]
#
# Boot to a prompt, with profev, and MODULE_DIR's modules in /modules; or load
# those and run CMD. The shell is the host's Bash if the kernel can run the
# host's programs, and otherwise BusyBox.

set -euo pipefail
. "$(dirname "$0")/lib.sh"
. "$top/demo/lib.sh"

with_host_programs()
{
	[ "${CMD:-}" ] || say "This machine's programs are there, read-only; /results is $results."
	"$top/scripts/guest/exec.sh" "${options[@]}" -w "$results" ${modules:+-M "$modules"} \
		"$kernel" "$script" bash "${CMD:-}"
}

with_busybox()
{
	local busybox debian_arch=i386

	[ "$baseline" != 2.6.0-test2 ] || die "Debian's BusyBox needs a newer kernel than $baseline"
	case $(arch_of "$kernel") in
	x86_64) say "note: this is BusyBox, since $reason" ;;
	arm64) debian_arch=arm64 ;;
	esac
	if reason=$(sees_host_folders "$kernel"); then
		options+=(-w "$results")
	elif [ "${RESULTS:-}" ]; then
		die "this guest cannot have RESULTS=: $reason"
	fi
	make_root "$kernel"
	busybox=$("$top/scripts/guest-package.sh" -n "$debian_arch" busybox-static)
	cp "$(find "$busybox" -type f -path '*/bin/busybox')" "$root/bin/"
	[ -z "$modules" ] || "$top/scripts/build-modules.sh" "$kernel" "$modules" "$root/modules"
	"$top/scripts/boot.sh" "${options[@]}" "$kernel" "$root" \
		busybox sh -c "busybox --install -s /bin; $script" sh sh "${CMD:-}"
}

[[ $# -eq 1 || $# -eq 2 ]] || usage
kernel=$1 modules=${2:-} results=${RESULTS:-$build/results}
baseline=$(baseline_of "$kernel")

# The guest gives $script the name of its shell, and the command.
# shellcheck disable=SC2016
if [ "${CMD:-}" ]; then
	options=(-t "${TIMEOUT:-3600}")
	script='for m in /modules/*.ko; do [ ! -e "$m" ] || insmod "$m" || exit; done
		exec "$1" -c -- "$2"'
else
	options=(-i -e "TERM=${TERM:-vt100}")
	script='"$1"; exit 0'
	if size=$(stty size 2>/dev/null); then
		script="stty rows ${size% *} cols ${size#* }; $script"
	fi
	# The sample needs the events.
	[ "${PART:-}" = fixes ] || modules=${modules:-$top/samples/listener}
	say "Booting Linux $(version_of "$kernel"). \"exit\" stops the guest."
	! has_option "$kernel" PROFILE_RECORDER || say 'Try "profev trace -- ls".'
	[ -z "$modules" ] || say "You can insmod a file of /modules, and read dmesg."
fi
options+=(${CPUS:+-c "$CPUS"} ${MEMORY:+-m "$MEMORY"})

if reason=$(runs_host_programs "$kernel"); then
	with_host_programs
else
	with_busybox
fi
