# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# The cases of run.sh in which a file could pass for another, or a viewer be misled.

# program FILE [OPTION]...: "before", "hot" and "after" take a page each. lld puts
# code at other offsets than addresses, and a debug file does not keep the former.
program()
{
	{
		printf '.type %s, @function; %s: .skip 4096; .size %s, 4096\n' before{,,} hot{,,} after{,,}
		echo '.section .rodata; .skip 4096'
	} | gcc -fuse-ld=lld -nostdlib -Wl,--build-id,-e,0 -x assembler -o "$1" "${@:2}" -
}

# run_of FILE [BUILD_ID]: a script that loads FILE as the kernel would, and samples "hot".
run_of()
{
	local offset address size start end

	read -r offset address size < <(readelf -lW "$1" | awk '/LOAD.* R E/ { print $2, $3, $6 }')
	start=$((0x40000000 + (address & ~4095))) end=$((0x40000000 + (address + size + 4095 & ~4095)))
	cat <<-END
		fork pid=4000001 space=1 name=program
		load space=1 start=$start end=$end offset=$((offset & ~4095)) flags=1 name=$PWD/$1 \
			$(stat -c 'size=%s mtime=%Y' "$1") ${2-build_id=$(build_id "$1")}
		sample pid=4000001 start=$((0x40000000 + address + 4096 + 2048))
	END
}

# functions: the symbol of each sample in perf.data.
functions()
{
	places | sed 's/ ([^;]*)//g'
}

# in_hotspot PATTERN [OPTION]...: those of the names that its parser finds which match.
in_hotspot()
{
	HOME=$PWD "$hotspot" --input perf.data "${@:2}" 2>hotspot.err | tr -c ' -~' '\n' |
		{ grep -oE "$1" || true; } | sort -u | tr '\n' ';'
}

need_hotspot()
{
	hotspot=$(compgen -G '/usr/lib/*/libexec/hotspot-perfparser') || skip 'hotspot is not installed'
}

need_samply()
{
	samply=$(command -v "${SAMPLY:-samply}") || skip 'samply is not installed'
}

# in_samply: the library of each sample, and the function there. samply would name that on demand.
in_samply()
{
	local name path address

	HOME=$PWD "$samply" import --save-only -o samply.json perf.data >samply.err 2>&1 ||
		die "samply: $(cat samply.err)"
	jq -r '.libs as $libs | .threads[] | .stackTable.frame[.samples.stack[]] as $frame |
		$libs[.resourceTable.lib[.funcTable.resource[.frameTable.func[$frame]]]] as $lib |
		[$lib.name, $lib.path, .frameTable.address[$frame]] | @tsv' samply.json |
	while IFS=$'\t' read -r name path address; do
		address=$((address + $(readelf -lW "$path" 2>/dev/null | awk '/LOAD/ { print $3; exit }')))
		nm -S -t d "$path" 2>/dev/null | awk -v name="$name" -v at="$address" '
			$1 <= at && at < $1 + $2 { found = substr($0, index($0, " " $3 " ") + 2) } END { printf "%s%s;", name, found }'
	done
}

case_a_debug_file_names_a_program_that_has_gone()
{
	for kind in -pie -static '-pie -fuse-ld=bfd' '-pie -fuse-ld=bfd -Wl,-z,max-page-size=65536'; do
		# shellcheck disable=SC2086
		program prog $kind
		run_of prog >lines
		id=$(build_id prog)
		mkdir -p debug "ids/.build-id/${id:0:2}"
		objcopy --only-keep-debug prog debug/prog.debug
		cp debug/prog.debug "ids/.build-id/${id:0:2}/${id:2}.debug"
		rm prog
		for place in debug/prog.debug debug ids; do
			exported --search $place <lines
			[ ! -s err ]
			same "$kind $(functions)" "$kind hot;"
		done
	done
}

case_a_debug_file_is_not_used_where_the_offsets_are_in_doubt()
{
	program prog
	run_of prog | awk '/^load/ { sub(/end=[0-9]+/, "end=" substr($4, 5) - 4096) } 1' >lines
	objcopy --only-keep-debug prog
	exported <lines
	has err 'its debug file does not fit what was mapped'
	same "$(functions)" '[unknown];'

	# perf would find this one by itself.
	perf buildid-cache --add prog
	rm prog
	exported <lines
	same "$(functions)" '[unknown];'
}

