// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * hash127, a one-time authenticator, for the crypto API
 *
 * A key may authenticate only one message, and the crypto API reuses whatever
 * setkey() is given.  So, as with poly1305, the shash takes its key as the first
 * 32 bytes of input: r, then x.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <crypto/internal/hash.h>

#include "../lib/hash127.h"
#include "driver.h"

static int hash127_init(struct shash_desc *desc)
{
	memset(shash_desc_ctx(desc), 0, sizeof(struct hash127_stream));
	return 0;
}

static int hash127_finup(struct shash_desc *desc, const u8 *data, unsigned int len, u8 *digest)
{
	return hash127_process(impl_of(driver_of(crypto_shash_alg(desc->tfm), shash), hash127_impl),
			       shash_desc_ctx(desc), data, len, digest);
}

static int hash127_update(struct shash_desc *desc, const u8 *data, unsigned int len)
{
	return hash127_finup(desc, data, len, NULL);
}

static int hash127_final(struct shash_desc *desc, u8 *digest)
{
	return hash127_finup(desc, NULL, 0, digest);
}

static int __init hash127_add(struct driver *driver)
{
	return register_driver(driver, shash, base);
}

static const struct driver templates[] __initconst = { {
	.prefix = "hash127-",
	.add = hash127_add,
	.shash = {
		.init = hash127_init,
		.update = hash127_update,
		.final = hash127_final,
		.finup = hash127_finup,
		.digestsize = HASH127_DIGEST_SIZE,
		.descsize = sizeof(struct hash127_stream),
		.base.cra_name = "hash127",
		.base.cra_blocksize = HASH127_WORD_SIZE,
	},
} };

static struct algorithm hash127_algorithm __refdata = ALGORITHM(hash127);
module_driver(hash127_algorithm, add_drivers, remove_drivers);

MODULE_DESCRIPTION("hash127 one-time authenticator");
MODULE_LICENSE("GPL");
MODULE_VERSION(CWC_VERSION);
MODULE_ALIAS_CRYPTO("hash127");
MODULE_ALIAS_CRYPTO("hash127-*");
