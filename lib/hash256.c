// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Hash256 by the bitsliced additive FFT of Bernstein and Chou, "Faster
 * binary-field multiplication and faster binary-field MACs", SAC 2014.
 *
 * A block is a polynomial over GF(2^8), in the basis that the FFT needs, so it
 * is evaluated at 64 points with no radix conversion.  Products are taken and
 * summed point by point, and only the total is interpolated.
 *
 * Eight words, one for each bit, hold 64 elements of GF(2^8).  The paper gives
 * each lane a pair of its own, which takes kilobytes of input to fill the lanes
 * and kilobytes of stack to hold them.  Here the lanes are the 64 butterflies
 * that one pair has in each layer: 32 for either block.
 *
 * Layer j takes f = lo + psi^j * hi to its values lo + t * hi and
 * lo + (t + 1) * hi, where t depends on the lane.  Between layers, exchange()
 * trades the bit of the index that tells lo from hi for the next one.
 */
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/unaligned.h>

#include "hash256.h"
#include "hash256-circuits.h"

/* Until the last layer, this bit of a lane's number tells the pair's two blocks apart. */
#define LANE_BIT_BLOCK 2

/* The lanes whose numbers have @bit clear. */
static __always_inline u64 low_lanes(unsigned int bit)
{
	return ~0ULL / (BIT_ULL(1 << bit) + 1);
}

static __always_inline void exchange_word(u64 *lo, u64 *hi, unsigned int bit)
{
	u64 t = ((*lo >> (1 << bit)) ^ *hi) & low_lanes(bit);

	*lo ^= t << (1 << bit);
	*hi ^= t;
}

/* Written out, because compilers leave such loops rolled and the words in memory. */
#define EACH_WORD(f, lo, hi, ...) ({						\
	f(&(lo)[0], &(hi)[0], ##__VA_ARGS__); f(&(lo)[1], &(hi)[1], ##__VA_ARGS__);	\
	f(&(lo)[2], &(hi)[2], ##__VA_ARGS__); f(&(lo)[3], &(hi)[3], ##__VA_ARGS__);	\
	f(&(lo)[4], &(hi)[4], ##__VA_ARGS__); f(&(lo)[5], &(hi)[5], ##__VA_ARGS__);	\
	f(&(lo)[6], &(hi)[6], ##__VA_ARGS__); f(&(lo)[7], &(hi)[7], ##__VA_ARGS__);	\
})

/* Swaps the lanes of @lo that have @bit set with the lanes of @hi that have it clear. */
static __always_inline void exchange(u64 lo[8], u64 hi[8], unsigned int bit)
{
	EACH_WORD(exchange_word, lo, hi, bit);
}

static __always_inline void add_word(u64 *sum, const u64 *a)
{
	*sum ^= *a;
}

static __always_inline void add(u64 sum[8], const u64 a[8])
{
	EACH_WORD(add_word, sum, a);
}

/* Swaps bit i of each byte of word j with bit j of the same byte of word i. */
static __always_inline void transpose(u64 w[8])
{
	for (int i = 0; i < 4; i++)
		exchange_word(&w[i], &w[i + 4], 2);
	for (int i = 0; i < 8; i += 4) {
		exchange_word(&w[i], &w[i + 2], 1);
		exchange_word(&w[i + 1], &w[i + 3], 1);
		exchange_word(&w[i], &w[i + 1], 0);
		exchange_word(&w[i + 2], &w[i + 3], 0);
	}
}

/*
 * psi^5 is 0 on half of the points and 1 on the rest.  A block has no terms in
 * psi^5, so layer 5 only copies it to both halves.
 */
static __always_inline void copy_word(u64 *lo, u64 *hi)
{
	*hi = *lo;
	exchange_word(lo, hi, LANE_BIT_4);
}

#define FORWARD(j, lo, hi, next) ({	\
	add_twiddled_##j(lo, hi);	\
	add(hi, lo);			\
	exchange(lo, hi, next);		\
})

#define INVERSE(j, lo, hi, next) ({	\
	exchange(lo, hi, next);		\
	add(hi, lo);			\
	add_twiddled_##j(lo, hi);	\
})

void hash256_add_points(u64 points[8], const u8 *m, const u8 *r, size_t len)
{
	for (size_t pos = 0; pos < len; pos += HASH256_PAIR_SIZE) {
		u64 lo[8], hi[8];

		for (int i = 0; i < 8; i++)
			lo[i] = get_unaligned_le64(&m[pos + 8 * i]) ^
				get_unaligned_le64(&r[pos + 8 * i]);
		transpose(lo);
		EACH_WORD(copy_word, lo, hi);
		FORWARD(4, lo, hi, LANE_BIT_3);
		FORWARD(3, lo, hi, LANE_BIT_2);
		FORWARD(2, lo, hi, LANE_BIT_1);
		FORWARD(1, lo, hi, LANE_BIT_0);
		FORWARD(0, lo, hi, LANE_BIT_BLOCK);
		add_product(points, lo, hi);
	}
}

static void inverse_fft(u64 lo[8], u64 hi[8])
{
	INVERSE(0, lo, hi, LANE_BIT_BLOCK);
	INVERSE(1, lo, hi, LANE_BIT_0);
	INVERSE(2, lo, hi, LANE_BIT_1);
	INVERSE(3, lo, hi, LANE_BIT_2);
	INVERSE(4, lo, hi, LANE_BIT_3);
	exchange(lo, hi, LANE_BIT_4);
	add(hi, lo);
	exchange(lo, hi, LANE_BIT_BLOCK);
	transpose(lo);
}

/* From the basis y_0..y_63 to powers of x: multiplies out lo + psi^j * hi, for each j. */
static void expand_basis(u8 f[64])
{
	for (int j = 1; j < 6; j++) {
		const int half = 1 << j;

		for (u8 *lo = f; lo < f + 64; lo += 2 * half) {
			u8 hi[32];

			memcpy(hi, lo + half, half);
			/* psi^j has the term x^(2^e) if the bits of e are among those of j. */
			for (int e = 0; e < j; e++) {
				if (e & ~j)
					continue;
				for (int i = 0; i < half; i++)
					lo[(1 << e) + i] ^= hi[i];
			}
			memzero_explicit(hi, sizeof(hi));
		}
	}
}

static u8 times_alpha8(u8 c)
{
	u8 product = 0;

	for (int i = 0; i < 8; i++)
		product ^= alpha8_times_bit[i] & -(c >> i & 1);
	return product;
}

void hash256_interpolate(u8 sum[HASH256_DIGEST_SIZE], u64 points[8])
{
	u64 unused_block[8] = {};
	u8 f[64];

	inverse_fft(points, unused_block);
	for (int i = 0; i < 8; i++)
		put_unaligned_le64(points[i], &f[8 * i]);
	expand_basis(f);

	/* x^32 = x^17 + x^2 + alpha8 */
	for (int i = 30; i >= 0; i--) {
		f[i + 17] ^= f[i + 32];
		f[i + 2] ^= f[i + 32];
		f[i] ^= times_alpha8(f[i + 32]);
	}
	for (int i = 0; i < HASH256_DIGEST_SIZE; i++)
		sum[i] ^= f[i];
	memzero_explicit(f, sizeof(f));
}
