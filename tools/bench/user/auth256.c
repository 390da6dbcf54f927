// SPDX-License-Identifier: GPL-2.0-or-later
/* hash256 on a named SIMD core, and auth256 on the best one. */
#include "contender.h"
#include "lib/auth256.h"

static void *create(const char *driver)
{
	const struct auth256_core *core, *found = NULL;
	struct auth256_key *key;

	for_each_core(core, auth256_cores + 1)
		if (core_usable(&core->id) && (!driver || !strcmp(driver, core->id.name)))
			found = core;
	key = found ? bench_alloc(sizeof(*key)) : NULL;
	if (key)
		key->hash.core = found;
	return key;
}

static int setkey(struct auth256_key *key, enum auth256_variant variant, const u8 *raw)
{
	auth256_prepare(key->hash.core, key, variant, raw);
	return 0;
}

static int hash256_setkey(void *key, const u8 *raw, unsigned int len)
{
	return setkey(key, HASH256, raw);
}

static int auth256_setkey(void *key, const u8 *raw, unsigned int len)
{
	return setkey(key, AUTH256, raw);
}

/* The core's steps alone, without the library's buffering. */
static int hash256(void *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	const struct hash256_key *key = &((struct auth256_key *)ctx)->hash;
	size_t whole = round_down(len, HASH256_PAIR_SIZE);
	u8 last[HASH256_PAIR_SIZE] = {};
	struct hash256_span span = { src, min(whole, key->len), NULL, key->r, key->aes };
	/* The SIMD cores touch only its sum. */
	struct hash256_state *state = container_of(dst + len, struct hash256_state, sum);

	memcpy(last, src + whole, len - whole);
	last[len - whole] = 1;
	memset(state->sum, 0, HASH256_DIGEST_SIZE);
	if (whole >= key->len) {
		key->core->hash(state, &span);
		span = (struct hash256_span){
			src + key->len, whole - key->len, NULL, NULL, key->aes,
			key->len / AES_BLOCK_SIZE,
		};
	}
	span.last = last;
	key->core->hash(state, &span);
	return 0;
}

static int auth256(void *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	struct auth256_key *key = ctx;

	hash256(key, src, dst, len);
	key->hash.core->prf(&key->prf, 1, dst + len, HASH256_DIGEST_SIZE, dst + len);
	return 0;
}

CONTENDER(hash256, "hash256", create, free, hash256_setkey, hash256);
CONTENDER(auth256, "auth256", create, free, auth256_setkey, auth256);
