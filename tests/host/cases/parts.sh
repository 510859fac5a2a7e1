# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# PART=, and make source

# Give the fixture's 6.12 series three parts, of which the last is not mailed.
add_parts()
{
	local folder=project/patches/6.12

	cp -r "${scratch:?}/fixture/patched" b
	write_patch $folder/third.patch 'add the recorder' 3 'echo recorder >kernel/recorder.c'
	write_patch $folder/tag.patch 'tag it' 3 'echo tag >>mm/other.c'
	printf '%s\n' '# part: events' '# What it is for.' first.patch '# part: more-events' \
		second.patch '# part: recorder' '# posting: none' third.patch \
		'tag.patch # local-only' >$folder/series
}

parts_fixture()
{
	new_fixture
	add_parts
}

test_apply_stops_after_a_part_and_unapply_takes_any_out()
{
	parts_fixture
	contents_of tree >before
	for expected in events:first more-events:second recorder:tag :tag; do
		succeeds project apply TREE="$PWD/tree" PART="${expected%:*}"
		[ "$(tail -n 1 tree/.pc/applied-patches)" = "${expected#*:}.patch" ]
		succeeds project unapply TREE="$PWD/tree"
		contents_of tree | diff before -
	done
}

test_apply_says_how_to_get_to_another_part()
{
	parts_fixture
	succeeds project apply TREE="$PWD/tree" PART=events
	refuses 'up to first.patch; .* run "make unapply" first' apply PART=recorder
	rm -r tree/.pc
	refuses 'up to the part "events", though not by quilt' apply
	refuses 'quilt did not put it there' unapply
}

test_an_unknown_part_is_refused_with_the_list()
{
	local refusal='no part "event"; PART must be one of: events more-events recorder$'

	parts_fixture
	for target in apply run shell test mbox source; do
		refuses "$refusal" $target PART=event
	done
	for target in run test kernel check-patches; do
		fails "$refusal" project $target PART=event
	done
	refuses 'PART= is only for' refresh PART=events PATCH=first
}

test_kernel_builds_each_part_in_a_folder_of_its_own()
{
	buildable_fixture
	add_parts
	succeeds project kernel PART=events
	says '/build/6.12/debug-events/obj$'
	grep -qx 'first hook' project/build/6.12/debug-events/obj/arch/x86/boot/bzImage
	lacks 'second hook' project/build/6.12/debug-events/obj/arch/x86/boot/bzImage
	grep -qx 'second hook' "${image:?}"
	succeeds project kernel PART=recorder
	says '/build/6.12/debug/obj$'

	succeeds project kernel PART=more-events
	succeeds bash <<<'. project/scripts/guest/lib.sh
		programs_kernel project/build/6.12/debug-more-events/obj'
	says '/build/6.12/programs-more-events/obj$'
}

# built_up_to PART: a tree that seems built, without the recorder's option.
built_up_to()
{
	parts_fixture
	succeeds project apply TREE="$PWD/tree" PART="$1"
	seem_built
	sed -i /PROFILE_RECORDER/d tree/.config
}

test_a_tree_with_one_part_is_told_which_PART_to_give()
{
	built_up_to more-events
	refuses 'only up to the part "more-events".* give PART=more-events' run
	refuses 'give PART=more-events$' test PART=events
	PART=more-events succeeds project/scripts/kernel/kernel-dir.sh test tree
}

test_a_tree_needs_the_patches_that_are_not_mailed_but_no_local_one()
{
	built_up_to recorder
	refuses 'built in: CONFIG_PROFILE_RECORDER$' run
	echo CONFIG_PROFILE_RECORDER=y >>tree/.config
	sed -i /^tag$/d tree/mm/other.c
	succeeds project/scripts/kernel/kernel-dir.sh run tree
	rm tree/kernel/recorder.c
	refuses 'give PART=more-events' run
}

test_make_test_chooses_the_suites_by_the_part_and_tells_them()
{
	built_up_to events
	mkdir -p project/tests/{events,other}
	# shellcheck disable=SC2016 # for the suite to expand
	printf '#!/bin/sh\necho 1..1; echo "ok 1 for $PART"\n' |
		tee project/tests/{events,other}/run.sh
	chmod +x project/tests/*/run.sh
	succeeds project test TREE="$PWD/tree" PART=events
	says '^ok 1 - events: for events$'
	closes_with '1 passed, 0 failed, 0 skipped'
	succeeds project test TREE="$PWD/tree" PART=events TESTS='other events'
	closes_with '2 passed, 0 failed, 0 skipped'
}

test_mbox_stops_after_a_part_and_so_does_its_cover_letter()
{
	local folder=project/build/mbox/6.12

	parts_fixture
	printf '%s\n' 'Part: more-events' 'Of more.' 'Part: recorder' 'Of the recorder.' 'Part: all' \
		'The end.' >>project/patches/6.12/cover-letter.txt
	mkdir tree/scripts
	printf '%s\n' 'print "list\@example.invalid (open list)\n"' >tree/scripts/get_maintainer.pl
	succeeds project apply TREE="$PWD/tree"
	succeeds project mbox TREE="$PWD/tree"
	succeeds project mbox TREE="$PWD/tree" PART=events
	grep -qxF 'Subject: [PATCH 2/2] add the second hook' $folder/0002-*
	grep -qxF 'Subject: [PATCH 1/1] add the first hook' $folder-events/0001-*
	[ "$(grep -hE '^(Of|The|Part)' $folder/0000-* | xargs)" = 'The cover text. Of more. The end.' ]
	[ "$(grep -hE '^(Of|The|Part)' $folder-events/0000-* | xargs)" = 'The cover text. The end.' ]

	echo 'Part: evens' >>project/patches/6.12/cover-letter.txt
	refuses 'names the part "evens", which the series lacks' mbox
}

test_make_source_leaves_a_copy_and_names_its_new_files()
{
	local copy=project/build/6.12/patched

	parts_fixture
	succeeds project source SOURCE="$PWD/tree" PART=more-events
	says "/$copy\$"
	says '^  more-events +drivers/new/three.c$'
	[ ! -e $copy/kernel/recorder.c ]
	echo mine >>$copy/Makefile
	succeeds project source
	says '^  recorder +kernel/recorder.c$'
	grep -qx mine $copy/Makefile

	echo mine >>$copy/kernel/one.c
	fails 'one.c has been edited' project source PART=events
	diff -r tree project/build/6.12/pristine
	set_version tree 6 12 8 ''
	fails 'is a copy of another source' project source
}

test_make_source_copies_a_tree_of_your_own()
{
	old_fixture
	succeeds project source TREE="$PWD/tree"
	diff -r tree "$scratch/fixture/tree"
	diff -r -x .pc -x .id project/build/2.6.0-test2/patched "$scratch/fixture/patched"
}

test_make_run_has_nothing_to_show_of_the_fixes_and_says_so()
{
	project_that_boots_nothing
	fails 'no event to show; try "make test PART=fixes"' project run PART=fixes
	succeeds project run PART=fixes CMD=ls
	succeeds project shell PART=fixes
}
