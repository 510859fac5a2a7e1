#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: assemble.sh OUT_DIR
#
# Write the patches that carry profev and our tests into a kernel tree, as
# OUT_DIR/NAME.patch. Each begins with patches/recipes/NAME/head.patch, and adds
# the files that recipe.sh, beside that, names with take() and take_as().

set -euo pipefail
shopt -s globstar extglob nullglob
export LC_ALL=C
. "$(dirname "$0")/../lib.sh"

# take FOLDER TO PATTERN...: the project's files there go to TO, keeping their subfolders.
take()
{
	local pattern file

	for pattern in "${@:3}"; do
		for file in "$1"/$pattern; do
			[ ! -f "$file" ] || take_as "$file" "$2/${file#"$1"/}"
		done
	done
}

# take_as FILE NAME: NAME is in the kernel's folder $into.
take_as()
{
	echo "$1 ${into:?}/${2#./}"
}

[ $# -eq 1 ] || usage
mkdir -p "$1"
out=$(realpath "$1")
cd "$top"
for recipe in patches/recipes/*/; do
	# shellcheck source=/dev/null
	. "$recipe/recipe.sh" | sort -u | awk -f scripts/series/new-files.awk |
		cat "$recipe/head.patch" - >"$out/$(basename "$recipe").patch"
done
