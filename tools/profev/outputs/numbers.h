/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_NUMBERS_H
#define PROFEV_NUMBERS_H

/* Numbers, as a recording has them. Those that vary in length return their end. */
#include <endian.h>
#include <linux/types.h>
#include <string.h>

#define NUMBER_MAX	10		/* bytes */

static inline __u8 *put_number(__u8 *at, __u64 number)
{
	for (; number >= 0x80; number >>= 7)
		*at++ = number | 0x80;
	*at++ = number;
	return at;
}

static inline void put_word(__u8 *at, __u64 word)
{
	word = htole64(word);
	memcpy(at, &word, sizeof(word));
}

/* As put_number(), for one that often has many bits. It may write over eight bytes in any case. */
static inline __u8 *put_long_number(__u8 *at, __u64 number)
{
	const __u64 more = 0x8080808080808080;
	unsigned int followed;		/* bytes that have another after them */
	__u64 low = number;

	if (!(number >> 28))
		return put_number(at, number);
	/* Spreads eight groups of seven bits over eight bytes. */
	low = (low & 0x000000000fffffff) | (low & 0x00fffffff0000000) << 4;
	low = (low & 0x00003fff00003fff) | (low & 0x0fffc0000fffc000) << 2;
	low = (low & 0x007f007f007f007f) | (low & 0x3f803f803f803f80) << 1;
	if (number >> 56) {
		put_word(at, low | more);
		return put_number(at + sizeof(low), number >> 56);
	}
	followed = (63 - __builtin_clzll(low)) / 8;
	put_word(at, low | more >> 8 * (8 - followed));
	return at + followed + 1;
}

/* For a number below 2^14, which need not be known before what follows it. */
static inline void put_two_bytes(__u8 *at, unsigned int number)
{
	at[0] = number | 0x80;
	at[1] = number >> 7;
}

#endif
