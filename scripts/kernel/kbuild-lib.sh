# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # the caller sets what the comments name
# Keeping, configuring and building modern trees. Source lib.sh and series-lib.sh first.

# Each tree builds in its own obj/, so compiler command lines hold only
# relative paths and ccache, if it is installed, shares objects between trees.
# Its depend mode overlooks .incbin, and can put an earlier kernel into bzImage.
# The namespace keeps out whatever was cached that way.
if [ -d /usr/lib/ccache ]; then
	PATH=/usr/lib/ccache:$PATH
	unset CCACHE_DEPEND
	export CCACHE_DIR=${CCACHE_DIR:-${build:?}/ccache} CCACHE_NODEPEND=1 CCACHE_NAMESPACE=profile-events
fi

# link_tree PRISTINE TREE: make TREE from hard links, unless that is done.
link_tree()
{
	[[ ${2// /} = "$2" && $2 != *:* ]] ||
		die "kbuild cannot work in \"$2\": name a folder without spaces or colons in BUILD="
	cmp -s "$1.id" "$2/.id" && return
	rm -rf "$2"
	cp -al "$1" "$2"
	cp "$1.id" "$2/.id"
}

# sync_tree PRISTINE STAGE TREE: make TREE equal to PRISTINE overlaid with STAGE.
# A file whose content stays the same keeps its time stamp, so is not rebuilt.
sync_tree()
{
	local file from list=$3/.overlaid

	# List a file before changing it: an interrupted call is then made good.
	find "$2" -type f -printf '%P\n' >>"$list"
	sort -u -o "$list" "$list"
	while read -r file; do
		from=$2/$file
		[ -f "$from" ] || from=$1/$file
		if [ ! -f "$from" ]; then
			rm -f "${3:?}/$file"
		elif ! cmp -s "$from" "$3/$file"; then
			mkdir -p "$3/$(dirname "$file")"
			cp --remove-destination --preserve=mode "$from" "$3/$file"
			touch "$3/$file"
		fi
	done <"$list"
}

# series_options STAGE: the lines of series.config whose options STAGE defines.
series_options()
{
	local option value

	grep '^CONFIG_' "${top:?}/configs/series.config" | while IFS='=' read -r option value; do
		! grep -rqx "config ${option#CONFIG_}" "$1" || echo "$option=$value"
	done
}

explain_mismatch()
{
	say "The series does not fit Linux $(version_of "$pristine"), which may be newer than it is."
	say "To go on with an older release from Debian, or with any that you have:"
	say "    make run KERNEL=$baseline SOURCE=\$(scripts/kernel/debian-source.sh $baseline oldest)"
	say "To mend the series, see \"A new stable release\" in Documentation/developing.md."
	exit 1
}

# stage_patches: in $scratch/stage, the files of $pristine with $patch_files applied.
stage_patches()
{
	local patch

	files_of "${patch_files[@]}" | copy_files "$pristine" "$scratch/stage"
	for patch in "${patch_files[@]}"; do
		(apply_patch "$scratch/stage" "$patch") || explain_mismatch
	done
	series_options "$scratch/stage" >"$scratch/series.config"
}

# begin_build: in $obj. make removes a half-written file when it is interrupted, but
# cannot when it is killed. If the marker outlives us, nothing written since is trusted.
begin_build()
{
	[ ! -e "$obj/.building" ] ||
		find "$obj" -type f -newer "$obj/.building" ! -name .lock -delete
	rm -f "$obj/.built"
	touch "$obj/.building"
	trap 'rm -rf "$scratch" "$obj/.building"' EXIT
}

# configure OBJ ARCH FRAGMENT...: allnoconfig plus the fragments, all of which
# must take effect; the last word on an option counts. OBJ is a folder at the
# top of its source tree.
configure()
{
	local obj=$1 arch=$2 dropped

	mkdir -p "$obj"
	cat "${@:3}" | tac | awk 'match($0, /CONFIG_[A-Za-z0-9_]+(=| is not set)/) {
		split(substr($0, RSTART), word, /[= ]/)
		if (!seen[word[1]]++)
			print
	}' | tac >"$obj/wanted.config"
	make -s -C "$obj/.." O="$obj" ARCH="$arch" \
		KCONFIG_ALLCONFIG="$obj/wanted.config" allnoconfig >&2
	dropped=$(grep '^CONFIG_' "$obj/wanted.config" | grep -vxFf "$obj/.config") || return 0
	die "Kconfig dropped ${dropped//$'\n'/ }: unknown, or a dependency is missing"
}

# show_progress: turn kbuild's output into a line every ten seconds.
show_progress()
{
	local step file steps=0 start=$SECONDS last=$SECONDS

	while read -r step file _; do
		[[ $step = CC || $step = LD || $step = AS ]] || continue
		steps=$((steps + 1))
		((SECONDS - last >= 10)) || continue
		last=$SECONDS
		say "  $((last - start)) s, $steps files, at $file"
	done
}
