// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * hash127, a one-time authenticator
 *
 * A key may authenticate only one message, and the crypto API reuses whatever
 * setkey() is given.  So, as with poly1305, the shash takes its key as the first
 * 32 bytes of input: r, then x.  The message is padded with 01 and then zeros.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>

#include "fips.h"
#include "hash127.h"

#define WORD 4

static struct hash127_driver generic_driver = { .name = "hash127-generic", .priority = 100 };

/* The registered drivers, the preferred one first. */
static struct hash127_driver *drivers __ro_after_init;

void hash127_driver_prepare(const struct hash127_driver *driver, struct hash127_key *key,
			    const u8 r[HASH127_KEY_SIZE])
{
	p127_powers(key->powers, P127_STRIDE, hash127_load(r));
	if (driver->prepare)
		driver->prepare(key);
}

void hash127_driver_hash(const struct hash127_driver *driver, const struct hash127_key *key,
			 const u8 x[HASH127_KEY_SIZE], const u8 *words, size_t count,
			 u8 digest[HASH127_DIGEST_SIZE])
{
	struct p127 h = key->powers[0];
	size_t len = count * WORD;
	size_t done = driver->hash_prepared ? driver->hash_prepared(key, words, len, &h) : 0;

	h = hash127_generic(key->powers, words + done, len - done, h);
	hash127_store(digest, h, hash127_load(x));
	memzero_explicit(&h, sizeof(h));
}

void hash127_prepare(struct hash127_key *key, const u8 r[HASH127_KEY_SIZE])
{
	hash127_driver_prepare(drivers, key, r);
}
EXPORT_SYMBOL_GPL(hash127_prepare);

void hash127(const struct hash127_key *key, const u8 x[HASH127_KEY_SIZE], const u8 *words,
	     size_t count, u8 digest[HASH127_DIGEST_SIZE])
{
	hash127_driver_hash(drivers, key, x, words, count, digest);
}
EXPORT_SYMBOL_GPL(hash127);

/* Moves input to @ctx->buf until that holds @size bytes.  If it does, empties it. */
static bool fill_buffer(struct hash127_desc_ctx *ctx, size_t size, const u8 **data, size_t *len)
{
	size_t n = min(*len, size - ctx->buffered);

	memcpy(ctx->buf + ctx->buffered, *data, n);
	*data += n;
	*len -= n;
	ctx->buffered = (ctx->buffered + n) % size;
	return !ctx->buffered;
}

static void absorb(const struct hash127_driver *driver, struct hash127_desc_ctx *ctx,
		   const u8 *data, size_t len)
{
	while (len) {
		if (!ctx->keyed) {
			ctx->keyed = fill_buffer(ctx, sizeof(ctx->buf), &data, &len);
			if (!ctx->keyed)
				break;
			p127_powers(ctx->powers, P127_STRIDE, hash127_load(ctx->buf));
			ctx->h = ctx->powers[0];
			ctx->x = hash127_load(ctx->buf + HASH127_KEY_SIZE);
		} else if (ctx->buffered || len < WORD) {
			if (fill_buffer(ctx, WORD, &data, &len))
				ctx->h = hash127_generic(ctx->powers, ctx->buf, WORD, ctx->h);
		} else {
			size_t done = 0, whole = round_down(len, WORD);

			if (driver->hash_once)
				done = driver->hash_once(ctx->powers, data, whole, &ctx->h);
			ctx->h = hash127_generic(ctx->powers, data + done, whole - done, ctx->h);
			data += whole;
			len -= whole;
		}
	}
}

int hash127_process(const struct hash127_driver *driver, struct hash127_desc_ctx *ctx,
		    const u8 *data, size_t len, u8 *digest)
{
	static const u8 padding[WORD] = { 1 };
	int err = -ENOKEY;

	absorb(driver, ctx, data, len);
	if (!digest)
		return 0;
	if (ctx->keyed) {
		absorb(driver, ctx, padding, WORD - ctx->buffered);
		hash127_store(digest, ctx->h, ctx->x);
		err = 0;
	}
	memzero_explicit(ctx, sizeof(*ctx));
	return err;
}

static int hash127_init(struct shash_desc *desc)
{
	memset(shash_desc_ctx(desc), 0, sizeof(struct hash127_desc_ctx));
	return 0;
}

static int hash127_finup(struct shash_desc *desc, const u8 *data, unsigned int len, u8 *digest)
{
	return hash127_process(container_of(crypto_shash_alg(desc->tfm), struct hash127_driver,
					    shash), shash_desc_ctx(desc), data, len, digest);
}

static int hash127_update(struct shash_desc *desc, const u8 *data, unsigned int len)
{
	return hash127_finup(desc, data, len, NULL);
}

static int hash127_final(struct shash_desc *desc, u8 *digest)
{
	return hash127_finup(desc, NULL, 0, digest);
}

int __init hash127_add_driver(struct hash127_driver *driver)
{
	struct hash127_driver **link = &drivers;
	int err;

	driver->shash = (struct shash_alg){
		.init = hash127_init,
		.update = hash127_update,
		.final = hash127_final,
		.finup = hash127_finup,
		.digestsize = HASH127_DIGEST_SIZE,
		.descsize = sizeof(struct hash127_desc_ctx),
		.base.cra_name = "hash127",
		.base.cra_priority = driver->priority,
		.base.cra_blocksize = WORD,
		.base.cra_module = THIS_MODULE,
	};
	strscpy(driver->shash.base.cra_driver_name, driver->name, CRYPTO_MAX_ALG_NAME);

	err = hash127_selftest(driver) ?: crypto_register_shash(&driver->shash);
	if (err) {
		pr_err("%s is not registered (%d)\n", driver->name, err);
		return err;
	}
	while (*link && (*link)->priority > driver->priority)
		link = &(*link)->next;
	driver->next = *link;
	*link = driver;
	return 0;
}

static int __init hash127_module_init(void)
{
	/* The other drivers leave their tails to this one's code, so they are no use without it. */
	int err = refuse_fips_mode() ?: hash127_add_driver(&generic_driver);

	if (!err)
		hash127_add_arch_drivers();
	return err;
}

static void __exit hash127_module_exit(void)
{
	struct hash127_driver *driver;

	for (driver = drivers; driver; driver = driver->next)
		crypto_unregister_shash(&driver->shash);
}

module_init(hash127_module_init);
module_exit(hash127_module_exit);

MODULE_DESCRIPTION("hash127 one-time authenticator");
MODULE_LICENSE("GPL");
MODULE_ALIAS_CRYPTO("hash127");
MODULE_ALIAS_CRYPTO("hash127-*");
