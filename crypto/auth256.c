// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Hash256 and Auth256, from Bernstein and Chou, "Faster binary-field
 * multiplication and faster binary-field MACs", SAC 2014.
 *
 * With F(K, x) the BLAKE2s-256 of x under the key K:
 *
 *	hash256(k, m)        = Hash256(AES-256-CTR key stream of k, m)
 *	auth256(K, m)        = F(K, 01 || hash256(F(K, 00), m))
 *	auth256wc(K, n || m) = hash256(F(K, 02), m) xor F(K, 03 || n)
 *
 * docs/auth256.md has the format and the guarantees.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <crypto/algapi.h>
#include <crypto/auth256.h>
#include <crypto/internal/hash.h>
#include <linux/module.h>
#include <linux/sizes.h>
#include <linux/unaligned.h>

#include "auth256.h"
#include "fips.h"

/* A span is one section with preemption off: a few microseconds. */
#define MAX_SPAN SZ_16K

const char * const auth256_names[AUTH256_VARIANTS] = { "hash256", "auth256", "auth256wc" };

static struct auth256_driver generic_driver = { .name = "generic", .priority = 100 };

/* The registered drivers, the preferred one first. */
static struct auth256_driver *drivers __ro_after_init;

static void key_stream(u8 *out, size_t len, const struct aes_enckey *aes, u64 counter)
{
	u8 block[AES_BLOCK_SIZE] = {};

	for (size_t i = 0; i < len; i += AES_BLOCK_SIZE) {
		put_unaligned_be64(counter++, &block[8]);
		aes_encrypt(aes, &out[i], block);
	}
}

static void hash_span_generic(struct hash256_state *state, const struct hash256_span *span)
{
	size_t len = span->len + (span->last ? HASH256_PAIR_SIZE : 0);
	u8 r[HASH256_PAIR_SIZE];

	for (size_t i = 0; i < len; i += HASH256_PAIR_SIZE) {
		if (!span->r)
			key_stream(r, sizeof(r), span->aes, span->counter + i / AES_BLOCK_SIZE);
		hash256_add_points(state->points, i < span->len ? &span->m[i] : span->last,
				   span->r ? &span->r[i] : r, HASH256_PAIR_SIZE);
	}
	state->has_points = true;
	memzero_explicit(r, sizeof(r));
}

/* Hashes the whole pairs in @m, which start at byte @pos of the message, and then @last. */
static void hash_pairs(const struct hash256_key *key, struct hash256_state *state, u64 pos,
		       const u8 *m, size_t len, const u8 *last)
{
	while (len || last) {
		struct hash256_span span = {
			.m = m, .aes = key->aes, .counter = pos / AES_BLOCK_SIZE,
		};
		size_t room = MAX_SPAN;

		if (pos < key->len) {
			span.r = &key->r[pos];
			room = min_t(size_t, room, key->len - pos);
		}
		span.len = min(len, room);
		if (span.len < room)
			swap(span.last, last);
		if (!key->driver->hash || !key->driver->hash(state->sum, &span))
			hash_span_generic(state, &span);
		pos += span.len;
		m += span.len;
		len -= span.len;
	}
}

/* With @final, this pads the message too, and leaves its hash in @state->sum. */
static void hash256_update(const struct hash256_key *key, struct hash256_state *state,
			   const u8 *m, size_t len, bool final)
{
	size_t used = state->len % HASH256_PAIR_SIZE, whole;
	u64 pos = state->len - used;

	state->len += len;
	if (used && len >= HASH256_PAIR_SIZE - used) {
		size_t missing = HASH256_PAIR_SIZE - used;

		memcpy(&state->partial[used], m, missing);
		hash_pairs(key, state, pos, state->partial, HASH256_PAIR_SIZE, NULL);
		memset(state->partial, 0, HASH256_PAIR_SIZE);
		pos += HASH256_PAIR_SIZE;
		m += missing;
		len -= missing;
		used = 0;
	}

	/* The unused end of @state->partial is always zero, ready to be padding. */
	whole = round_down(len, HASH256_PAIR_SIZE);
	if (len > whole)
		memcpy(&state->partial[used], &m[whole], len - whole);
	if (final)
		state->partial[used + len - whole] = 1;
	hash_pairs(key, state, pos, m, whole, final ? state->partial : NULL);
	if (final && state->has_points)
		hash256_interpolate(state->sum, state->points);
}

