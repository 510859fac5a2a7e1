# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# make deb, with a Makefile that stands in for kbuild. "make test-deb" has the real one.

deb_fixture()
{
	command -v dpkg-deb >/dev/null || skip "there is no dpkg"
	new_fixture
	cat >>tree/Makefile <<-'END'
		olddefconfig:
		@sed -i '/$(or $(DROPPED),^$$)/d' $(O)/.config; cp obj.mk $(O)/Makefile
	END
	cat >tree/obj.mk <<-'END'
		include .config
		release = 6.12.7$(subst ",,$(CONFIG_LOCALVERSION))
		bindeb-pkg: one.o two.o
		@mkdir -p include/config; echo $(release) >include/config/kernel.release
		@echo x >>.builds; for name in image-$(release) headers-$(release) libc-dev; do \
		@cat $^ >../linux-$${name}_$$(wc -l <.builds)_amd64.deb; done
		one.o: ../kernel/one.c
		@echo $@ >>$(COMPILED); cp $< $@
		two.o: ../mm/two.c
		@echo $@ >>$(COMPILED); cp $< $@
	END
	sed -i 's/^@/\t/' tree/Makefile tree/obj.mk
	printf '#!/bin/sh\ndiff "$@" | grep "^[<>]" || :\n' | install -D /dev/stdin tree/scripts/diffconfig
	echo '#!/bin/sh' >project/scripts/deb/profev.sh
	: >project/scripts/packages
	export SOURCE=$PWD/tree COMPILED=$PWD/compiled
	printf '%s\n' CONFIG_X86_64=y CONFIG_PERF_EVENTS=y '# CONFIG_PROFILING is not set' >config
	made=project/build/6.12/deb/obj/.config
}

test_deb_says_each_option_that_it_changes_and_no_other()
{
	deb_fixture
	printf '%s\n' 'CONFIG_LOCALVERSION="-mine"' 'CONFIG_SYSTEM_TRUSTED_KEYS="debian/absent.pem"' \
		"CONFIG_MODULE_SIG_KEY=\"$PWD/tree/Makefile\"" >>config
	gzip config
	succeeds project deb CONFIG="$PWD/config.gz"
	printf 'CONFIG_%s\n' PROFILING=y PROFILE_RECORDER=y 'LOCALVERSION="-mine-profev"' \
		'SYSTEM_TRUSTED_KEYS=""' >wanted
	sed -n 's/^  \(CONFIG_[^,]*\), not .*/\1/p' out | diff wanted -
	[ "$(grep -cxFf wanted "$made")" = 4 ]

	cp "$made" config
	succeeds project deb CONFIG="$PWD/config"
	lacks '^  CONFIG_' out
}

test_deb_compiles_only_what_changed_and_keeps_the_newest_packages()
{
	deb_fixture
	succeeds project deb CONFIG="$PWD/config"
	: >compiled
	sed -i 's/^+first hook/+better hook/' project/patches/6.12/first.patch
	succeeds project deb CONFIG="$PWD/config"
	[ "$(cat compiled)" = one.o ]
	[ "$(cd project/build/deb && echo *)" = "$(echo linux-{headers,image}-6.12.7-profev_2_amd64.deb)" ]
	grep -qx 'better hook' project/build/deb/linux-image-*
}

test_deb_refuses_what_would_not_give_a_kernel_for_profev()
{
	deb_fixture
	fails 'CONFIG=absent: no such file' project deb CONFIG=absent
	echo CONFIG_ARM64=y | tee other >broken.xz
	fails 'not the configuration of an x86-64 kernel' project deb CONFIG="$PWD/other"
	fails 'cannot uncompress' project deb CONFIG="$PWD/broken.xz"
	fails 'Kconfig dropped CONFIG_PROFILE_RECORDER' project deb CONFIG="$PWD/config" DROPPED=RECORDER
	refuses 'SOURCE= names a pristine one' deb
	fails 'PART= is only for' project deb PART=events
	fails '^CONFIG= can name' env PATH="$(path_without apt-get)" make -s -C project deb
	[ ! -e project/build/deb ]
}

test_apply_names_the_options_that_are_off()
{
	new_fixture
	printf '%s\n' '--- /dev/null' '+++ b/Kconfig' '@@ -0,0 +1 @@' '+config PROFILE_RECORDER' \
		>>project/patches/6.12/second.patch
	echo CONFIG_PROFILING=y >tree/.config
	succeeds project apply TREE="$PWD/tree"
	says 'olddefconfig does not: CONFIG_PROFILE_RECORDER$'
	succeeds project unapply TREE="$PWD/tree"
	echo CONFIG_PROFILE_RECORDER=m >>tree/.config
	succeeds project apply TREE="$PWD/tree"
	lacks CONFIG_ out
}
