# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# make mbox

mail=project/build/mbox/2.6.0-test2

# am DIR MAIL...: make DIR a repository and apply the mail to it.
am()
{
	commit_all "$1"
	cat "${@:2}" | git -C "$1" am -q
}

# Runs the commands that ./out gives; --dry-run keeps them from sending.
dry_run()
{
	sed -n '/^git send-email/,/[^\\]$/p' out | sed 's/^git send-email/& --dry-run/' >send
	succeeds bash -e send </dev/null
}

# through_b4 FOLDER: thread the mail as git send-email would, and print what b4 makes of it.
through_b4()
{
	awk '{ print } FNR == 1 {
		print "Message-Id: <" n++ "@example.invalid>"
		if (n > 1)
			print "In-Reply-To: <0@example.invalid>\nReferences: <0@example.invalid>"
	}' "$1"/*.patch >thread.mbox
	HOME=$PWD XDG_CACHE_HOME=$PWD XDG_DATA_HOME=$PWD \
		b4 -q --offline-mode --no-stdin am --no-cache -m thread.mbox -o - 0@example.invalid
}

test_mbox_writes_numbered_mail_from_the_submitter()
{
	old_fixture
	state_of tree >before
	succeeds project mbox TREE="$PWD/tree"
	state_of tree | diff before -
	grep -qxF 'Subject: [PATCH 0/2] hooks for a test' $mail/0000-cover-letter.patch
	grep -qx 'The cover text.' $mail/0000-cover-letter.patch
	grep -qxF 'Subject: [PATCH 2/2] add the second hook' $mail/0002-*
	grep -qx 'From: Test Submitter <submitter@example.invalid>' $mail/0001-*
	grep -qx ' line 3' $mail/0001-*
	lacks 'tag the version|TAG|HERE' $mail/*
}

test_a_cover_letter_can_include_a_file()
{
	old_fixture
	echo 'Include: quoted.c' >>project/patches/2.6.0-test2/cover-letter.txt
	refuses 'includes a file that cannot be read' mbox TREE="$PWD/tree"
	echo '#include <quoted.h>' >project/quoted.c
	succeeds project mbox TREE="$PWD/tree"
	grep -qx '#include <quoted.h>' $mail/0000-cover-letter.patch
}

test_mbox_stops_without_an_identity()
{
	old_fixture
	GIT_CONFIG_GLOBAL=/dev/null refuses 'no git identity' mbox
	[ ! -e project/build/mbox ]
}

test_mbox_signs_off_only_when_told_to()
{
	old_fixture
	cp "$GIT_CONFIG_GLOBAL" gitconfig
	export GIT_CONFIG_GLOBAL=$PWD/gitconfig
	git config --global format.signOff true
	succeeds project mbox TREE="$PWD/tree"
	lacks Signed-off-by $mail/*

	succeeds project mbox TREE="$PWD/tree" SIGNOFF=1
	[ "$(cat $mail/* | grep -cx 'Signed-off-by: Test Submitter <submitter@example.invalid>')" = 2 ]
	refuses 'SIGNOFF must be' mbox SIGNOFF=no
}

test_mbox_reroll_replaces_the_earlier_mail()
{
	old_fixture
	succeeds project mbox TREE="$PWD/tree"
	succeeds project mbox TREE="$PWD/tree" REROLL=2
	[ "$(cat $mail/* | grep -c '^Subject: \[PATCH v2 [012]/2\]')" = 3 ]
	lacks '^Subject: \[PATCH [0-9]' $mail/*
	refuses 'REROLL must be a number' mbox REROLL=two
}

test_mbox_from_a_patched_tree_gives_what_quilt_gives()
{
	applied old
	succeeds project mbox TREE="$PWD/tree"
	cp -r "${scratch:?}/fixture/tree" received
	am received $mail/000[1-9]-*
	(cd tree && quilt --quiltrc=- pop)
	diff -r -x .pc -x .git tree received
}

test_mbox_refuses_an_edited_tree()
{
	old_fixture
	sed -i '1i moved' tree/kernel/one.c
	refuses 'one.c has been edited' mbox
}

test_mbox_prints_a_command_that_passes_a_dry_run()
{
	mkdir 'a b'
	cd 'a b' || return
	old_fixture
	succeeds project mbox TREE="$PWD/tree"
	dry_run
	[ "$(grep -c '^Dry-OK' out)" = 3 ]
}

test_mbox_with_long_headers_goes_through_b4()
{
	old_fixture
	subject="add the first hook$(printf ' and on%.0s' {1..9})"
	sed -i "1s/: .*/: $subject/" project/patches/2.6.0-test2/first.patch
	GIT_AUTHOR_NAME="Tést$(printf ' Submitter%.0s' {1..6})" succeeds project mbox TREE="$PWD/tree"
	through_b4 $mail >b4.mbox
	am tree b4.mbox
	[ "$(git -C tree log -1 --format=%s HEAD~)" = "$subject" ]
}