int auth256_driver_mac(const struct auth256_driver *driver, const u8 *r, size_t r_len,
		       const u8 *pad, const u8 *message, size_t len, u8 *tag)
{
	const struct hash256_key key = {
		.driver = driver, .r = r, .len = round_down(r_len, HASH256_PAIR_SIZE),
	};
	struct hash256_state state = {};

	if (len >= key.len)
		return -EINVAL;
	hash256_update(&key, &state, message, len, true);
	crypto_xor_cpy(tag, state.sum, pad, AUTH256_TAG_SIZE);
	memzero_explicit(&state, sizeof(state));
	return 0;
}

int auth256_mac(const u8 *r, size_t r_len, const u8 pad[AUTH256_TAG_SIZE],
		const u8 *message, size_t len, u8 tag[AUTH256_TAG_SIZE])
{
	return auth256_driver_mac(drivers, r, r_len, pad, message, len, tag);
}
EXPORT_SYMBOL_GPL(auth256_mac);

void auth256_prepare(struct auth256_tfm_ctx *ctx, const struct auth256_driver *driver,
		     enum auth256_variant variant, const u8 key[AUTH256_KEY_SIZE])
{
	u8 *cache = PTR_ALIGN(&ctx->cache[0], 64);
	u8 hash_key[AES_KEYSIZE_256];

	if (variant != HASH256) {
		auth256_prf_setkey(&ctx->prf, key);
		auth256_prf(&ctx->prf, variant == AUTH256 ? 0 : 2, NULL, 0, hash_key);
		key = hash_key;
	}
	aes_prepareenckey(&ctx->aes, key, AES_KEYSIZE_256);
	memzero_explicit(hash_key, sizeof(hash_key));

	if (!driver->fill_cache || !driver->fill_cache(cache, &ctx->aes))
		key_stream(cache, HASH256_CACHE_SIZE, &ctx->aes, 0);
	ctx->key = (struct hash256_key){ driver, cache, HASH256_CACHE_SIZE, &ctx->aes };
	ctx->variant = variant;
}

static void final_prf(const struct auth256_tfm_ctx *ctx, u8 first, const u8 *in, size_t len,
		      u8 *out)
{
	const struct auth256_driver *driver = ctx->key.driver;

	if (!driver->prf || !driver->prf(&ctx->prf, first, in, len, out))
		auth256_prf(&ctx->prf, first, in, len, out);
}

int auth256_process(const struct auth256_tfm_ctx *ctx, struct auth256_desc_ctx *state,
		    const u8 *data, size_t len, u8 *out)
{
	int err = 0;

	if (ctx->variant == AUTH256WC && len && state->nonce_len < AUTH256_NONCE_SIZE) {
		size_t n = min_t(size_t, len, AUTH256_NONCE_SIZE - state->nonce_len);

		memcpy(&state->nonce[state->nonce_len], data, n);
		state->nonce_len += n;
		data += n;
		len -= n;
	}
	hash256_update(&ctx->key, &state->hash, data, len, out);
	if (!out)
		return 0;

	if (ctx->variant == HASH256) {
		memcpy(out, state->hash.sum, HASH256_DIGEST_SIZE);
	} else if (ctx->variant == AUTH256) {
		final_prf(ctx, 1, state->hash.sum, HASH256_DIGEST_SIZE, out);
	} else if (state->nonce_len == AUTH256_NONCE_SIZE) {
		final_prf(ctx, 3, state->nonce, AUTH256_NONCE_SIZE, out);
		crypto_xor(out, state->hash.sum, HASH256_DIGEST_SIZE);
	} else {
		err = -EINVAL;
	}
	memzero_explicit(state, sizeof(*state));
	return err;
}

static int auth256_setkey(struct crypto_shash *tfm, const u8 *key, unsigned int keylen)
{
	const struct auth256_alg *alg = container_of(crypto_shash_alg(tfm), typeof(*alg), shash);

	if (keylen != AUTH256_KEY_SIZE)
		return -EINVAL;
	auth256_prepare(crypto_shash_ctx(tfm), alg->driver, alg - alg->driver->algs, key);
	return 0;
}

