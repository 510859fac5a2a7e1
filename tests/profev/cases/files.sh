# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# The file formats, and files that are damaged.

# make_small: four records, which version 3 has in a block each. Sets $ends to
# where the header and each of them end, and $size to where the end mark does.
make_small()
{
	printf '%s\nblock\n' 'fork pid=1 space=1 name=sh' \
		'load space=1 start=0x1000 end=0x2000 flags=1 name=/bin/sh' \
		'sample pid=1 start=0x1000' 'sample pid=1 start=0x2000' | craft >small
	ends=(16)
	for _ in 1 2 3 4; do
		ends+=($((ends[-1] + $(od -An -tu2 -j "${ends[-1]}" -N 2 small) + (version == 1 ? 4 : 8))))
	done
	size=$(stat -c %s small)
}

both_a_file_cut_anywhere_gives_what_is_whole()
{
	local cut status

	make_small
	for ((cut = 16; cut < size; cut++)); do
		status=0
		head -c $cut small | "$plain_profev" report - >out 2>err || status=$?
		read -r samples _ <out
		read -r warning <err
		[[ $status = 0 && $warning = *truncated* ]] || die "at $cut bytes: $(cat err)"
		same "$samples" $(((cut >= ends[3]) + (cut >= ends[4])))
	done
	expect 0 report small
	same "$(grep -c truncated err)" 0
}

both_a_change_to_any_byte_is_noticed()
{
	local offset

	make_small
	for ((offset = 0; offset < size; offset += version == 1 ? 3 : 1)); do
		cp small bad
		overwrite bad $offset '\xa5'
		cmp -s small bad || ! "$plain_profev" report bad >out 2>err ||
			die "byte $offset went unnoticed"
	done
}

both_corruption_is_located_and_the_advice_works()
{
	make_small
	overwrite small $((ends[4] - 6)) x
	refused "corrupt at byte ${ends[3]}: wrong checksum (head -c ${ends[3]}" report small
	head -c "${ends[3]}" small >intact
	expect 0 report intact
	has out "1 samples"
}

both_a_missing_record_is_noticed()
{
	make_small
	{ head -c "${ends[2]}" small && tail -c +$((ends[3] + 1)) small; } >bad
	refused "corrupt at byte ${ends[2]}" report bad
}

both_joined_recordings_are_refused()
{
	make_small
	cat small small >bad
	refused "data after the end" report bad
}

both_a_newer_or_foreign_file_is_named_as_such()
{
	make_small
	overwrite small 8 '\x04'
	refused "format version 4 needs a newer profev" report small
	overwrite small 8 '\0\0\0\x01'
	refused "other byte order" report small
}

both_what_is_no_recording_is_refused()
{
	make_small
	: >empty
	head -c 10 small >stub
	refused "the file is empty" report empty
	refused "truncated within the file header" report stub
	refused "not a profev recording" report "$here/run.sh"
	refused "Is a directory" report .
}

both_an_unknown_record_type_is_passed_over()
{
	same "$(printf 'fork pid=1 name=a\nfuture name=x\nsample pid=1\n' | attributions)" \
	     "a [unattributed];"
}

case_fuzzed_files_upset_no_sanitizer()
{
	local file

	for file in "$here"/version-*.profev; do
		fuzz "$file" "${SEED:-1}" "${FUZZ_ROUNDS:-200}" && continue
		cp fuzz-input "$programs/"
		die "${file##*/}, seed ${SEED:-1}; the input is $programs/fuzz-input"
	done
}

case_impossible_records_of_version_1_are_refused()
{
	version=1
	craft <<<"load start=2 end=1" >bad
	refused "reversed address range" report bad
	craft <<<"fork name=abc name_size=2" >bad
	refused "name without an end" report bad
	craft <<<"fork name_size=5000" >bad
	refused "impossible record size" report bad
	craft <<<"fork version=2" >bad
	refused "unknown record version" report bad
	printf 'exit time=2\nexit time=1\n' | craft >bad
	refused "time runs backwards" report bad
}

case_a_released_recording_of_each_version_still_reads()
{
	# The files of versions 2 and 3 hold the same records.
	for version in 1 2 3; do
		expect 0 report "$here/version-$version.profev"
		diff "$here/version-$((version < 3 ? version : 2)).report" out
	done
}

case_released_recordings_keep_their_attachments()
{
	for version in 2 3; do
		expect 0 report --json "$here/version-$version.profev"
		has out '"kernel":"6.12.122","machine":"x86_64","clock":"monotonic","period":1003009'
		expect 0 report --json --samples "$here/version-$version.profev"
		has out '"offset":"0x2010","process":"server","image":"/bin/server (other root, device 8:1'
		has out '"inode_exact":"9007199254740993","build_id":"c0ffee"'
		has out 'bpf_prog_1_filter","callers":["0xffffffff81000100","0x7f0000001040"]'
	done
}

case_the_checksum_of_version_1_is_that_of_gzip()
{
	version=1
	make_small
	cmp <(head -c 120 small | gzip | tail -c 8 | head -c 4) <(head -c 124 small | tail -c 4)
}

