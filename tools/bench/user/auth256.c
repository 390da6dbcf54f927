// SPDX-License-Identifier: GPL-2.0-or-later
/* hash256 on a named x86 core and auth256 on the best one, with the module's cache. */
#include <compat/aes.h>

#include "contender.h"
#include "lib/auth256-prf.h"
#include "tools/userspace/hash256-cores.h"

struct key {
	u8 cache[HASH256_CACHE_SIZE];
	struct aes_enckey aes;
	struct auth256_prf prf;
	const struct hash256_core *core;
};

static void *create(const char *driver)
{
	for (const struct hash256_core *core = hash256_cores; core->name; core++) {
		if (core->usable() && (!driver || !strcmp(driver, core->name))) {
			struct key *key = bench_alloc(sizeof(*key));

			key->core = core;
			return key;
		}
	}
	return NULL;
}

static int hash256_setkey(void *ctx, const u8 *raw, unsigned int len)
{
	struct key *key = ctx;

	if (aes_prepareenckey(&key->aes, raw, len))
		return -1;
	hash256_key_stream_aesni(key->cache, sizeof(key->cache), key->aes.k.rndkeys);
	return 0;
}

static int hash256(void *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	size_t whole = round_down(len, HASH256_PAIR_SIZE);
	u8 last[HASH256_PAIR_SIZE] = {}, *sum = dst + len;
	const struct key *key = ctx;
	const size_t cached = sizeof(key->cache);

	memcpy(last, src + whole, len - whole);
	last[len - whole] = 1;
	memset(sum, 0, HASH256_DIGEST_SIZE);
	if (whole < cached) {
		key->core->hash(sum, src, whole, last, key->cache);
	} else {
		key->core->hash(sum, src, cached, NULL, key->cache);
		key->core->hash_ctr(sum, src + cached, whole - cached, last, key->aes.k.rndkeys,
				    cached / AES_BLOCK_SIZE);
	}
	return 0;
}

static int auth256_setkey(void *ctx, const u8 *raw, unsigned int len)
{
	u8 hash_key[AUTH256_PRF_SIZE];
	struct key *key = ctx;

	auth256_prf_setkey(&key->prf, raw);
	auth256_prf(&key->prf, 0, NULL, 0, hash_key);
	return hash256_setkey(key, hash_key, sizeof(hash_key));
}

static int auth256(void *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	struct key *key = ctx;

	hash256(key, src, dst, len);
	key->core->prf(&key->prf, 1, dst + len, HASH256_DIGEST_SIZE, dst + len);
	return 0;
}

CONTENDER(hash256, "hash256", create, free, hash256_setkey, hash256);
CONTENDER(auth256, "auth256", create, free, auth256_setkey, auth256);