static int auth256_init(struct shash_desc *desc)
{
	memset(shash_desc_ctx(desc), 0, sizeof(struct auth256_desc_ctx));
	return 0;
}

static int auth256_finup(struct shash_desc *desc, const u8 *data, unsigned int len, u8 *out)
{
	return auth256_process(crypto_shash_ctx(desc->tfm), shash_desc_ctx(desc), data, len, out);
}

static int auth256_update(struct shash_desc *desc, const u8 *data, unsigned int len)
{
	return auth256_finup(desc, data, len, NULL);
}

static int auth256_final(struct shash_desc *desc, u8 *out)
{
	return auth256_finup(desc, NULL, 0, out);
}

static int auth256_digest(struct shash_desc *desc, const u8 *data, unsigned int len, u8 *out)
{
	return auth256_init(desc) ?: auth256_finup(desc, data, len, out);
}

static void unregister_driver(struct auth256_driver *driver, int count)
{
	while (count--)
		crypto_unregister_shash(&driver->algs[count].shash);
}

static int __init register_alg(struct auth256_driver *driver, enum auth256_variant variant)
{
	struct shash_alg *shash = &driver->algs[variant].shash;

	driver->algs[variant].driver = driver;
	shash->setkey = auth256_setkey;
	shash->init = auth256_init;
	shash->update = auth256_update;
	shash->final = auth256_final;
	shash->finup = auth256_finup;
	shash->digest = auth256_digest;
	shash->digestsize = HASH256_DIGEST_SIZE;
	shash->descsize = sizeof(struct auth256_desc_ctx);
	shash->base.cra_priority = driver->priority;
	shash->base.cra_blocksize = HASH256_PAIR_SIZE;
	shash->base.cra_ctxsize = sizeof(struct auth256_tfm_ctx);
	shash->base.cra_module = THIS_MODULE;
	strscpy(shash->base.cra_name, auth256_names[variant], CRYPTO_MAX_ALG_NAME);
	snprintf(shash->base.cra_driver_name, CRYPTO_MAX_ALG_NAME, "%s-%s",
		 auth256_names[variant], driver->name);
	return crypto_register_shash(shash);
}

int __init auth256_add_driver(struct auth256_driver *driver)
{
	struct auth256_driver **link = &drivers;
	int err = auth256_selftest(driver);

	if (err) {
		pr_err("not registering the %s driver: self-test error %d\n", driver->name, err);
		return err;
	}
	for (int variant = 0; variant < AUTH256_VARIANTS; variant++) {
		err = register_alg(driver, variant);
		if (err) {
			pr_err("cannot register the %s driver: error %d\n", driver->name, err);
			unregister_driver(driver, variant);
			return err;
		}
	}
	while (*link && (*link)->priority > driver->priority)
		link = &(*link)->next;
	driver->next = *link;
	*link = driver;
	return 0;
}

static int __init auth256_module_init(void)
{
	int err;

	BUILD_BUG_ON(sizeof(struct crypto_shash) + sizeof(struct auth256_tfm_ctx) > SZ_16K);

	/* The other drivers fall back on this one's code, so they are no use without it. */
	err = refuse_fips_mode() ?: auth256_add_driver(&generic_driver);
	if (!err)
		auth256_add_arch_drivers();
	return err;
}

static void __exit auth256_module_exit(void)
{
	for (struct auth256_driver *driver = drivers; driver; driver = driver->next)
		unregister_driver(driver, AUTH256_VARIANTS);
}

module_init(auth256_module_init);
module_exit(auth256_module_exit);

MODULE_DESCRIPTION("Hash256 universal hash and Auth256 message authentication codes");
MODULE_LICENSE("GPL");
MODULE_ALIAS_CRYPTO("hash256");
MODULE_ALIAS_CRYPTO("hash256-generic");
MODULE_ALIAS_CRYPTO("auth256");
MODULE_ALIAS_CRYPTO("auth256-generic");
MODULE_ALIAS_CRYPTO("auth256wc");
MODULE_ALIAS_CRYPTO("auth256wc-generic");