test_mbox_ignores_the_git_attributes_of_the_user()
{
	old_fixture
	mkdir git
	echo '*.c -diff' >git/attributes
	XDG_CONFIG_HOME=$PWD succeeds project mbox TREE="$PWD/tree"
	grep -qx '+first hook' $mail/0001-*
}

test_mbox_writes_two_postings_with_recipients_and_base()
{
	local folder=project/build/mbox/7.3

	shared_fixture
	SOURCE=$PWD/tree-7.3 succeeds project mbox KERNEL=7.3
	grep -qxF 'Subject: [PATCH 0/2] 1-perf' $folder/1-perf/0000-*
	grep -qxF 'Subject: [RFC PATCH 1/1] glue it to 7.3' $folder/2-listeners/0001-*
	[ "$(cat $folder/2-listeners/recipients)" = 'glue@example.invalid (maintainer:X)' ]
	[ "$(cat $folder/*/0000-* | grep -cx 'This applies to Linux 7.3.1.')" = 2 ]
	[ "$(grep -c '^prerequisite-patch-id: ' $folder/2-listeners/0000-*)" = 2 ]
	lacks '^base-commit' $folder/*/0000-*
	dry_run
	[ "$(grep -c '^Dry-OK' out)" = 5 ]

	commit_all tree-7.3
	succeeds project apply TREE="$PWD/tree-7.3"
	succeeds project mbox TREE="$PWD/tree-7.3"
	grep -qx "base-commit: $(git -C tree-7.3 rev-parse HEAD)" $folder/1-perf/0000-*
}

test_mbox_of_the_real_series_goes_through_b4_and_gives_what_quilt_gives()
{
	baseline=$(baseline_of "${kernel:?}")
	pristine=${build:?}/$baseline/pristine
	[ -d "$pristine" ] || skip "there is no pristine tree of $baseline in the build folder"
	. "${top:?}/scripts/series/series-lib.sh"
	select_series "$baseline"
	{ printf '%s\n' Makefile tools/testing/selftests/Makefile && series_files; } |
		copy_files "$pristine" tree
	cp -r tree received
	cp -r tree received-by-b4

	BUILD=$PWD/build succeeds real mbox TREE="$pristine"
	says '^  linux-kernel@vger.kernel.org'
	says '^  .*\(maintainer:'
	mapfile -t letters < <(find build -name '*.patch' ! -name '0000-*' | sort)
	mapfile -t folders < <(dirname "${letters[@]}" | uniq)
	dry_run
	[ "$(grep -c '^Dry-OK' out)" = $((${#letters[@]} + ${#folders[@]})) ]

	am received "${letters[@]}"
	for folder in "${folders[@]}"; do
		through_b4 "$folder"
	done >b4.mbox
	am received-by-b4 b4.mbox
	diff -r -x .git received received-by-b4

	succeeds real apply TREE="$PWD/tree"
	(cd tree && quilt --quiltrc=- pop -q "${mailed[-1]}")
	diff <(cd tree && find . -path ./.pc -prune -o -type f -exec cksum {} + | sort) \
	     <(cd received && find . -path ./.git -prune -o -type f -exec cksum {} + | sort)
}
