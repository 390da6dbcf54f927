// SPDX-License-Identifier: GPL-2.0-or-later
/* CWC-HASH in portable C. */
#include <linux/string.h>

#include "cwc-hash.h"

#define LIMB_BITS 48

/*
 * A dot product under way: [i][j] sums limb i of each piece times word j of its
 * power.  P127_POWERS products of 48 by 64 bits stay below 2^116.
 */
struct cwc_dot {
	p127_wide sum[2][2];
};

static __always_inline void cwc_dot_add(struct cwc_dot *dot, const u8 *piece,
					const struct p127 *power)
{
	u64 low = get_unaligned_be64(piece + 4) & (BIT_ULL(LIMB_BITS) - 1);
	u64 high = get_unaligned_be64(piece) >> (64 - LIMB_BITS);

	dot->sum[0][0] = wide_mac(dot->sum[0][0], low, power->lo);
	dot->sum[0][1] = wide_mac(dot->sum[0][1], low, power->hi);
	dot->sum[1][0] = wide_mac(dot->sum[1][0], high, power->lo);
	dot->sum[1][1] = wide_mac(dot->sum[1][1], high, power->hi);
}

/* Returns @h * @power + @dot.  The high limb's sums are three words, at 2^48. */
static __always_inline struct p127 cwc_dot_fold(const struct cwc_dot *dot, struct p127 h,
						struct p127 power)
{
	struct p127 bottom = wide_words(dot->sum[1][0]);
	struct p127 top = wide_words(wide_add64(dot->sum[1][1], bottom.hi));
	p127_wide a = wide_mac(dot->sum[0][0], bottom.lo, BIT_ULL(LIMB_BITS));
	p127_wide b = wide_mac(dot->sum[0][1], top.lo, BIT_ULL(LIMB_BITS));

	return p127_horner(h, power, wide_mac(a, top.hi, BIT_ULL(LIMB_BITS + 1)), b);
}

struct p127 cwc_hash_generic(const struct p127 *powers, const u8 *data, size_t len,
			     struct p127 h)
{
	u8 last[CWC_PIECE_SIZE] = {};
	size_t partial = len % CWC_PIECE_SIZE;

	if (partial)
		memcpy(last, data + len - partial, partial);

	while (len) {
		unsigned int bytes = min_t(size_t, len, P127_POWERS * CWC_PIECE_SIZE);
		unsigned int pieces = DIV_ROUND_UP(bytes, CWC_PIECE_SIZE);
		const u8 *end = data + bytes - bytes % CWC_PIECE_SIZE;
		const struct p127 *power = powers + pieces;
		struct cwc_dot dot = {};

		for (; data < end; data += CWC_PIECE_SIZE)
			cwc_dot_add(&dot, data, --power);
		if (power != powers)
			cwc_dot_add(&dot, last, powers);
		h = cwc_dot_fold(&dot, h, powers[pieces - 1]);
		len -= bytes;
	}
	return h;
}
