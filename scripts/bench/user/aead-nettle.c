// SPDX-License-Identifier: GPL-2.0-or-later
/* AES-128-EAX from Nettle. */
#include <nettle/eax.h>

#include "contender.h"

static void *create(const char *driver)
{
	return bench_alloc(sizeof(struct eax_aes128_ctx));
}

static int setkey(void *ctx, const u8 *key, unsigned int len)
{
	eax_aes128_set_key(ctx, key);
	return 0;
}

static void start(void *ctx)
{
	eax_aes128_set_nonce(ctx, 12, bench_iv);
	eax_aes128_update(ctx, sizeof(bench_assoc), bench_assoc);
}

static int encrypt(void *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	start(ctx);
	eax_aes128_encrypt(ctx, len, dst, src);
	eax_aes128_digest(ctx, BENCH_TAG_SIZE, dst + len);
	return 0;
}

static int decrypt(void *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	u8 tag[BENCH_TAG_SIZE];

	start(ctx);
	eax_aes128_decrypt(ctx, len, dst, src);
	eax_aes128_digest(ctx, sizeof(tag), tag);
	return memcmp(tag, src + len, sizeof(tag));
}

CONTENDER(eax, "nettle-eax", create, free, setkey, encrypt, decrypt);
