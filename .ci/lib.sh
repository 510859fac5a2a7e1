# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Running steps, and counting their results.

. scripts/lib.sh
unset KERNEL TREE PART
make_scratch
: >"${scratch:?}/counts"
: >"$scratch/failures"
totals='^([0-9]+) passed, ([0-9]+) failed, ([0-9]+) skipped$'

# failed_cases LOG: each, with the comments beside it. Suites put those before or after.
failed_cases()
{
	grep -a -B 6 -A 6 '^not ok' "$1" | sed -En 's/^(not ok|#)/    &/p' || :
}

# step COMMAND...: it counts as one result, unless it prints totals of its own.
# Several may run at once.
step()
{
	local status=0 counts=(1 0 0) start=$SECONDS log=$scratch/log.$BASHPID

	echo "== $*"
	"$@" | tee "$log" | sed -uE "s/$totals/That step: \\1 ok, \\2 not ok, \\3 not run/" ||
		status=$?
	[ "$status" -eq 0 ] || counts=(0 0 0)
	[[ ! $(tail -n 1 "$log") =~ $totals ]] || counts=("${BASH_REMATCH[@]:1}")
	[[ $status -eq 0 || ${counts[1]} -gt 0 ]] || counts[1]=1
	[ "${counts[1]}" -eq 0 ] || { echo "FAILED: $*" && failed_cases "$log"; } >>"$scratch/failures"
	echo "${counts[*]}" >>"$scratch/counts"
	echo "== $* took $((SECONDS - start)) s"
}

# find_kernels: set $kernels. Only that Debian's 7.3 cannot be had is a reason to skip it.
find_kernels()
{
	local status=0

	kernels=(6.12)
	KERNEL=7.3 SOURCE='' scripts/kernel/source.sh >/dev/null || status=$?
	if [ "$status" -eq 69 ]; then
		echo "SKIPPED: everything on Linux 7.3, whose source cannot be had"
		echo 0 0 1 >>"$scratch/counts"
	else
		kernels+=(7.3)
	fi
}

finish()
{
	cat "$scratch/failures"
	awk '{ passed += $1; failed += $2; skipped += $3 }
	     END { printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped }' "$scratch/counts"
	[ ! -s "$scratch/failures" ]
}
