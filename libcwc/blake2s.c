// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Keyed BLAKE2s (RFC 7693) of a message that fits one block, which is all that Auth256 needs.
 * The callers wipe the stack that this uses.
 */
#include <compat/blake2s.h>
#include <linux/bitops.h>
#include <linux/string.h>
#include <linux/unaligned.h>

static const u32 iv[8] = {
	0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
	0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
};

/* The RFC's SIGMA.  A row's hexadecimal digits, from the left, number the block's words. */
static const u64 sigma[10] = {
	0x0123456789abcdef, 0xea489fd61c02b753, 0xb8c052fdae367194, 0x7931dcbe265a40f8,
	0x905724afe1bc683d, 0x2c6a0b834d75fe19, 0xc51fed4a0763928b, 0xdb7ec13950f4862a,
	0x6fe9b308c2d714a5, 0xa2847615fb9e3cd0,
};

/* Half of the RFC's G, on column @g of the 4x4 matrix @v, or from 4 on, on a diagonal. */
static __always_inline void mix(u32 v[16], int g, u32 word, int rotate_d, int rotate_b)
{
	int slope = g / 4;
	u32 *a = &v[g % 4], *b = &v[4 + (g + slope) % 4];
	u32 *c = &v[8 + (g + 2 * slope) % 4], *d = &v[12 + (g + 3 * slope) % 4];

	*a += *b + word;
	*d = rol32(*d ^ *a, 32 - rotate_d);
	*c += *d;
	*b = rol32(*b ^ *c, 32 - rotate_b);
}

/* Compresses the buffer, and zeroes it.  @count is of the bytes so far, with the key's block. */
static void compress(struct blake2s_ctx *ctx, u32 count, bool last)
{
	u32 v[16];

	for (int i = 0; i < 8; i++) {
		v[i] = ctx->h[i];
		v[8 + i] = iv[i];
	}
	v[12] ^= count;
	v[14] ^= -(u32)last;
#pragma GCC unroll 10
	for (int round = 0; round < 10; round++) {
#pragma GCC unroll 8
		for (int g = 0; g < 8; g++) {
			u8 two = sigma[round] >> (56 - 8 * g);

			mix(v, g, get_unaligned_le32(&ctx->buf[4 * (two >> 4)]), 16, 12);
			mix(v, g, get_unaligned_le32(&ctx->buf[4 * (two & 15)]), 8, 7);
		}
	}
	for (int i = 0; i < 8; i++)
		ctx->h[i] ^= v[i] ^ v[8 + i];
	memzero_explicit(ctx->buf, sizeof(ctx->buf));
}

void blake2s_init_key(struct blake2s_ctx *ctx, size_t outlen, const void *key, size_t keylen)
{
	memset(ctx, 0, sizeof(*ctx));
	memcpy(ctx->h, iv, sizeof(iv));
	/* The parameter block has a fanout and a depth of 1. */
	ctx->h[0] ^= 0x01010000 | keylen << 8 | outlen;
	memcpy(ctx->buf, key, keylen);
	compress(ctx, BLAKE2S_BLOCK_SIZE, false);
}

void blake2s_update(struct blake2s_ctx *ctx, const u8 *in, size_t len)
{
	memcpy(&ctx->buf[ctx->buflen], in, len);
	ctx->buflen += len;
}

void blake2s_final(struct blake2s_ctx *ctx, u8 *out)
{
	compress(ctx, BLAKE2S_BLOCK_SIZE + ctx->buflen, true);
	for (int i = 0; i < 8; i++)
		put_unaligned_le32(ctx->h[i], &out[4 * i]);
	memzero_explicit(ctx, sizeof(*ctx));
}
