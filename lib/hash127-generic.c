// SPDX-License-Identifier: GPL-2.0-or-later
/* hash127's arithmetic in portable C. */
#include <linux/unaligned.h>

#include "hash127.h"

/* Flipping a word's sign bit makes it unsigned, and 2^31 too large. */
#define SIGN_BITS 0x8000000080000000ULL

struct p127 hash127_load(const u8 words[HASH127_KEY_SIZE])
{
	/* This cancels the excess.  Modulo p, negating is complementing, and 2^127 is 1. */
	const struct p127 correction = { ~(SIGN_BITS + 1), ~SIGN_BITS };

	return p127_add((struct p127){ get_unaligned_le64(words) ^ SIGN_BITS,
				       get_unaligned_le64(words + 8) ^ SIGN_BITS }, correction);
}

struct p127 hash127_generic(const struct p127 *powers, const u8 *words, size_t len, struct p127 h)
{
	while (len) {
		unsigned int i, count = min_t(size_t, len / 4, P127_POWERS);
		/* P127_POWERS products of 2^31 by 2^64 stay below 2^99. */
		p127_wide low = wide_make(0, 0), high = low;

		for (i = count; i--; words += 4) {
			s64 word = (s32)get_unaligned_le32(words);
			u64 negative = word >> 63;
			u32 magnitude;

			/* The sign moves to the power, whose complement is its negative. */
			OPTIMIZER_HIDE_VAR(negative);
			magnitude = (word ^ negative) - negative;
			low = wide_mac(low, magnitude, powers[i].lo ^ negative);
			high = wide_mac(high, magnitude, powers[i].hi ^ negative >> 1);
		}
		h = p127_horner(h, powers[count - 1], low, high);
		len -= 4 * count;
	}
	return h;
}

void hash127_store(u8 digest[HASH127_DIGEST_SIZE], struct p127 h, struct p127 x)
{
	struct p127 s = p127_reduce(p127_add(h, x));

	put_unaligned_le64(s.lo, digest);
	put_unaligned_le64(s.hi, digest + 8);
}
