# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Turning a distribution's configuration into that of our package. Source lib.sh first.

suffix=-profev

# read_config FILE: print it, uncompressed, if it configures an x86-64 kernel.
read_config()
{
	local text

	[[ -r $1 && ! -d $1 ]] || die "CONFIG=$1: no such file, or it cannot be read"
	case $1 in
	*.xz) text=$(xz -dc <"$1") ;;
	*) text=$(gzip -dcf <"$1" | tr -d '\0') ;;
	esac || die "cannot uncompress $1"
	grep -qx CONFIG_X86_64=y <<<"$text" ||
		die "$1 is not the configuration of an x86-64 kernel: it lacks CONFIG_X86_64=y"
	printf '%s\n' "$text"
}

# value_in CONFIG OPTION: its value as written, or n.
value_in()
{
	sed -n "s/^CONFIG_$2=//p" "$1" | tail -n 1 | grep . || echo n
}

# set_option CONFIG OPTION VALUE REASON
set_option()
{
	say "  CONFIG_$2=$3, not $(value_in "$1" "$2"): $4"
	sed -i "/^\(# \)\?CONFIG_$2[= ]/d" "$1"
	echo "CONFIG_$2=$3" >>"$1"
}

# forget_key CONFIG SOURCE_DIR OPTION DEFAULT: a distribution names keys that it does not ship.
forget_key()
{
	local key

	key=$(value_in "$1" "$3" | tr -d '"')
	! is_among "$key" n '' "$4" && [[ $key != pkcs11:* ]] || return 0
	(cd "$2" && [ -r "$key" ]) || set_option "$1" "$3" "\"$4\"" "that file is not here"
}

# adapt_config GIVEN OBJ: write OBJ/.config, and say how it differs from GIVEN.
# OBJ is a folder at the top of the patched source.
adapt_config()
{
	local config=$2/.config changes=$2/config-changes option name options=(PERF_EVENTS PROFILING)

	mapfile -t -O "${#options[@]}" options < <(sed -n 's/^CONFIG_\(.*\)=y/\1/p' "${top:?}/configs/series.config")
	mkdir -p "$2"
	cp "$1" "$config"
	for option in "${options[@]}"; do
		[ "$(value_in "$config" "$option")" != n ] || set_option "$config" "$option" y "profev needs it"
	done
	name=$(value_in "$config" LOCALVERSION | sed -n 's/^"\(.*\)"$/\1/p')
	[[ $name = *"$suffix" ]] ||
		set_option "$config" LOCALVERSION "\"$name$suffix\"" "to install beside your kernel"
	forget_key "$config" "$2/.." MODULE_SIG_KEY certs/signing_key.pem
	forget_key "$config" "$2/.." SYSTEM_TRUSTED_KEYS ''
	forget_key "$config" "$2/.." SYSTEM_REVOCATION_KEYS ''

	make -s -C "$2/.." O="$2" ARCH=x86_64 olddefconfig >&2
	for option in "${options[@]}"; do
		[ "$(value_in "$config" "$option")" != n ] ||
			die "Kconfig dropped CONFIG_$option: a dependency is missing"
	done
	"$2/../scripts/diffconfig" "$1" "$config" >"$changes"
	say "With what Kconfig decided for this source and compiler, $(wc -l <"$changes") options differ; see $changes"
}
