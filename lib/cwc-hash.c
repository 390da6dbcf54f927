// SPDX-License-Identifier: GPL-2.0-or-later
/* CWC-HASH in portable C. */
#include "cwc-hash.h"

#define LIMB_BITS 48
#define LIMB_MASK (BIT_ULL(LIMB_BITS) - 1)

/*
 * The partial sums of a dot product.  sum[i][j] adds up limb i of each coefficient times word j of
 * its power.  P127_POWERS products of 48 by 64 bits stay below 2^116.
 */
struct cwc_dot {
	p127_wide sum[2][2];
};

struct cwc_limbs {
	u64 low, high;
};

static __always_inline struct cwc_limbs cwc_load(const u8 *coeff)
{
	return (struct cwc_limbs){ get_unaligned_be64(coeff + 4) & LIMB_MASK,
				   get_unaligned_be64(coeff) >> (64 - LIMB_BITS) };
}

/*
 * Loads 1 to 11 bytes, padded with zeros.  It uses loads that overlap, because reading back a
 * padded copy would stall.
 */
static __always_inline struct cwc_limbs cwc_load_last(const u8 *start, unsigned int len)
{
	const u8 *end = start + len;
	u64 top;

	if (len >= 8)
		return (struct cwc_limbs){
			get_unaligned_be64(end - 8) << (96 - 8 * len) & LIMB_MASK,
			get_unaligned_be64(start) >> (64 - LIMB_BITS),
		};
	if (len >= 4)
		top = (u64)get_unaligned_be32(start) << 32 |
		      (u64)get_unaligned_be32(end - 4) << (64 - 8 * len);
	else
		top = (u64)start[0] << 56 | (u64)start[len / 2] << (56 - 8 * (len / 2)) |
		      (u64)end[-1] << (64 - 8 * len);
	return (struct cwc_limbs){ (top & 0xffff) << 32, top >> 16 };
}

static __always_inline void cwc_dot_add(struct cwc_dot *dot, struct cwc_limbs coeff,
					const struct p127 *power)
{
	u64 low = coeff.low, high = coeff.high;

	dot->sum[0][0] = wide_mac(dot->sum[0][0], low, power->lo);
	dot->sum[0][1] = wide_mac(dot->sum[0][1], low, power->hi);
	dot->sum[1][0] = wide_mac(dot->sum[1][0], high, power->lo);
	dot->sum[1][1] = wide_mac(dot->sum[1][1], high, power->hi);
}

/* Returns @h * @power + @dot.  The high limb's sums make three words, whose weight is 2^48. */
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
	while (len) {
		unsigned int bytes = min_t(size_t, len, P127_POWERS * CWC_COEFF_SIZE);
		unsigned int coeffs = DIV_ROUND_UP(bytes, CWC_COEFF_SIZE);
		const u8 *end = data + bytes - bytes % CWC_COEFF_SIZE;
		const struct p127 *power = powers + coeffs;
		struct cwc_dot dot = {};

		for (; data < end; data += CWC_COEFF_SIZE)
			cwc_dot_add(&dot, cwc_load(data), --power);
		if (power != powers)
			cwc_dot_add(&dot, cwc_load_last(data, bytes % CWC_COEFF_SIZE), powers);
		h = cwc_dot_fold(&dot, h, powers[coeffs - 1]);
		len -= bytes;
	}
	return h;
}

void cwc_hash_header(const struct p127 *powers, const u8 *data, size_t len, struct p127 *h)
{
	*h = p127_mul(cwc_header_coeff(data, len), powers[0]);
}
