// SPDX-License-Identifier: GPL-2.0
/* By the CPU's instruction, or by table: a static profev has no library but libc. */
#include <string.h>

#include "crc32.h"

#define GZIP_POLYNOMIAL		0xedb88320
#define CASTAGNOLI_POLYNOMIAL	0x82f63b78

/* table[n][byte] is the CRC of @byte followed by n zeroes. */
static void fill_table(__u32 table[4][256], __u32 polynomial)
{
	for (int byte = 0; byte < 256; byte++) {
		__u32 crc = byte;

		for (int bit = 0; bit < 8; bit++)
			crc = crc >> 1 ^ (crc & 1 ? polynomial : 0);
		table[0][byte] = crc;
	}
	for (int n = 1; n < 4; n++)
		for (int byte = 0; byte < 256; byte++)
			table[n][byte] = table[n - 1][byte] >> 8 ^
					 table[0][table[n - 1][byte] & 0xff];
}

static __u32 by_table(__u32 table[4][256], __u32 polynomial, __u32 crc, const __u8 *byte,
		      size_t size)
{
	if (!table[0][1])
		fill_table(table, polynomial);

	crc = ~crc;
	for (; size >= 4; size -= 4, byte += 4) {
		crc ^= byte[0] | byte[1] << 8 | byte[2] << 16 | (__u32)byte[3] << 24;
		crc = table[3][crc & 0xff] ^ table[2][crc >> 8 & 0xff] ^
		      table[1][crc >> 16 & 0xff] ^ table[0][crc >> 24];
	}
	while (size--)
		crc = table[0][*byte++ ^ (crc & 0xff)] ^ crc >> 8;
	return ~crc;
}

__u32 crc32(__u32 crc, const void *data, size_t size)
{
	static __u32 table[4][256];

	return by_table(table, GZIP_POLYNOMIAL, crc, data, size);
}

__u32 crc32c_by_table(__u32 crc, const void *data, size_t size)
{
	static __u32 table[4][256];

	return by_table(table, CASTAGNOLI_POLYNOMIAL, crc, data, size);
}

#ifdef __x86_64__
__attribute__((__target__("sse4.2")))
static __u32 by_instruction(__u32 crc, const __u8 *byte, size_t size)
{
	__u64 wide = ~crc;

#pragma GCC unroll 8
	for (; size >= sizeof(__u64); size -= sizeof(__u64), byte += sizeof(__u64)) {
		__u64 word;

		memcpy(&word, byte, sizeof(word));
		wide = __builtin_ia32_crc32di(wide, word);
	}
	crc = wide;
	while (size--)
		crc = __builtin_ia32_crc32qi(crc, *byte++);
	return ~crc;
}
#endif

__u32 crc32c(__u32 crc, const void *data, size_t size)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("sse4.2"))
		return by_instruction(crc, data, size);
#endif
	return crc32c_by_table(crc, data, size);
}
