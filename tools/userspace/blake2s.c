// SPDX-License-Identifier: GPL-2.0-or-later
/* RFC 7693. */
#include <compat/blake2s.h>
#include <linux/bitops.h>
#include <linux/unaligned.h>

static const u32 iv[8] = {
	0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
	0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
};

/* The hexadecimal digits of each are the numbers of the words that a round adds. */
static const u64 sigma[10] = {
	0x0123456789abcdef, 0xea489fd61c02b753, 0xb8c052fdae367194, 0x7931dcbe265a40f8,
	0x905724afe1bc683d, 0x2c6a0b834d75fe19, 0xc51fed4a0763928b, 0xdb7ec13950f4862a,
	0x6fe9b308c2d714a5, 0xa2847615fb9e3cd0,
};

static void compress(struct blake2s_ctx *ctx, u32 final)
{
	u32 v[16];

	memcpy(v, ctx->h, sizeof(ctx->h));
	memcpy(v + 8, iv, sizeof(iv));
	ctx->count += ctx->filled;
	v[12] ^= ctx->count;
	v[14] ^= final;
	/* A round is sixteen halves of the RFC's G: on the columns, and then on the diagonals. */
#pragma GCC unroll 160
	for (int i = 0; i < 10 * 16; i++) {
		int a = i / 2 % 4, slope = i / 8 % 2, b = 4 + (a + slope) % 4;
		int c = 8 + (a + 2 * slope) % 4, d = 12 + (a + 3 * slope) % 4;
		int word = sigma[i / 16] >> (60 - i % 16 * 4) & 15;

		v[a] += v[b] + get_unaligned_le32(ctx->buf + 4 * word);
		v[d] = rol32(v[d] ^ v[a], i % 2 ? 24 : 16);
		v[c] += v[d];
		v[b] = rol32(v[b] ^ v[c], i % 2 ? 25 : 20);
	}
	for (int i = 0; i < 8; i++)
		ctx->h[i] ^= v[i] ^ v[i + 8];
	memset(ctx->buf, 0, sizeof(ctx->buf));
	ctx->filled = 0;
}

void blake2s_init_key(struct blake2s_ctx *ctx, size_t outlen, const void *key, size_t keylen)
{
	*ctx = (struct blake2s_ctx){ .filled = sizeof(ctx->buf) };
	memcpy(ctx->h, iv, sizeof(iv));
	ctx->h[0] ^= 0x01010000 | keylen << 8 | outlen;
	memcpy(ctx->buf, key, keylen);
}

void blake2s_update(struct blake2s_ctx *ctx, const u8 *in, size_t len)
{
	while (len--) {
		if (ctx->filled == sizeof(ctx->buf))
			compress(ctx, 0);
		ctx->buf[ctx->filled++] = *in++;
	}
}

void blake2s_final(struct blake2s_ctx *ctx, u8 *out)
{
	compress(ctx, ~0U);
	for (int i = 0; i < 8; i++)
		put_unaligned_le32(ctx->h[i], out + 4 * i);
}
