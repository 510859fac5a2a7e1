# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The patches that are assembled from tests/ and tools/

# The shared fixture with a small program, and a recipe for it.
recipe_fixture()
{
	shared_fixture
	mkdir -p project/{patches/recipes/toy,toy/deep,extra}
	seq 5 >project/toy/deep/a.c
	echo '#include "../../extra/late.h"' >project/toy/deep/b.c
	echo late >project/extra/late.h
	printf '#!/bin/sh\n# SPDX\n' >project/toy/run.sh
	for folder in toy extra; do
		printf '# SPDX\nof %s\n' $folder >project/$folder/Kbuild
	done
	printf 'Subject: add a toy\n\nWhy.\n---\n' >project/patches/recipes/toy/head.patch
	cat >project/patches/recipes/toy/recipe.sh <<-'END'
		into=tools/toy
		take toy . '**/*.c' run.sh Kbuild
		take extra lib '*.h'
		take_as extra/Kbuild Kbuild
	END
}

test_assembly_mends_includes_and_joins_Kbuild_files()
{
	recipe_fixture
	succeeds project/scripts/series/assemble.sh made
	patch -p1 <made/toy.patch
	grep -qx '#include "../lib/late.h"' tools/toy/deep/b.c
	[[ -f tools/toy/lib/late.h && -x tools/toy/run.sh ]]
	cmp {project,tools}/toy/run.sh
	[ "$(xargs <tools/toy/Kbuild)" = '# SPDX of extra of toy' ]

	sed -i '/^take extra/d' project/patches/recipes/toy/recipe.sh
	fails 'b.c includes extra/late.h, which no recipe takes' project/scripts/series/assemble.sh made
}

test_apply_assembles_and_everything_else_copes()
{
	recipe_fixture
	write_patch project/patches/6.12/tag.patch 'tag it' 3 'echo tag >>kernel/core.c'
	printf '%s\n' '# part: events' modern/hook.patch common/core.patch '# part: recorder' \
		glue.patch '# part: last' '# posting: none' tag.patch >project/patches/6.12/series
	for expected in events:common/core recorder:assembled/toy; do
		succeeds project apply TREE="$PWD/tree" PART="${expected%:*}"
		[ "$(tail -n 1 tree/.pc/applied-patches)" = "${expected#*:}.patch" ]
		succeeds project unapply TREE="$PWD/tree"
	done
	git -C project init -q
	git -C project add -A
	succeeds project apply TREE="$PWD/tree"
	cmp project/toy/deep/a.c tree/tools/toy/deep/a.c
	[ "$(tail -n 2 tree/.pc/applied-patches | xargs)" = 'assembled/toy.patch tag.patch' ]
	[ -z "$(git -C project ls-files --others --exclude-standard)" ]
	(cd tree && quilt --quiltrc=- pop -a -q && quilt --quiltrc=- push -a -q)

	echo newer >>project/toy/deep/a.c
	succeeds project mbox TREE="$PWD/tree"
	lacks toy project/build/mbox/6.12/*
	sed -i 's/^hook$/better hook/' tree/mm/two.c
	refuses 'is assembled' refresh PATCH=toy
	rm project/patches/7.3 -r
	succeeds project refresh TREE="$PWD/tree" PATCH=hook
	succeeds project unapply TREE="$PWD/tree"
	diff -r tree tree-6.12
}

test_plain_quilt_takes_every_series_from_a_checkout()
{
	recipe_fixture
	for kernel in 2.6.0-test2 6.12 7.3; do
		folder=$PWD/project/patches/$kernel list=$PWD/project/patches/$kernel/series
		[ $kernel != 2.6.0-test2 ] || folder=$PWD/project/patches list=$PWD/project/series
		(cd tree-$kernel && QUILT_PATCHES=$folder QUILT_SERIES=$list \
			quilt --quiltrc=- push -a --fuzz=0)
		grep -qx "glue for $kernel" tree-$kernel/kernel/core.c
		succeeds project unapply TREE="$PWD/tree-$kernel"
	done
}
