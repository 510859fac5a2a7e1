# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The event and recorder suites, as kernel selftests. See scripts/series/assemble.sh.

into=tools/testing/selftests/profile_events

here=patches/recipes/selftests
take $here . Makefile config settings run.sh recorder.sh
take_as $here/gitignore .gitignore
take_as $here/modules.mk modules/Makefile
take tests/runner runner '!(kselftest).[ch]'
take tests/events . '*.[ch]' '@(cases|lib|modules)/*.[ch]' modules/Kbuild
take demo/module modules '*.[ch]' Kbuild
take tests/recorder/module modules '*.[ch]' Kbuild

# The tests of the profev command stay here, and so do the programs that they run.
take demo recorder 'work.[ch]'
take tests/recorder recorder main.c subject.c layout.c
for file in tests/recorder/!(test-command*).[ch]; do
	grep -q '^int main(' "$file" || take_as "$file" "${file#tests/}"
done
