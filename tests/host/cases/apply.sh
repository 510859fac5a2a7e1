# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# make apply and make unapply

test_apply_then_unapply_restores_the_tree()
{
	old_fixture
	contents_of tree >before
	succeeds project apply TREE="$PWD/tree"
	diff -r -x .pc tree "${scratch:?}/fixture/patched"
	succeeds project unapply TREE="$PWD/tree"
	contents_of tree | diff before -
}

test_apply_leaves_a_tree_that_plain_quilt_can_pop()
{
	applied old
	(cd tree && quilt --quiltrc=- pop -a)
	diff -r -x .pc -x drivers tree "$scratch/fixture/tree"
	succeeds project apply TREE="$PWD/tree"
}

test_apply_works_with_spaces_in_both_paths()
{
	mkdir 'a b'
	cd 'a b' || return
	test_apply_then_unapply_restores_the_tree
}

test_apply_ignores_the_quilt_settings_of_the_user()
{
	echo 'QUILT_PATCH_OPTS=--reverse' >.quiltrc
	HOME=$PWD QUILT_PC=elsewhere test_apply_then_unapply_restores_the_tree
}

test_apply_refuses_what_is_no_kernel_tree()
{
	old_fixture
	fails 'name the kernel tree' project apply
	fails 'no such folder' project apply TREE="$PWD/absent"
	rm tree/Makefile
	refuses 'not a Linux tree' apply
}

test_apply_refuses_another_version()
{
	old_fixture
	set_version tree 2 6 0 -test3
	refuses 'is Linux 2.6.0-test3' apply
	set_version tree 6 1 12 ''
	refuses 'is Linux 6.1.12' apply
}

test_apply_refuses_an_edited_file()
{
	old_fixture
	sed -i '1i moved' tree/mm/two.c
	refuses 'mm/two.c has been edited' apply
}

test_apply_refuses_a_missing_file_or_one_in_the_way()
{
	old_fixture
	mkdir -p tree/drivers/new
	mv tree/mm/two.c tree/drivers/new/three.c
	refuses 'three.c exists' apply
	rm tree/drivers/new/three.c
	refuses 'two.c is missing' apply
}

test_apply_accepts_edits_to_other_files()
{
	old_fixture
	echo mine >>tree/mm/other.c
	succeeds project apply TREE="$PWD/tree"
	grep -qx mine tree/mm/other.c
}

test_apply_refuses_to_apply_twice()
{
	applied old
	refuses 'already applied' apply
	rm -r tree/.pc
	refuses 'already applied .* not by quilt' apply
	refuses 'quilt did not put it there' unapply
}

test_apply_refuses_a_read_only_tree()
{
	old_fixture
	for path in tree tree/mm tree/mm/two.c; do
		chmod a-w "$path"
		refuses "$path is read-only" apply
		chmod u+w "$path"
	done
}

test_apply_refuses_without_quilt()
{
	old_fixture
	PATH=$(path_without quilt apt-get) refuses 'install .*: quilt$' apply
}

test_apply_refuses_a_damaged_series_file()
{
	old_fixture
	sed -i 's/second/absent/' project/series
	refuses 'names 2.6.0-test2/absent.patch' apply
	sed -i 's/absent/first/' project/series
	refuses 'names 2.6.0-test2/first.patch twice' apply
}

test_apply_to_6_12_takes_offsets()
{
	new_fixture
	sed -i '1i moved\nmoved' tree/kernel/one.c
	succeeds project apply TREE="$PWD/tree"
	[ "$(grep -B 1 'first hook' tree/kernel/one.c | head -n 1)" = 'line 5' ]
}

test_apply_to_6_12_takes_no_fuzz_and_names_the_hunk()
{
	new_fixture
	sed -i 's/^line 18$/changed/' tree/mm/two.c
	refuses 'mm/two.c: Hunk #1 FAILED' apply
	says 'second.patch does not apply'
}

# interrupt SIGNAL: sent to the script as it is about to write mm/two.c, its last file.
interrupt()
{
	fake cp <<-END
		if [[ \${*: -1} = "$PWD/tree/mm/two.c" && ! -e "$PWD/interrupted" ]]; then
			touch "$PWD/interrupted"
			grep -c hook "$PWD/tree/kernel/one.c" >"$PWD/hooks-at-the-time"
			kill -$1 \$PPID
			exit 1
		fi
		exec /bin/cp "\$@"
	END
}

test_apply_rolls_back_when_interrupted()
{
	old_fixture
	interrupt TERM
	refuses 'Error 143' apply
	[ "$(cat hooks-at-the-time)" = 2 ]
}

test_apply_recovers_after_being_killed()
{
	old_fixture
	interrupt KILL
	fails 'Killed|Error 137' project apply TREE="$PWD/tree"
	succeeds project apply TREE="$PWD/tree"
	says 'cut short'
	diff -r -x .pc tree "$scratch/fixture/patched"
}

test_unapply_rolls_back_when_interrupted()
{
	applied old
	interrupt TERM
	refuses 'Error 143' unapply
	[ "$(cat hooks-at-the-time)" = 0 ]
}

test_unapply_refuses_a_tree_without_the_series()
{
	old_fixture
	refuses 'not applied' unapply
}

test_unapply_refuses_to_lose_an_edit()
{
	applied old
	echo mine >>tree/kernel/one.c
	refuses 'kernel/one.c has been edited' unapply
}

test_unapply_leaves_the_patches_of_others_alone()
{
	old_fixture
	(cd tree && quilt --quiltrc=- new theirs.patch && quilt --quiltrc=- add mm/other.c)
	echo theirs >>tree/mm/other.c
	refuses 'theirs.patch.* not in the series' unapply
	refuses 'other patches applied' apply
}

test_unapply_removes_what_plain_quilt_pushed()
{
	old_fixture
	(cd tree && QUILT_PATCHES=../project/patches QUILT_SERIES=$PWD/../project/series \
		quilt --quiltrc=- push -a --fuzz=0)
	succeeds project unapply TREE="$PWD/tree"
	diff -r tree "$scratch/fixture/tree"
}

test_unapply_removes_an_earlier_version_of_the_series()
{
	applied old
	sed -i 's/^+first hook/+better hook/' project/patches/2.6.0-test2/first.patch
	sed -i /second/d project/series
	rm project/patches/2.6.0-test2/second.patch
	succeeds project unapply TREE="$PWD/tree"
	diff -r tree "$scratch/fixture/tree"
}

test_unapply_works_after_the_project_has_moved()
{
	applied old
	mv project moved
	succeeds make -s -C moved unapply TREE="$PWD/tree"
	diff -r tree "$scratch/fixture/tree"
}