# by_hand BLOCK...: a recording of $version whose blocks have these bytes, in hexadecimal.
# It follows Documentation/recording.md, and shares nothing with profev.
by_hand()
{
	perl -e '
		sub put {
			print $_[0];
			for my $byte (unpack "C*", $_[0]) {
				$crc ^= $byte;
				$crc = $crc >> 1 ^ ($crc & 1) * 0x82f63b78 for 1 .. 8;
			}
		}
		$crc = 0xffffffff;
		put("PROFEV\0\n" . pack "VV", shift, 0);
		for (@ARGV) {
			my $records = pack "H*", s/\s//gr;
			put(pack("vv", length $records, 0xffff ^ length $records) . $records);
			print pack "V", $crc ^ 0xffffffff;
		}' "$version" "$@"
}

case_fields_and_attachments_of_the_future_are_skipped()
{
	# An origin; a fork with fields 13 and 20 and attachment 99; a file whose
	# identity has nine numbers; type 61; a load; a sample; the end.
	by_hand '24 00 00' '03 b9c040 01 02 02 02 7f ff01 63 02 ffff 01 01 61 00' \
		'25 a101 01 01 02 01 02 2f61 04 09 000007000000000005 00' '3d 03 00 09 07 00 00' \
		'06 a601 01 20 40 02 02   10 1a 01 22 02 02   32 00 00' >recording
	expect 0 report --samples recording
	same "$(tr '\t' ' ' <out)" "4 1 1 0x11 a /a 0x1"
	expect 0 trace -ji recording
	has out '"inode":7'
}

case_a_stack_is_told_as_differences()
{
	by_hand '240000 10 03 00 20 05 03 00 04 09 00 320000' >recording
	expect 0 report --samples --json recording
	has out '"address":"0x10"'
	has out '"callers":["0x12","0xd"]'
}

case_a_file_is_told_as_its_difference_from_the_last()
{
	# Inode 7, size 9 and build id c0de at /lib/a; then inode 6, a number of the
	# future and no build id at /lib/bc. Each is loaded and sampled.
	by_hand '240000 25 8101 01 02 0d 15 14 0e 12 0100000000000000 02 c0de 00 2f6c69622f61 00' \
		'03 38 01 02 02 02   06 8601 01 20 40 02   10 1a 01 22 02 02' \
		'25 8101 01 02 0d 10 8401 01 7f 0200000000000000 00 05 6263 00' \
		'06 8001 01 02   10 00 01   320000' >recording
	expect 0 report --samples --json recording
	sed -n 1p out | grep '"image":"/lib/a".*"inode":7,.*"build_id":"c0de"'
	sed -n 2p out | grep '"image":"/lib/bc".*"inode":6,' | grep -v build_id
}

# The stacks are "abcdefgh" and "ABcdefgh". Version 3 tells of two bytes of the second.
case_snapshots_of_versions_2_and_3_read_alike()
{
	local numbers='02 01 4000000000000000 00 01 1200000000000000'
	local expected='2 40 12 abcdefgh 2 40 12 ABcdefgh'

	by_hand 240000 "10 03 01 20 0e 1e $numbers 40 08 6162636465666768 00" \
		"10 01 01 0e 18 $numbers 40 08 4142 00 320000" >recording
	same "$("$programs/snapshots" recording | xargs)" "$expected"
	version=2
	by_hand 240000 '10 03 01 20 05 02 00 04 0b 02 02 40 0c 08 6162636465666768 00' \
		'10 01 01 05 02 00 04 0b 02 02 40 0c 08 4142636465666768 00 320000' >recording
	same "$("$programs/snapshots" recording | xargs)" "$expected"
}

case_impossible_records_in_blocks_are_refused()
{
	local line

	while read -r line; do
		by_hand "${line%% => *}" >bad
		refused "corrupt at byte 16: ${line##* => }" report bad
	done <<-END
		240000 06 06 00 04 02 => empty or reversed address range
		240000 03 08 00 80 => impossible record
		240000 03 01 00 01 05 61 => impossible record
		240000 40 00 00 => impossible record
		240000 00 00 ffffffffffffffffff01 00 00 01 => time runs backwards
		24 01 00 08 41 $(printf '61%.0s' {1..65}) 00 => attachment too long
		240000 25 01 00 0d 0b 00 0000000000000000 00 01 00 => impossible record
		240000 25 01 00 0d 02 00 00 00 => impossible record
		240000 10 01 00 0e 08 02 00 00 00 c0843d 00 00 => impossible record
		240000 10 01 00 0e 08 02 00 00 00 00 818002 00 => impossible record
		240000 10 01 00 0e 08 02 00 00 00 00 01 6161 00 => attachment too long
		000000 => the origin is not the first
		240000 240000 => the origin is not the first
		240000 320000 00 => data after the end
	END
}

# shellcheck disable=SC2016
case_a_file_says_what_it_came_from()
{
	craft >recording <<<"origin release=6.12.1 machine=i686 period=1000 flags=1"
	expect 0 report --json recording
	same "$(json '@{$_->{origin}}{qw(format kernel machine clock period stacks)}')" \
	     "3 6.12.1 i686 monotonic 1000 1"
}

case_the_parts_that_no_file_reaches()
{
	"$programs/parts" "${SEED:-1}"
}
