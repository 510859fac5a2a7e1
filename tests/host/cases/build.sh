# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Packages, the 6.12 source and its copies, and make dist

# A made-up package manager that "installs" the command named like the package.
fake_apt()
{
	new_fixture
	echo 'group made-up-tool made-up-tool' >project/scripts/packages
	fake sudo <<<'exec "$@"'
	fake apt-get <<-END
		[[ " \$* " != *" install "* ]] || ln -s /bin/true "$PWD/fakes/\${*: -1}"
	END
}

test_packages_are_named_and_installed_once()
{
	fake_apt
	succeeds project/scripts/deps.sh group
	says '^Installing made-up-tool$'
	succeeds project/scripts/deps.sh group
	[ ! -s out ]
}

test_packages_are_listed_where_there_is_no_apt()
{
	new_fixture
	PATH=$(path_without apt-get bison cpio) fails 'no apt-get.*: bison cpio$' \
		project/scripts/deps.sh kernel guest
}

test_apply_installs_quilt()
{
	fake_apt
	echo 'quilt made-up-tool made-up-tool' >project/scripts/packages
	refuses 'install .*: made-up-tool$' apply INSTALL_PACKAGES=no
	succeeds project apply TREE="$PWD/tree"
	says '^Installing made-up-tool$'
	succeeds project unapply TREE="$PWD/tree" INSTALL_PACKAGES=no
}

test_source_comes_from_a_tarball_and_follows_it()
{
	new_fixture
	tar -czf linux.tar.gz tree
	SOURCE=linux.tar.gz succeeds project/scripts/kernel/source.sh
	diff -r tree project/build/6.12/pristine
	succeeds project/scripts/kernel/source.sh
	lacks Unpacking out

	set_version tree 6 12 8 ''
	tar -czf linux.tar.gz tree
	touch -d tomorrow linux.tar.gz
	succeeds project/scripts/kernel/source.sh
	diff -r tree project/build/6.12/pristine
}

test_source_recovers_from_a_broken_unpack()
{
	new_fixture
	tar -cf - tree | head -c 3000 >cut.tar
	SOURCE=cut.tar fails 'cannot unpack' project/scripts/kernel/source.sh
	SOURCE=tree succeeds project/scripts/kernel/source.sh
	diff -r tree project/build/6.12/pristine
}

test_source_must_be_a_pristine_6_12()
{
	old_fixture
	KERNEL=6.12 SOURCE=tree fails 'is Linux 2.6.0-test2, not 6.12' project/scripts/kernel/source.sh
	set_version tree 6 12 7 ''
	touch tree/.config
	SOURCE=tree fails 'must be pristine' project/scripts/kernel/source.sh
}

test_source_follows_a_git_checkout_of_7_3()
{
	new_fixture
	set_version tree 7 3 0 -rc1
	commit_all tree
	SOURCE=tree succeeds project/scripts/kernel/source.sh
	echo pulled >>tree/mm/other.c
	commit_all tree
	KERNEL=7.3 succeeds project/scripts/kernel/source.sh
	diff -r -x .git tree project/build/7.3/pristine
	[ ! -e project/build/7.3/pristine/.git ]
}

test_kernel_setting_is_checked()
{
	new_fixture
	fails 'KERNEL must be 6.12 or 7.3, not "7"' project test KERNEL=7
	fails 'does not build 2.6.0-test2' project kernel KERNEL=2.6.0-test2
	refuses 'is Linux 6.12.7, but KERNEL is 7.3' apply KERNEL=7.3
	set_version tree 7 30 0 ''
	refuses 'is Linux 7.30.0; the series are for' apply
}

