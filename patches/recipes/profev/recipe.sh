# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# profev, in the kernel's tools/. See scripts/series/assemble.sh.

into=tools/profev

take patches/recipes/profev . Makefile
take_as patches/recipes/profev/gitignore .gitignore
take tools/profev . '**/*.[ch]' profev.1
