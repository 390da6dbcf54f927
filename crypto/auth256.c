// SPDX-License-Identifier: GPL-2.0-or-later
/* hash256, auth256 and auth256wc for the crypto API.  lib/auth256.c defines them. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <compat/slab.h>
#include <crypto/internal/hash.h>
#include <linux/sizes.h>

#include "../lib/auth256.h"
#include "driver.h"

static_assert(sizeof(struct crypto_shash) + sizeof(struct auth256_key) <= SZ_4K);
static_assert(sizeof(struct auth256_long_cache) <= SZ_16K);

/*
 * Stores more key stream, the first time that a key meets a long message.  If there is no memory
 * for it, the message is hashed all the same, more slowly.
 */
static noinline void add_long_cache(struct auth256_key *key)
{
	struct auth256_long_cache *cache;

	/* With PREEMPT_RT, even a GFP_NOWAIT allocation may sleep. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT) && !preemptible())
		return;
	cache = kmalloc_obj(*cache, GFP_NOWAIT | __GFP_NOWARN);
	if (!cache)
		return;
	auth256_fill_cache(key, cache);
	if (cmpxchg(&key->long_cache, NULL, cache))
		kfree_sensitive(cache);
}

static void auth256_drop_cache(struct crypto_shash *tfm)
{
	struct auth256_key *key = crypto_shash_ctx(tfm);

	kfree_sensitive(key->long_cache);
}

static int auth256_setkey(struct crypto_shash *tfm, const u8 *key, unsigned int keylen)
{
	const struct driver *driver = driver_of(crypto_shash_alg(tfm), shash);

	if (keylen != AUTH256_KEY_SIZE)
		return -EINVAL;
	auth256_drop_cache(tfm);
	auth256_prepare(impl_of(driver, auth256_impl), crypto_shash_ctx(tfm), driver->variant, key);
	return 0;
}

static int auth256_init(struct shash_desc *desc)
{
	memset(shash_desc_ctx(desc), 0, sizeof(struct auth256_stream));
	return 0;
}

static int auth256_finup(struct shash_desc *desc, const u8 *data, unsigned int len, u8 *out)
{
	struct auth256_stream *stream = shash_desc_ctx(desc);
	struct auth256_key *key = crypto_shash_ctx(desc->tfm);

	if (stream->hash.len + len >= HASH256_CACHE_SIZE + AUTH256_NONCE_SIZE &&
	    !READ_ONCE(key->long_cache))
		add_long_cache(key);
	return auth256_process(key, stream, data, len, out);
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

static int __init auth256_add(struct driver *driver)
{
	return register_driver(driver, shash, base);
}

#define AUTH256_TEMPLATE(name, _variant) {				\
	.prefix = #name "-",					\
	.add = auth256_add,					\
	.variant = _variant,					\
	.shash = {						\
		.setkey = auth256_setkey,			\
		.exit_tfm = auth256_drop_cache,			\
		.init = auth256_init,				\
		.update = auth256_update,			\
		.final = auth256_final,				\
		.finup = auth256_finup,				\
		.digest = auth256_digest,			\
		.digestsize = HASH256_DIGEST_SIZE,		\
		.descsize = sizeof(struct auth256_stream),	\
		.base.cra_name = #name,				\
		.base.cra_blocksize = HASH256_PAIR_SIZE,	\
		.base.cra_ctxsize = sizeof(struct auth256_key),	\
	},							\
}

static const struct driver templates[] __initconst = {
	AUTH256_TEMPLATE(hash256, HASH256),
	AUTH256_TEMPLATE(auth256, AUTH256),
	AUTH256_TEMPLATE(auth256wc, AUTH256WC),
};

static struct algorithm auth256_algorithm __refdata = ALGORITHM(auth256);

#ifdef CWC_IN_TREE
module_driver(auth256_algorithm, add_drivers, remove_drivers);
#else
static int __init auth256_module_init(void)
{
	int err = auth256_alloc_work() ?: add_drivers(&auth256_algorithm);

	if (err)
		auth256_free_work();
	return err;
}
module_init(auth256_module_init);

static void __exit auth256_module_exit(void)
{
	remove_drivers(&auth256_algorithm);
	auth256_free_work();
}
module_exit(auth256_module_exit);
#endif

MODULE_DESCRIPTION("Hash256 universal hash and Auth256 message authentication codes");
MODULE_LICENSE("GPL");
MODULE_VERSION(CWC_VERSION);
MODULE_ALIAS_CRYPTO("hash256");
MODULE_ALIAS_CRYPTO("hash256-*");
MODULE_ALIAS_CRYPTO("auth256");
MODULE_ALIAS_CRYPTO("auth256-*");
MODULE_ALIAS_CRYPTO("auth256wc");
MODULE_ALIAS_CRYPTO("auth256wc-*");
