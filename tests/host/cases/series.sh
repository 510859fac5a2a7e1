# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# make refresh, and the checks on a series' form

test_refresh_folds_an_edit_in_and_moves_later_hunks()
{
	applied old
	sed -i '/^first hook$/a more' tree/kernel/one.c
	cp -r tree edited
	succeeds project refresh TREE="$PWD/tree" PATCH=first
	grep -qx '+more' project/patches/2.6.0-test2/first.patch
	grep -qx 'Why we add the first hook.' project/patches/2.6.0-test2/first.patch
	lacks 'line [0-9]' project/patches/2.6.0-test2/*.patch

	succeeds project unapply TREE="$PWD/tree"
	diff -r tree "${scratch:?}/fixture/tree"
	succeeds project apply TREE="$PWD/tree"
	diff -r -x .pc tree edited
}

# No line moves, and a diff without context would show no change in the later patch.
test_refresh_rewrites_a_later_patch_that_quotes_the_edited_line()
{
	old_fixture
	cp -r "${scratch:?}/fixture/patched" b
	write_patch project/patches/2.6.0-test2/near.patch 'add a hook nearby' 3 \
		'sed -i "/^line 7$/a near hook" kernel/one.c'
	sed -i '$i 2.6.0-test2/near.patch' project/series
	succeeds project apply TREE="$PWD/tree"
	sed -i 's/^first hook$/better hook/' tree/kernel/one.c
	cp -r tree edited
	succeeds project refresh TREE="$PWD/tree" PATCH=first
	succeeds project unapply TREE="$PWD/tree"
	succeeds project apply TREE="$PWD/tree"
	diff -r -x .pc tree edited
}

test_refresh_takes_a_file_added_with_quilt()
{
	applied new
	(cd tree && quilt --quiltrc=- add mm/other.c)
	echo added >>tree/mm/other.c
	echo mine >>tree/mm/two.c
	succeeds project refresh TREE="$PWD/tree" PATCH=first.patch
	says 'Leaving out the edit to mm/two.c'
	grep -qx '+added' project/patches/6.12/first.patch
	lacks mine project/patches/6.12/*.patch
	refuses 'two.c has been edited' unapply
}

test_refresh_changes_nothing_on_a_conflict()
{
	applied new
	sed -i 's/^second hook$/other hook/' tree/kernel/one.c
	refuses 'overlaps' refresh PATCH=first
	refuses 'must name one of: first.patch second.patch' refresh PATCH=third
	diff -r project/patches "$scratch/fixture/project/patches"
}

test_refresh_does_not_undo_a_newer_series()
{
	applied new
	sed -i 's/^+first hook/+better hook/' project/patches/6.12/first.patch
	refuses 'series has changed' refresh PATCH=first
}

test_refresh_of_a_common_patch_rebases_every_series()
{
	applied shared
	sed -i '/^core 3$/a more\nand more' tree/kernel/core.c
	succeeds project refresh TREE="$PWD/tree" PATCH=core
	says '^Rewrote patches/common/core.patch'
	lacks '^ ' project/patches/2.6.0-test2/glue.patch
	for kernel in 2.6.0-test2 6.12 7.3; do
		succeeds project apply TREE="$PWD/tree-$kernel"
		grep -qx 'and more' "tree-$kernel/kernel/core.c"
		[ "$(grep -h -B 1 glue "tree-$kernel"/kernel/{core,one}.c | grep -c ' 20$')" = 2 ]
	done
}

test_refresh_changes_nothing_if_another_series_would_break()
{
	shared_fixture
	sed -i /glue/d project/patches/6.12/series
	succeeds project apply TREE="$PWD/tree"
	state_of project/patches >before
	sed -i 's/^core 20$/changed/' tree/kernel/core.c
	refuses 'would break 2.6.0-test2/glue.patch in the 2.6.0-test2 series' refresh PATCH=core
	state_of project/patches | diff before -
}

test_refresh_of_a_modern_patch_tries_it_on_the_other_kernel()
{
	applied shared
	sed -i 's/^line 28$/line 28 of 7.3/' tree-7.3/mm/two.c
	SOURCE=tree-7.3 succeeds project/scripts/kernel/source.sh
	sed -i '/^line 27$/a late hook' tree/mm/two.c
	refuses 'would break modern/hook.patch in the 7.3 series' refresh PATCH=hook
	sed -i '/^late hook$/d; s/^hook$/better hook/' tree/mm/two.c
	succeeds project refresh TREE="$PWD/tree" PATCH=hook
	succeeds project apply TREE="$PWD/tree-7.3"
	grep -qx 'better hook' tree-7.3/mm/two.c
}

test_edit_makes_a_tree_for_each_kernel_and_refresh_finds_it()
{
	shared_fixture
	succeeds project edit SOURCE="$PWD/tree-6.12"
	succeeds project edit SOURCE="$PWD/tree-7.3"
	grep -qx 'glue for 6.12' project/build/edit/kernel/one.c
	sed -i 's/^glue for 7.3$/better glue/' project/build/7.3/edit/kernel/one.c
	fails 'no file of glue.patch has been edited' project refresh PATCH=glue
	succeeds project refresh PATCH=glue KERNEL=7.3
	[ "$(grep -rl 'better glue' project/patches)" = project/patches/7.3/glue.patch ]
}

# A later common patch, whose line numbers depend on each kernel's glue.
test_refresh_leaves_no_offset_on_2_6_0_test2_and_checksums_refuses_one()
{
	shared_fixture
	write_patch project/patches/common/late.patch 'add more' 3 'echo late >>kernel/core.c'
	echo common/late.patch | tee -a project/series project/patches/6.12/series
	for kernel in 2.6.0-test2 6.12; do
		cp -r tree-$kernel edited-$kernel
		succeeds project apply TREE="$PWD/edited-$kernel"
	done
	sed -i '/^glue/a more glue' edited-2.6.0-test2/kernel/core.c
	succeeds project refresh TREE="$PWD/edited-2.6.0-test2" PATCH=glue
	succeeds project checksums TREE="$PWD/tree-2.6.0-test2"
	sed -i 's/^late$/later/' edited-6.12/kernel/core.c
	succeeds project refresh TREE="$PWD/edited-6.12" PATCH=late
	succeeds project checksums TREE="$PWD/tree-2.6.0-test2"

	sed -i 's/^@@ -30,3 +30,/@@ -28,3 +28,/' project/patches/common/late.patch
	fails 'late.patch applies only with an offset' project checksums TREE="$PWD/tree-2.6.0-test2"
	says 'kernel/core.c: Hunk #1 succeeded at 30'
}

# check_series BASELINE
check_series()
{
	project/scripts/checks/check-series.sh "$1"
}

test_series_check_finds_faults_of_form()
{
	old_fixture
	succeeds check_series 2.6.0-test2
	folder=project/patches/2.6.0-test2
	sed -i '/^Why/d' "$folder/first.patch"
	sed -i '/^Why/a Signed-off-by: Test <test@example.invalid>' "$folder/second.patch"
	sed -i '$d' "$folder/tag.patch"
	sed -i '/two.c/d' "$folder/checksums"
	touch "$folder/stray.patch"
	fails 'first.patch: no changelog' check_series 2.6.0-test2
	says 'second.patch: names an author or a sign-off'
	says 'tag.patch: not a well-formed diff'
	says 'mm/two.c: the series and its checksums disagree'
	says 'stray.patch is not in the series'
}

test_series_check_keeps_a_kernel_s_own_files_out_of_common()
{
	shared_fixture
	write_patch project/patches/common/own.patch 'add more' 3 'echo more >>mm/other.c'
	fails 'common/own.patch is in no series' check_series 6.12
	echo common/own.patch >>project/patches/6.12/series
	fails 'own.patch: touches mm/other.c, which the series does not create' check_series 6.12
}

test_series_check_wants_a_new_file_whole_within_its_part()
{
	shared_fixture
	fails 'glue.patch: changes kernel/core.c, which common/core.patch of the same' check_series 7.3
	sed -i '/^glue/i # part: later' project/patches/7.3/series
	succeeds check_series 7.3
	sed -i 's,kernel/core.c,kernel/new/Makefile,' project/patches/{common,6.12}/*.patch
	succeeds check_series 6.12
}

test_series_check_wants_the_mail_first_and_a_cover_for_each_posting()
{
	shared_fixture
	sed -i '/^common/i # posting: none' project/patches/7.3/series
	rm project/patches/7.3/cover-2-listeners.txt
	fails 'the mailed patches must come first' check_series 7.3
	says 'cover-2-listeners.txt is missing'
}