case_a_mapping_that_is_in_pieces_still_fits_its_debug_file()
{
	program prog
	run_of prog | awk '1; /^load/ { sub(/end=[0-9]+/, "end=" substr($3, 7) + 4096); print }' >lines
	objcopy --only-keep-debug prog
	exported <lines
	same "$(functions)" 'hot;'
}

case_a_stripped_program_has_the_names_of_its_debug_file()
{
	for kind in -pie -static; do
		program prog $kind
		objcopy --only-keep-debug prog names
		strip prog
		run_of prog >lines
		exported --search names <lines
		same "$(functions)" 'hot;'
		objcopy --add-gnu-debuglink=names prog
		run_of prog | exported
		same "$(functions)" 'hot;'
	done
	objcopy -R .gnu_debuglink prog
	run_of prog | exported
	has err 'it is stripped'
}

case_a_file_that_was_rewritten_is_not_taken_for_its_build_id()
{
	program prog -Wl,--build-id=0x0123456789abcdef0123456789abcdef01234567
	run_of prog >lines
	mv prog original
	echo '.section .rodata; .skip 4096' >padding.s
	program prog -Wl,--build-id=0x0123456789abcdef0123456789abcdef01234567 padding.s
	exported <lines
	has err 'has been rewritten'
	same "$(functions)" '[unknown];'

	perf buildid-cache --add prog
	exported <lines
	same "$(functions)" '[unknown];'
	exported --search original <lines
	same "$(functions)" 'hot;'
}

case_a_program_that_ran_stripped_is_named_by_its_whole_copy()
{
	program whole
	strip -o prog whole
	run_of prog >lines
	rm prog
	exported --search whole <lines
	same "$(places)" 'hot (whole);'
}

case_a_file_without_section_headers_is_not_called_changed()
{
	program prog
	run_of prog >lines
	objcopy --only-keep-debug prog names
	overwrite prog 40 '\0\0\0\0\0\0\0\0'
	overwrite prog 60 '\0\0\0\0'
	exported <lines
	has err 'it has no section headers'
	same "$(places)" '[unknown] (prog);'
	exported --search names <lines
	same "$(functions)" 'hot;'
}

with_a_long_build_id()
{
	program prog "-Wl,--build-id=0x$(printf '%064d' 7)"
	touch -d @1000000000 prog
	run_of prog '' | exported
}

case_a_build_id_may_be_longer_than_perf_holds()
{
	with_a_long_build_id
	same "$(functions)" 'hot;'
	same "$(quiet_perf script --show-mmap-events | grep -c '<0000')" 0
}

case_a_build_id_may_be_in_a_section_that_perf_does_not_read()
{
	local other

	: >empty
	for other in .unread .notes; do
		program prog
		objcopy --rename-section .note.gnu.build-id=.note.odd --add-section "$other=empty" prog
		run_of prog | exported
		same "$(functions)" 'hot;'
	done
}

# module FILE FUNCTION: it is larger than its debug file.
module()
{
	echo ".type $2, @function; $2: .skip 65536; .size $2, 65536" |
		gcc -r -nostdlib -Wl,--build-id=0x"$(md5sum <<<"$2" | cut -c -32)" -x assembler -o "$1" -
}

# in_module NAME: a script that loads NAME.ko, samples it and unloads it.
in_module()
{
	local range='start=0xffffffffc0000000 end=0xffffffffc0010000'

	cat <<-END
		load-kernel $range name=$1%00.text build_id=$(build_id "$1.ko")
		sample pid=4000001 flags=16 start=0xffffffffc0000010
		unload-kernel $range
	END
}

case_a_module_may_be_compressed_or_a_debug_file()
{
	module mod.ko hot
	in_module mod >lines
	mkdir xz zstd gzip debug other
	xz <mod.ko >xz/mod.ko.xz
	zstd <mod.ko >zstd/mod.ko.zst
	gzip <mod.ko >gzip/mod.ko.gz
	objcopy --only-keep-debug mod.ko debug/mod.ko.debug
	cp debug/mod.ko.debug any-name
	for place in xz xz/mod.ko.xz zstd gzip debug any-name; do
		exported --search $place <lines
		[ ! -s err ]
		same "$(functions)" 'hot;'
	done

	module other/mod.ko cold
	xz other/mod.ko
	exported --search other <lines
	has err 'its .ko is not here'
	truncate -s 20 xz/mod.ko.xz
	exported --search xz <lines
	has err 'xz could not unpack xz/mod.ko.xz'
}

