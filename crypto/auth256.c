// SPDX-License-Identifier: GPL-2.0-or-later
/* hash256, auth256 and auth256wc for the crypto API.  lib/auth256.c defines them. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <crypto/internal/hash.h>
#include <linux/sizes.h>

#include "../lib/auth256.h"
#include "driver.h"

static_assert(sizeof(struct crypto_shash) + sizeof(struct auth256_key) <= SZ_16K);

static int auth256_setkey(struct crypto_shash *tfm, const u8 *key, unsigned int keylen)
{
	const struct driver *driver = driver_of(crypto_shash_alg(tfm), shash);

	if (keylen != AUTH256_KEY_SIZE)
		return -EINVAL;
	auth256_prepare(core_of(driver, auth256_core), crypto_shash_ctx(tfm), driver->variant, key);
	return 0;
}

static int auth256_init(struct shash_desc *desc)
{
	memset(shash_desc_ctx(desc), 0, sizeof(struct auth256_stream));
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

static int __init auth256_add(struct driver *driver)
{
	return register_driver(driver, shash, base);
}

#define AUTH256_MODEL(name, _variant) {				\
	.prefix = name "-",					\
	.add = auth256_add,					\
	.variant = _variant,					\
	.shash = {						\
		.setkey = auth256_setkey,			\
		.init = auth256_init,				\
		.update = auth256_update,			\
		.final = auth256_final,				\
		.finup = auth256_finup,				\
		.digest = auth256_digest,			\
		.digestsize = HASH256_DIGEST_SIZE,		\
		.descsize = sizeof(struct auth256_stream),	\
		.base.cra_name = name,				\
		.base.cra_blocksize = HASH256_PAIR_SIZE,	\
		.base.cra_ctxsize = sizeof(struct auth256_key),	\
	},							\
}

static const struct driver models[] __initconst = {
	AUTH256_MODEL("hash256", HASH256),
	AUTH256_MODEL("auth256", AUTH256),
	AUTH256_MODEL("auth256wc", AUTH256WC),
};

static struct algorithm auth256_algorithm __refdata = ALGORITHM(auth256, &auth256_preferred);
module_driver(auth256_algorithm, add_drivers, remove_drivers);

MODULE_DESCRIPTION("Hash256 universal hash and Auth256 message authentication codes");
MODULE_LICENSE("GPL");
MODULE_VERSION(CWC_VERSION);
MODULE_ALIAS_CRYPTO("hash256");
MODULE_ALIAS_CRYPTO("hash256-*");
MODULE_ALIAS_CRYPTO("auth256");
MODULE_ALIAS_CRYPTO("auth256-*");
MODULE_ALIAS_CRYPTO("auth256wc");
MODULE_ALIAS_CRYPTO("auth256wc-*");
