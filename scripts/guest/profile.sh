#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: CMD=command [RESULTS=dir] [SHARE=dir:...] [TIMEOUT=seconds] [CALL_GRAPH=fp]
#        profile.sh KERNEL_DIR [MODULE_DIR]
#
# Record CMD in the guest that has the host's programs, with MODULE_DIR's
# modules loaded, and print its hottest functions. The recording, its exports and
# a flame graph are left in RESULTS, or build/profile. The status is CMD's, or
# 124 if it was stopped at the time limit.

set -euo pipefail
. "$(dirname "$0")/lib.sh"

# named_files: the host's files that are words of CMD, and what they are links to.
named_files()
{
	local word

	{ grep -oE "\"[^\"]*\"|'[^']*'|[^][:space:];&|<>()=\"'[]+" <<<"$CMD" || true; } |
	while read -r word; do
		word=${word#[\"\']}
		word=${word%[\"\']}
		[[ $word != */* || ! -f $word || ! -r $word ]] || realpath -s -- "$word"
	done
}

# show_file FILE: have it in the guest, at the same path and beside its neighbours if that can be.
show_file()
{
	local folder=${1%/*}

	case $1 in
	/etc/* | /dev/* | /proc/* | /sys/*) return ;;
	esac
	if [[ $folder = /tmp || $1 = /var/tmp/* ]]; then
		install -D "$1" "$scratch/files$1"
	elif [ "$folder" ] && can_share "$(realpath "$folder")"; then
		options+=(-s "$folder")
		[ ! -L "$1" ] || show_file "$(realpath "$1")"
	fi
}

# flame_graph TITLE: flamegraph.pl would turn <> into (), so it gets other characters for
# those. Debian's also ends a name at its first space to search it, and at "(" to zoom.
flame_graph()
{
	sed 's/</\xee\x80\xbc/g; s/>/\xee\x80\xbe/g' "$results/stacks.txt" >"$scratch/folded"
	perl -CSD "$flamegraph" --hash --minwidth 1 --title "$1" --encoding UTF-8 "$scratch/folded" |
		LC_ALL=C sed 's/\xee\x80\xbc/\&lt;/g; s/\xee\x80\xbe/\&gt;/g
			s|^\(\s*func = \)func.replace(/ \.\*/, "");|\1find_child(e, "title").textContent.replace(/ \\([^(]*\\)$/, "");|
			/^\s*var txt = find_child/s|\\)/,|\\)$/,|'
}

[[ $# -eq 1 || $# -eq 2 ]] || usage
[ "${CMD:-}" ] || die "name a command, as in: make profile CMD='ls -R /usr'"
kernel=$(realpath "$1") modules=${2:-}
results=$(realpath -m "${RESULTS:-$build/profile}")
limit=${TIMEOUT:-3600}
[[ $limit =~ ^(0|[1-9][0-9]*)$ ]] || die "TIMEOUT must be a whole number of seconds, not \"$limit\""
baseline_of "$kernel" >/dev/null
reason=$(runs_host_programs "$kernel") || die "$reason"
has_option "$kernel" PROFILE_RECORDER || die "$kernel is not built with CONFIG_PROFILE_RECORDER"

need perf
if ! flamegraph=$(command -v flamegraph.pl); then
	need flamegraph
	flamegraph=/usr/share/perl5/Devel/NYTProf/flamegraph.pl
fi

# Its vmlinux is read when the command has ended, and must still be the one that ran.
lock_kernel "$kernel"

make_scratch
mkdir "$scratch/files"
cp "$top/guest/profile.sh" "$scratch/files"

# The guest stops the command. This limit is for a guest that hangs, and leaves time to export.
options=(-t $((limit ? 2 * limit + 900 : 0)) ${CPUS:+-c "$CPUS"} ${MEMORY:+-m "$MEMORY"}
	 -w "$results" -s "$kernel" ${modules:+-M "$modules"} -f "$scratch/files/.")
IFS=: read -ra folders <<<"${SHARE:-}"
for folder in "${folders[@]}"; do
	options+=(-s "$folder")
done
while read -r file; do
	show_file "$file"
done < <(named_files)

# Nothing of an earlier run may pass for this one's.
mkdir -p "$results"
rm -f "$results"/{recording.profev,perf.data,timeline.json,stacks.txt,flamegraph.svg,perf-*.map} \
	"$results/partial"
rm -rf "$results/recording.profev.files"

status=0
# shellcheck disable=SC2016
"$top/scripts/guest/exec.sh" "${options[@]}" "$kernel" 'profile.sh "$@"' \
	"$CMD" "$kernel/vmlinux" "$limit" "$results" "${CALL_GRAPH:-dwarf}" || status=$?
if [[ $status = 12[67] ]]; then
	say "error: the command, or its last part, could not be run. The guest has /usr, the current"
	say "folder and those of the files that CMD names by their paths; SHARE=dir adds another."
	say "What ran until then is in $results/recording.profev."
	rm -f "$results/stacks.txt"
	exit "$status"
fi
[ -e "$results/stacks.txt" ] || die "nothing was profiled"
[ -s "$results/stacks.txt" ] || die "the command ended before the first sample"

title='Samples by call stack'
if [ -e "$results/partial" ]; then
	title+=" (partial: stopped after $limit s)"
	printf '\nPartial profile: the command was stopped after %d s; TIMEOUT= sets that.\n' "$limit"
fi
iconv -c -f UTF-8 -t UTF-16 "$results/stacks.txt" | iconv -f UTF-16 -t UTF-8 |
	LC_ALL=C awk -v folded="$scratch/folded" -f "$top/scripts/guest/hottest.awk"
mv "$scratch/folded" "$results/stacks.txt"
flame_graph "$title" >"$results/flamegraph.svg"

cat <<EOF

In ${results#"$PWD"/}:
  flamegraph.svg     open it in a browser; stacks.txt is what it shows
  timeline.json      for Perfetto or the Firefox Profiler
  perf.data          for perf report -i, hotspot or samply import
  recording.profev   for profev report; recording.profev.files has its programs
EOF
! compgen -G "$results/perf-*.map" >/dev/null ||
	echo "  perf-PID.map       copy it to /tmp if those tools lack the names of JIT code"
[[ $status -eq 0 || -e $results/partial ]] || say "The command's status was $status."
exit "$status"
