// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Keyed BLAKE2s (RFC 7693) for inputs of at most 33 bytes.
 *
 * This one compression is half of what a packet's tag costs.  The kernel's
 * library would buffer the input, add seven words that are always zero, and on
 * x86 open a second FPU section.
 */
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/unaligned.h>

#include "auth256-prf.h"

#define BLOCK_BYTES 64
/* The words of a block that can be other than zero. */
#define WORDS 9

static const u32 iv[8] = {
	0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
	0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
};

/* Half of the RFC's G, on the column or diagonal that starts at @a. */
static __always_inline void mix(u32 v[16], const u32 m[WORDS], int word, int a, int slope,
				int rotate_d, int rotate_b)
{
	const int b = 4 + (a + slope) % 4;
	const int c = 8 + (a + 2 * slope) % 4;
	const int d = 12 + (a + 3 * slope) % 4;

	v[a] += word < WORDS ? m[word] : 0;
	/* v[b] is ready last, so keep the compiler from adding it first. */
	OPTIMIZER_HIDE_VAR(v[a]);
	v[a] += v[b];
	v[d] = rol32(v[d] ^ v[a], 32 - rotate_d);
	v[c] += v[d];
	v[b] = rol32(v[b] ^ v[c], 32 - rotate_b);
}

/* The hexadecimal digits of @sigma are the numbers of the eight words that a step adds. */
static __always_inline void step(u32 v[16], const u32 m[WORDS], int slope, u32 sigma)
{
	mix(v, m, sigma >> 28 & 15, 0, slope, 16, 12);
	mix(v, m, sigma >> 20 & 15, 1, slope, 16, 12);
	mix(v, m, sigma >> 12 & 15, 2, slope, 16, 12);
	mix(v, m, sigma >> 4 & 15, 3, slope, 16, 12);
	mix(v, m, sigma >> 24 & 15, 0, slope, 8, 7);
	mix(v, m, sigma >> 16 & 15, 1, slope, 8, 7);
	mix(v, m, sigma >> 8 & 15, 2, slope, 8, 7);
	mix(v, m, sigma & 15, 3, slope, 8, 7);
}

static __always_inline void one_round(u32 v[16], const u32 m[WORDS], u64 sigma)
{
	step(v, m, 0, sigma >> 32);
	step(v, m, 1, sigma & 0xffffffff);
}

/* Replaces the first eight words of @m with the chaining value that follows @h. */
static void compress(u32 m[WORDS], const u32 h[8], u32 count, u32 final)
{
	u32 v[16] = {
		h[0], h[1], h[2], h[3], h[4], h[5], h[6], h[7],
		iv[0], iv[1], iv[2], iv[3], iv[4] ^ count, iv[5], iv[6] ^ final, iv[7],
	};

	one_round(v, m, 0x0123456789abcdef);
	one_round(v, m, 0xea489fd61c02b753);
	one_round(v, m, 0xb8c052fdae367194);
	one_round(v, m, 0x7931dcbe265a40f8);
	one_round(v, m, 0x905724afe1bc683d);
	one_round(v, m, 0x2c6a0b834d75fe19);
	one_round(v, m, 0xc51fed4a0763928b);
	one_round(v, m, 0xdb7ec13950f4862a);
	one_round(v, m, 0x6fe9b308c2d714a5);
	one_round(v, m, 0xa2847615fb9e3cd0);
	for (int i = 0; i < 8; i++)
		m[i] = h[i] ^ v[i] ^ v[i + 8];
}

void auth256_prf_setkey(struct auth256_prf *prf, const u8 key[AUTH256_KEY_SIZE])
{
	u32 m[WORDS] = {};

	memcpy(prf->h, iv, sizeof(iv));
	prf->h[0] ^= 0x01010000 | AUTH256_KEY_SIZE << 8 | AUTH256_PRF_SIZE;
	for (int i = 0; i < 8; i++)
		m[i] = get_unaligned_le32(&key[4 * i]);
	compress(m, prf->h, BLOCK_BYTES, 0);
	memcpy(prf->h, m, sizeof(prf->h));
	memzero_explicit(m, sizeof(m));
}

void auth256_prf(const struct auth256_prf *prf, u8 first, const u8 *in, size_t len,
		 u8 out[AUTH256_PRF_SIZE])
{
	u32 m[WORDS] = { first };

	for (size_t i = 0; i < len / 4; i++) {
		u32 word = get_unaligned_le32(&in[4 * i]);

		m[i] |= word << 8;
		m[i + 1] = word >> 24;
	}
	compress(m, prf->h, BLOCK_BYTES + 1 + len, ~0U);
	for (int i = 0; i < 8; i++)
		put_unaligned_le32(m[i], &out[4 * i]);
	memzero_explicit(m, sizeof(m));
}
