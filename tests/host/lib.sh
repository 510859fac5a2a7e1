# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Assertions and fixtures. The fixture is a project with our Makefile and scripts
# but a made-up series, and a made-up tree of a few lines for that series.

# succeeds COMMAND...: leaves the output in ./out.
succeeds()
{
	"$@" >out 2>&1 && return
	cat out
	echo "should have succeeded: $*"
	return 1
}

# says PATTERN: ./out has a line that matches.
says()
{
	grep -qE -- "$1" out && return
	cat out
	echo "should have said: $1"
	return 1
}

# fails PATTERN COMMAND...
fails()
{
	if "${@:2}" >out 2>&1; then
		cat out
		echo "should have failed: ${*:2}"
		return 1
	fi
	says "$1"
}

# closes_with LINE: the last of ./out.
closes_with()
{
	[ "$(tail -n 1 out)" = "$1" ] || { tail -n 3 out && false; }
}

# lacks PATTERN FILE...
lacks()
{
	local status=0

	grep -E -- "$@" || status=$?
	[ "$status" -eq 1 ]
}

# contents_of DIR: every name, mode and content.
contents_of()
{
	(cd "$1" && find . -printf '%p %M\n' | sort && find . -type f -exec cksum {} + | sort)
}

# state_of DIR: the same, and the files' times.
state_of()
{
	contents_of "$1"
	find "$1" -type f -printf '%P %T@\n' | sort
}

# refuses PATTERN TARGET [VARIABLE]...: fails on ./tree, and leaves it untouched.
refuses()
{
	state_of tree >state
	fails "$1" project "${@:2}" TREE="$PWD/tree"
	state_of tree | diff state -
}

# project TARGET [VARIABLE]...: make, in ./project.
project()
{
	make -s -C project "$@"
}

# real TARGET [VARIABLE]...: make, in the real project, for the kernel under test.
real()
{
	KERNEL=$(baseline_of "${kernel:?}") BUILD=${BUILD:-${build:?}} PART=$kernel_part \
		timeout 1800 make -s -C "${top:?}" "$@"
}