# The fixture's 6.12 tree, with a Makefile that stands in for kbuild.
buildable_fixture()
{
	new_fixture
	cat >>tree/Makefile <<-'END'
		allnoconfig:
		@grep -v UNKNOWN $(KCONFIG_ALLCONFIG) >$(O)/.config; cp obj.mk $(O)/Makefile
	END
	cat >tree/obj.mk <<-'END'
		bzImage: one.o two.o
		@mkdir -p arch/x86/boot; cat $^ >arch/x86/boot/bzImage
		modules:
		one.o: ../kernel/one.c
		@echo $@ >>$(COMPILED); cp $< $@
		two.o: ../mm/two.c
		@echo $@ >>$(COMPILED); cp $< $@
	END
	sed -i 's/^@/\t@/' tree/Makefile tree/obj.mk
	: >project/scripts/packages
	export SOURCE=$PWD/tree COMPILED=$PWD/compiled
	image=project/build/kernel/arch/x86/boot/bzImage
	succeeds project kernel
	: >compiled
}

test_kernel_rebuilds_only_what_a_patch_changed()
{
	buildable_fixture
	touch project/patches/6.12/*
	succeeds project kernel
	lacks Building out

	sed -i 's/^+first hook/+better hook/' project/patches/6.12/first.patch
	succeeds project kernel
	[ "$(cat compiled)" = one.o ]
	grep -qx 'better hook' "$image"
	diff -r tree project/build/6.12/pristine
}

test_kernel_forgets_a_patch_that_left_the_series()
{
	buildable_fixture
	echo first.patch >project/patches/6.12/series
	succeeds project kernel
	lacks 'second hook' "$image"
	[ ! -e project/build/6.12/debug/drivers/new/three.c ]
}

test_kernel_says_what_to_do_when_an_update_breaks_the_series()
{
	buildable_fixture
	set_version . 6 12 8 ''
	sed 1,4d tree/Makefile >>Makefile
	mv Makefile tree/
	sed -i 's/^line 6$/changed/' tree/kernel/one.c
	fails 'does not fit Linux 6.12.8' project run
	says 'kernel/one.c: Hunk #1 FAILED'
	says 'SOURCE=.*debian-source.sh 6.12 oldest'
}

test_kernel_discards_what_a_killed_build_wrote()
{
	buildable_fixture
	rm project/build/kernel/.built
	touch -d '1 minute ago' project/build/kernel/.building
	: >project/build/kernel/two.o
	succeeds project kernel
	[ "$(grep -c 'second hook' "$image")" = 2 ]
}

test_kernel_refuses_an_option_that_kconfig_drops()
{
	buildable_fixture
	echo CONFIG_UNKNOWN=y >>project/configs/debug.config
	fails 'Kconfig dropped CONFIG_UNKNOWN=y' project kernel
}

test_a_clone_works_with_autocrlf()
{
	old_fixture
	commit_all project
	mv project origin
	git -c core.autocrlf=true clone -q origin project
	succeeds project apply TREE="$PWD/tree"
}

test_dist_holds_the_tracked_files_and_works_unpacked()
{
	shared_fixture
	git -C project init -q
	git -C project add -A
	mkdir project/build
	touch project/build/output project/private
	succeeds project dist
	says 'Leaving out.*: private'

	tar -xzf project/build/profile-events.tar.gz
	diff -r -x .git -x build -x private project profile-events
	[[ ! -e profile-events/build && ! -e profile-events/private ]]
	succeeds make -C profile-events apply TREE="$PWD/tree"
	succeeds make -C profile-events dist
	diff <(tar -tf project/build/*.tar.gz) <(tar -tf profile-events/build/*.tar.gz)
}

test_ccache_does_not_keep_an_included_binary()
{
	[ -d /usr/lib/ccache ] || skip "ccache is not installed"
	unset CCACHE_DISABLE
	export CCACHE_DIR=$PWD/cache
	. "${top:?}/scripts/kernel/kbuild-lib.sh"
	echo '.incbin "payload"' >image.S
	touch -d yesterday image.S
	for version in first second; do
		echo "$version" >payload
		gcc -Wp,-MMD,image.d -c -o image.o image.S
		grep -q "$version" image.o
	done
}
