// SPDX-License-Identifier: GPL-2.0-or-later
/* PANAMA's cores.  Every message starts afresh, as a request to the crypto API does. */
#include "arch/x86/panama.h"
#include "contender.h"

struct context {
	struct panama_ctx panama;
	struct panama_core core;
	u8 key[PANAMA_KEY_SIZE];
};

static void *create(const char *driver)
{
	struct panama_core core;
	struct context *ctx;

	if (!strcmp(driver, "generic"))
		core = panama_generic;
	else if (!strcmp(driver, "avx2") && __builtin_cpu_supports("avx2"))
		core = (struct panama_core){ panama_push_avx2, panama_pull_avx2 };
	else if (!strcmp(driver, "avx512") && __builtin_cpu_supports("avx512vl"))
		core = (struct panama_core){ panama_push_avx512, panama_pull_avx512 };
	else
		return NULL;
	ctx = bench_alloc(sizeof(*ctx));
	if (ctx)
		ctx->core = core;
	return ctx;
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

	__panama_cipher_init(&ctx->core, &ctx->panama, ctx->key, bench_iv);
	__panama_crypt(&ctx->core, &ctx->panama, dst, src, len);
	return 0;
}

static int digest(void *arg, const u8 *src, u8 *dst, unsigned int len)
{
	struct context *ctx = arg;

	panama_hash_init(&ctx->panama);
	__panama_hash_update(&ctx->core, &ctx->panama, src, len);
	__panama_hash_final(&ctx->core, &ctx->panama, dst + len);
	return 0;
}

CONTENDER(cipher, "panama", create, free, setkey, encrypt);
CONTENDER(hash, "panamahash", create, free, setkey, digest);
