// SPDX-License-Identifier: GPL-2.0-or-later
/* hash256 and the paper's MAC on a named implementation, and auth256 on the best one. */
#include "contender.h"
#include "lib/auth256.h"

struct context {
	struct auth256_long_cache cache;
	struct auth256_key key;
};

static void *create(const char *driver)
{
	const struct auth256_impl *impl, *found = NULL;
	struct context *context;

	for_each_impl(impl, auth256_impls)
		if (impl_usable(&impl->id) && (!driver || !strcmp(driver, impl->id.name)))
			found = impl;
	context = found ? bench_alloc(sizeof(*context)) : NULL;
	if (context)
		context->key.hash.impl = found;
	return context;
}

static int setkey(struct context *context, enum auth256_variant variant, const u8 *raw)
{
	auth256_prepare(context->key.hash.impl, &context->key, variant, raw);
	auth256_fill_cache(&context->key, &context->cache);
	context->key.long_cache = &context->cache;
	return 0;
}

static int hash256_setkey(void *context, const u8 *raw, unsigned int len)
{
	return setkey(context, HASH256, raw);
}

static int auth256_setkey(void *context, const u8 *raw, unsigned int len)
{
	return setkey(context, AUTH256, raw);
}

/* With r the bytes 0, 1, 2 and on, modulo 251, and the pad its first 32. */
static u8 r[(1 << 20) + 64 * AUTH256_MAX_B] __aligned(64);

static int wide_setkey(void *context, const u8 *raw, unsigned int len)
{
	for (size_t i = 0; i < sizeof(r); i++)
		r[i] = i % 251;
	return 0;
}

static int wide(struct context *context, unsigned int b, const u8 *src, u8 *dst, unsigned int len)
{
	static struct auth256_wide state;

	return __auth256_wide_init(context->key.hash.impl, &state, b, r, sizeof(r)) ?:
	       auth256_wide_update(&state, src, len) ?: auth256_wide_final(&state, r, dst + len);
}

static int b1(void *context, const u8 *src, u8 *dst, unsigned int len)
{
	return wide(context, 1, src, dst, len);
}

static int b256(void *context, const u8 *src, u8 *dst, unsigned int len)
{
	return wide(context, 256, src, dst, len);
}

/* The same with b = 1 and no work area, which leaves the code that takes a pair at a time. */
static int pairwise(void *context, const u8 *src, u8 *dst, unsigned int len)
{
	void *work = auth256_get_work();
	int err = b1(context, src, dst, len);

	auth256_put_work(work);
	return err;
}

/* The implementation's steps alone, without the library's buffering. */
static int hash256(void *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	const struct hash256_key *key = &((struct context *)ctx)->cache.hash;
	size_t whole = round_down(len, HASH256_PAIR_SIZE);
	u8 last[HASH256_PAIR_SIZE] = {};
	struct hash256_span span = { src, min(whole, key->len), NULL, key->r, key->aes };
	/* The SIMD implementations touch only its sum. */
	struct hash256_state *state = container_of(dst + len, struct hash256_state, sum);

	memcpy(last, src + whole, len - whole);
	last[len - whole] = 1;
	memset(state->sum, 0, HASH256_DIGEST_SIZE);
	if (whole >= key->len) {
		hash256_hash_span(key->impl, state, &span);
		span = (struct hash256_span){
			src + key->len, whole - key->len, NULL, NULL, key->aes,
			key->len / AES_BLOCK_SIZE,
		};
	}
	span.last = last;
	hash256_hash_span(key->impl, state, &span);
	return 0;
}

static int auth256(void *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	struct auth256_key *key = &((struct context *)ctx)->key;

	hash256(ctx, src, dst, len);
	auth256_prf(key->hash.impl, &key->prf, 1, dst + len, HASH256_DIGEST_SIZE, dst + len);
	return 0;
}

CONTENDER(hash256, "hash256", create, free, hash256_setkey, hash256);
CONTENDER(auth256, "auth256", create, free, auth256_setkey, auth256);
CONTENDER(b1, "auth256-b1", create, free, wide_setkey, b1);
CONTENDER(b256, "auth256-b256", create, free, wide_setkey, b256);
CONTENDER(pairwise, "auth256-pairwise", create, free, wide_setkey, pairwise);
