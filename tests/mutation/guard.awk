# SPDX-License-Identifier: GPL-2.0
#
# Print a C file with each statement that is to be taken out guarded by a bit,
# from "number" on, and add "BIT FILE:FUNCTION:CALL" to the file "list". In a
# file that has an "original" those are the hooks that the series adds. In the
# series' own, and in kernel/profile.c, they are the pins, waits and barriers, and
# the upkeep of the marks.

BEGIN {
	while ((getline line <original) > 0) {
		old[line]
		existed = 1
	}
	if (existed && file != "kernel/profile.c")
		wanted = "^\t+profile_[a-z0-9_]+\\("
	else
		wanted = "^\t+(smp_w?mb|synchronize_[a-z_]+|profile_replay_wait|profile_mark" \
			 "(_copy|_exec)|WRITE_ONCE\\((pins|mod->profile_))"
}

/^[A-Za-z_].*\(/ {
	name = $0
	sub(/^SYSCALL_DEFINE[0-9]\(/, "", name)
	sub(/[(,].*/, "", name)
	sub(/.*[ *]/, "", name)
}

$0 ~ wanted && !($0 in old) && !/profile_text_(offer|report)/ {
	call = $1
	sub(/\(.*/, "", call)
	place = file ":" name ":" call
	print number, place (seen[place]++ ? ":" seen[place] : "") >>list
	sub(/^\t+/, "&if (({ extern unsigned long long skipped_bits; skipped_bits; }) >> " \
		    number++ " \\& 1) { } else ")
}

{ print }