# For a command that builds and boots the default kernel.
needs_own_kernel()
{
	[[ $kernel = "$build"/*/debug/obj ]] || skip "the kernel under test is not the default one"
}

# commit_all DIR
commit_all()
{
	git -C "$1" init -q
	git -C "$1" add -Af
	git -C "$1" commit -qm all
}

# fake COMMAND: put the script on stdin in front of COMMAND in the path.
fake()
{
	mkdir -p fakes
	{ echo '#!/bin/bash' && cat; } >"fakes/$1"
	chmod +x "fakes/$1"
	PATH=$PWD/fakes:$PATH
}

# path_without COMMAND...: a folder with every other command of the system's.
path_without()
{
	mkdir bare
	ln -s /usr/bin/* bare/
	(cd bare && rm -f "$@")
	echo "$PWD/bare"
}

# Keep the caller's make variables, git settings and identity from the cases.
isolate()
{
	kernel_part=${PART:-}
	unset PART ARCH CMD GUEST_ARCH RESULTS CPUS MEMORY TIMEOUT
	unset TREE KERNEL MODULE BUILD SOURCE PATCH SIGNOFF REROLL INSTALL_PACKAGES EMAIL "${!GIT_@}"
	export GIT_CONFIG_NOSYSTEM=1 GIT_CONFIG_GLOBAL=${scratch:?}/gitconfig
	git config --global user.name 'Test Submitter'
	git config --global user.email submitter@example.invalid
}

# set_version DIR VERSION PATCHLEVEL SUBLEVEL EXTRAVERSION
set_version()
{
	printf 'VERSION = %s\nPATCHLEVEL = %s\nSUBLEVEL = %s\nEXTRAVERSION = %s\n' "${@:2}" \
		>"$1/Makefile"
}

# write_patch FILE SUBJECT CONTEXT COMMAND: the patch that COMMAND makes to ./b.
write_patch()
{
	rm -rf a
	cp -r b a
	(cd b && eval "$4")
	{
		printf 'Subject: %s\n\nWhy we %s.\n---\n' "$2" "$2"
		git diff --no-index --no-prefix -U"$3" a b | sed '/^diff \|^index \|^new file/d' || true
	} >"$1"
}

# write_series FOLDER CONTEXT
write_series()
{
	mkdir -p "$1"
	rm -rf b
	cp -r tree b
	write_patch "$1/first.patch" 'add the first hook' "$2" \
		'sed -i "/^line 5$/a first hook" kernel/one.c'
	write_patch "$1/second.patch" 'add the second hook' "$2" \
		'sed -i "/^line 20$/a second hook" kernel/one.c mm/two.c
		 mkdir -p drivers/new && echo driver >drivers/new/three.c'
	write_patch "$1/tag.patch" 'tag the version' 0 'echo "TAG = local" >>Makefile'
	printf 'Subject: hooks for a test\n\nThe cover text.\n' >"$1/cover-letter.txt"
}

make_fixtures()
(
	mkdir -p "$scratch"/fixture/{project,tree/kernel,tree/mm}
	cd "$scratch/fixture" || exit
	cp -r "${top:?}"/{Makefile,scripts,configs,.gitignore,.gitattributes} project/
	set_version tree 2 6 0 -test2
	seq -f 'line %g' 30 | tee tree/kernel/one.c tree/mm/two.c >tree/mm/other.c

	write_series project/patches/2.6.0-test2 0
	printf '2.6.0-test2/%s\n' first.patch second.patch 'tag.patch # local-only' >project/series
	write_series project/patches/6.12 3
	rm project/patches/6.12/tag.patch
	printf '%s\n' first.patch second.patch >project/patches/6.12/series
	project checksums TREE="$PWD/tree" 2>/dev/null
	mv b patched
)

# Each gives the case its own ./project and ./tree.
old_fixture()
{
	cp -r "$scratch"/fixture/{project,tree} .
}

new_fixture()
{
	old_fixture
	set_version tree 6 12 7 ''
}

# All three series, which share common/core.patch. Each kernel's glue.patch adds
# to the file that this creates, and 6.12 and 7.3 also share modern/hook.patch.
shared_fixture()
{
	local folder=project/patches context=0 kernel posting

	old_fixture
	mkdir -p $folder/{common,modern,7.3}
	rm $folder/6.12/*.patch $folder/2.6.0-test2/*.patch
	mkdir tree/scripts
	cat >tree/scripts/get_maintainer.pl <<-'END'
		m,(\w+)\.patch, and print "$1\@example.invalid (maintainer:X)\n" for @ARGV
	END
	cp -r tree b
	write_patch $folder/modern/hook.patch 'add the hook' 3 'sed -i "/^line 5$/a hook" mm/two.c'
	write_patch $folder/common/core.patch 'add the core' 3 \
		'seq -f "core %g" 30 >kernel/core.c'
	cp b/kernel/core.c core.c
	for kernel in 2.6.0-test2 6.12 7.3; do
		cp core.c b/kernel/core.c
		cp tree/kernel/one.c b/kernel/one.c
		write_patch $folder/$kernel/glue.patch "glue it to $kernel" $context \
			"sed -i '/ 20$/a glue for $kernel' kernel/core.c kernel/one.c"
		context=3
	done
	printf '%s\n' common/core.patch 2.6.0-test2/glue.patch >project/series
	succeeds project checksums TREE="$PWD/tree"
	for kernel in 6.12 7.3; do
		ln -s ../common ../modern $folder/$kernel/
		printf '%s\n' '# posting: 1-perf' modern/hook.patch common/core.patch \
			'# posting: 2-listeners' glue.patch >$folder/$kernel/series
	done
	for posting in 1-perf 2-listeners; do
		printf 'Subject: %s\n\nThe cover text.\n' $posting >$folder/7.3/cover-$posting.txt
	done

	cp -r tree tree-2.6.0-test2
	set_version tree 6 12 7 ''
	cp -r tree tree-6.12
	cp -r tree tree-7.3
	set_version tree-7.3 7 3 1 ''
}

# applied old|new|shared: that fixture, with the series applied.
applied()
{
	"$1_fixture"
	succeeds project apply TREE="$PWD/tree"
}

# seem_built: give ./tree every option that is asked for, and an image.
seem_built()
{
	awk '/^[^#]/ { for (i = 4; i <= NF; i++) print "CONFIG_" $i "=y" }' \
		project/configs/required >tree/.config
	mkdir -p tree/arch/i386/boot
	touch -d tomorrow tree/arch/i386/boot/bzImage
}
