# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034

. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib.sh"

here=$top/tests/debian
work=$build/test-debian

# core_options SOURCE_DIR: those that Kconfig asks about, outside drivers, file
# systems, networking and libraries. The rest follow from what uses them.
core_options()
(
	cd "$1" || exit
	find init kernel mm block security virt arch/Kconfig arch/x86 fs/Kconfig.binfmt lib/Kconfig.debug \
		-path arch/x86/crypto -prune -o -name 'Kconfig*' -exec awk '
		/^(menu)?config / { name = $2 }
		/^[ \t]*(bool|tristate|int|hex|string|prompt)[ \t]+"/ && name { print "CONFIG_" name }
		/^(choice|endchoice)/ { name = "" }' {} +
)
