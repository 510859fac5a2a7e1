# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# .ci/run, with stand-ins for all that it starts

# ci_fixture STATUS: of the attempt to get 7.3
ci_fixture()
{
	old_fixture
	cp -r "${top:?}/.ci" project/
	echo '#!/bin/sh' >project/scripts/deps.sh
	printf '#!/bin/sh\nexit %s\n' "$1" >project/scripts/kernel/source.sh
	fake make <<-'END'
		[[ $* != $DIES ]] || exit 2
		[[ $* != $FAILS ]] || {
			printf '%s\n' 'ok 1 - sound' '# got 5' 'not ok 2 - broken' '# wanted 4' \
				'7 passed, 3 failed, 1 skipped'
			exit 2
		}
		[ "$1" != test ] || echo '10 passed, 0 failed, 1 skipped'
	END
}

test_ci_closes_with_one_total()
{
	ci_fixture 0
	succeeds project/.ci/run
	closes_with '24 passed, 0 failed, 2 skipped'
	[ "$(grep -c ' passed, ' out)" = 1 ]
}

test_ci_runs_each_suite_once()
{
	ci_fixture 0
	succeeds project/.ci/run
	sed -n 's/.*== make test TESTS=\(.*\) took .*/\1/p' out | xargs -n 1 | sort |
		diff - <("$top/scripts/suites.sh" | xargs -n 1 | sort)
}

test_ci_reports_a_skip_if_7_3_cannot_be_had()
{
	ci_fixture 69
	succeeds project/.ci/run
	says '^SKIPPED: .* 7.3'
	closes_with '23 passed, 0 failed, 3 skipped'
}

test_ci_counts_every_kind_of_failure_and_goes_on()
{
	ci_fixture 0
	DIES=lint fails '^FAILED: .*make lint' project/.ci/run
	closes_with '23 passed, 1 failed, 2 skipped'
	DIES='test *events*' FAILS=lint fails '^FAILED: make test' project/.ci/run
	closes_with '20 passed, 4 failed, 2 skipped'
}

test_ci_names_the_failed_cases_in_its_last_lines()
{
	ci_fixture 0
	FAILS='test *events*' fails '^FAILED: make test' project/.ci/run
	tail -n 5 out | sed 's/ TESTS=.*//' | diff - <(printf '%s\n' 'FAILED: make test' '    # got 5' \
		'    not ok 2 - broken' '    # wanted 4' '21 passed, 3 failed, 2 skipped')
}

# Suites that run at once share these programs. One that built an object late would
# have them linked again under the other.
test_shared_test_programs_are_built_under_one_lock()
{
	fake make <<-END
		flock -n "$PWD/build/profev/tests.lock" true && echo unlocked || echo locked
	END
	BUILD=$PWD/build succeeds bash <<<". ${top@Q}/tests/profev/build.sh; build_programs profev"
	[ "$(sort -u out)" = locked ]
}