case_an_installed_module_may_be_compressed_or_a_debug_file()
{
	unshare -rm true || skip 'no mount namespace can be made'
	module mod.ko hot
	{ echo 'origin release=1.0'; in_module mod; } | craft >recording
	mkdir -p {xz,zstd}/modules/1.0/kernel debug/debug/lib/modules/1.0/kernel
	xz <mod.ko >xz/modules/1.0/kernel/mod.ko.xz
	zstd <mod.ko >zstd/modules/1.0/kernel/mod.ko.zst
	objcopy --only-keep-debug mod.ko debug/debug/lib/modules/1.0/kernel/mod.ko
	[ /lib -ef /usr/lib ] || skip '/lib is not /usr/lib'
	for layer in xz zstd debug; do
		# shellcheck disable=SC2016
		HOME=$PWD unshare -rm sh -ec '
			mount -t overlay -o "lowerdir=$1:/usr/lib" none /usr/lib || exit 77
			"$2" export -f -o perf.data recording
			perf script -F ip,sym' sh $layer "$programs/profev" >out 2>err || status=$?
		[ "${status:-}" != 77 ] || skip 'no overlay can be mounted'
		same "$layer $(cat err; sed 's/.* //' out)" "$layer hot"
	done
}

two_modules_at_one_address()
{
	module one.ko one_hot
	module two.ko two_hot
	{
		echo 'origin flags=1'
		in_module one
		in_module two
		in_module one
		echo 'sample pid=4000001 flags=16 start=0xffffffffc0000010'
	} | exported --search .
	same "$(functions)" 'one_hot;two_hot;one_hot;[unknown];'
}

case_samply_tells_two_modules_at_one_address_apart()
{
	need_samply
	two_modules_at_one_address
	same "$(in_samply)" 'one .text one_hot;two .text two_hot;one .text one_hot;unattributed;'
}

case_samply_has_a_program_with_a_long_build_id_or_a_debug_file()
{
	need_samply
	with_a_long_build_id
	same "$(in_samply)" 'prog hot;'
	program prog
	run_of prog >lines
	objcopy --only-keep-debug prog
	exported <lines
	same "$(in_samply)" 'prog hot;'
}

case_hotspot_takes_no_name_from_this_machines_kernel()
{
	need_hotspot
	printf '%s T host_function\n' 0000000000000001 ffffffff81000000 ffffffffc0000000 >kallsyms
	two_modules_at_one_address
	same "$(in_hotspot '\w+_(hot|function)' --kallsyms kallsyms)" 'one_hot;two_hot;'

	exported <<-END
		load-kernel start=0xffffffff81000000 end=0xffffffff82000000 name=[kernel]%00.text build_id=01
		load-text start=0xffffffffc0000000 end=0xffffffffc0000040 name=bpf_hot
		sample pid=4000001 start=0xffffffff81100000 flags=16
		sample pid=4000001 start=0xffffffffc0000010 flags=16
	END
	same "$(in_hotspot '\w+_(hot|function)' --kallsyms kallsyms)" 'bpf_hot;'

	# That is what it does without the folder.
	rm -r perf.data.symbols
	same "$(in_hotspot 'host_function' --kallsyms kallsyms)" 'host_function;'
}

case_hotspot_has_the_names_of_a_debug_file()
{
	need_hotspot
	program prog
	run_of prog >lines
	objcopy --only-keep-debug prog
	exported <lines
	same "$(in_hotspot '^(before|hot|after)\b')" 'hot;'
}

case_the_folder_of_symbols_comes_and_goes_with_its_output()
{
	two_modules_at_one_address
	first=$(ls perf.data.symbols)
	touch perf.data.symbols/mine
	two_modules_at_one_address
	same "$(find perf.data.symbols -mindepth 1 -maxdepth 1 ! -name "$first" | wc -l)" 2
	[ ! -e "perf.data.symbols/$first" ]

	touch blocked.symbols
	refused 'blocked.symbols: Not a directory' export -o blocked recording
	[ ! -e blocked ]
	expect 0 export -o - recording
	has err 'hotspot may misname'

	rm perf.data.symbols/mine
	sample_in /none | exported
	[ ! -e perf.data.symbols ]
}
