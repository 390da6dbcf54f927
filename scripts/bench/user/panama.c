// SPDX-License-Identifier: GPL-2.0-or-later
/* PANAMA's implementations.  Every message starts afresh, as a request to the crypto API does. */
#include "contender.h"
#include "lib/panama.h"

struct context {
	struct panama_ctx panama;
	const struct panama_impl *impl;
	u8 key[PANAMA_KEY_SIZE];
};

static void *create(const char *driver)
{
	const struct panama_impl *impl;

	for_each_impl(impl, panama_impls) {
		if (!strcmp(driver, impl->id.name) && impl_usable(&impl->id)) {
			struct context *ctx = bench_alloc(sizeof(*ctx));

			ctx->impl = impl;
			return ctx;
		}
	}
	return NULL;
}

static int setkey(void *arg, const u8 *key, unsigned int len)
{
	struct context *ctx = arg;

	memcpy(ctx->key, key, sizeof(ctx->key));
	return 0;
}

static int encrypt(void *arg, const u8 *src, u8 *dst, unsigned int len)
{
	struct context *ctx = arg;

	__panama_cipher_init(ctx->impl, &ctx->panama, ctx->key, bench_iv);
	__panama_crypt(ctx->impl, &ctx->panama, dst, src, len);
	return 0;
}

static int digest(void *arg, const u8 *src, u8 *dst, unsigned int len)
{
	struct context *ctx = arg;

	panama_hash_init(&ctx->panama);
	__panama_hash_update(ctx->impl, &ctx->panama, src, len);
	__panama_hash_final(ctx->impl, &ctx->panama, dst + len);
	return 0;
}

CONTENDER(cipher, "panama", create, free, setkey, encrypt);
CONTENDER(hash, "panamahash", create, free, setkey, digest);
