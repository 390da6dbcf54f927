// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * PANAMA (Daemen and Clapp, FSE 1998) for the crypto API: the skcipher "panama"
 * and the ahash "panamahash", once for each implementation.
 *
 * Callers such as AF_ALG continue a stream by passing one request's IV buffer on
 * to the next, but PANAMA's state does not fit into its IV, and an unchanged IV
 * would repeat the key stream.  So every request overwrites its IV with a random
 * marker, and one that presents the marker either continues from the state in
 * its request context or fails.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <compat/ahash.h>
#include <compat/scatterwalk.h>
#include <compat/skcipher.h>
#include <linux/random.h>

#include "../lib/panama.h"
#include "driver.h"

struct panama_tfm_ctx {
	u8 key[PANAMA_KEY_SIZE];
	u8 marker[PANAMA_IV_SIZE];
};

struct panama_request_ctx {
	struct panama_ctx stream;
	u8 iv[PANAMA_IV_SIZE];		/* the IV that began the stream */
	u8 marker[PANAMA_IV_SIZE];	/* the tfm's marker, while the stream may go on */
};

/* Maps the next bytes of a request, a page at most.  Nothing is mapped while it sleeps. */
static unsigned int map_next(struct scatter_walk *walk, unsigned int len, u32 flags)
{
	if (flags & CRYPTO_TFM_REQ_MAY_SLEEP)
		cond_resched();
	return scatterwalk_next(walk, len);
}

static int panama_init_tfm(struct crypto_skcipher *tfm)
{
	struct panama_tfm_ctx *tctx = crypto_skcipher_ctx(tfm);

	get_random_bytes(tctx->marker, sizeof(tctx->marker));
	crypto_skcipher_set_reqsize(tfm, sizeof(struct panama_request_ctx));
	return 0;
}

/* The crypto API has checked the length. */
static int panama_setkey(struct crypto_skcipher *tfm, const u8 *key, unsigned int len)
{
	struct panama_tfm_ctx *tctx = crypto_skcipher_ctx(tfm);

	memcpy(tctx->key, key, PANAMA_KEY_SIZE);
	return 0;
}

static int begin_or_continue(const struct panama_impl *impl, struct skcipher_request *req)
{
	const struct panama_tfm_ctx *tctx = crypto_skcipher_ctx(crypto_skcipher_reqtfm(req));
	struct panama_request_ctx *rctx = skcipher_request_ctx(req);
	bool live = (req->base.flags & CRYPTO_SKCIPHER_REQ_CONT) &&
		    !memcmp(rctx->marker, tctx->marker, PANAMA_IV_SIZE);
	bool repeated;

	if (!memcmp(req->iv, tctx->marker, PANAMA_IV_SIZE))
		return live ? 0 : -EINVAL;

	/*
	 * AF_ALG flags a continuation even after its user has set another IV,
	 * which begins a new stream.  The same IV would repeat the old one.
	 */
	repeated = live && !memcmp(req->iv, rctx->iv, PANAMA_IV_SIZE);
	memcpy(rctx->iv, req->iv, PANAMA_IV_SIZE);
	memcpy(req->iv, tctx->marker, PANAMA_IV_SIZE);
	if (repeated)
		return -EINVAL;

	__panama_cipher_init(impl, &rctx->stream, tctx->key, rctx->iv);
	memcpy(rctx->marker, tctx->marker, PANAMA_IV_SIZE);
	return 0;
}

static int panama_skcipher_crypt(struct skcipher_request *req)
{
	struct skcipher_alg *alg = crypto_skcipher_alg(crypto_skcipher_reqtfm(req));
	const struct panama_impl *impl = impl_of(driver_of(alg, skcipher), panama_impl);
	struct panama_request_ctx *rctx = skcipher_request_ctx(req);
	unsigned int left = req->cryptlen;
	struct scatter_walk src, dst;
	int err;

	err = begin_or_continue(impl, req);
	if (!err && left) {
		scatterwalk_start_at_pos(&src, req->src, 0);
		scatterwalk_start_at_pos(&dst, req->dst, 0);
		do {
			unsigned int n = map_next(&src, left, req->base.flags);

			n = scatterwalk_next(&dst, n);
			__panama_crypt(impl, &rctx->stream, dst.addr, src.addr, n);
			scatterwalk_done_dst(&dst, n);
			scatterwalk_done_src(&src, n);
			left -= n;
		} while (left);
	}
	if (err || !(req->base.flags & CRYPTO_SKCIPHER_REQ_NOTFINAL))
		memzero_explicit(rctx, sizeof(*rctx));
	return err;
}

static int __maybe_unused panama_skcipher_export(struct skcipher_request *req, void *out)
{
	memcpy(out, skcipher_request_ctx(req), sizeof(struct panama_request_ctx));
	return 0;
}

static int __maybe_unused panama_skcipher_import(struct skcipher_request *req, const void *in)
{
	struct panama_request_ctx *rctx = skcipher_request_ctx(req);

	memcpy(rctx, in, sizeof(*rctx));
	return rctx->stream.pos < PANAMA_BLOCK_SIZE ? 0 : -EINVAL;
}

static const struct panama_impl *hash_impl(struct ahash_request *req)
{
	struct ahash_alg *alg = __crypto_ahash_alg(req->base.tfm->__crt_alg);

	return impl_of(driver_of(alg, ahash), panama_impl);
}

static int panama_ahash_init_tfm(struct crypto_ahash *tfm)
{
	crypto_ahash_set_reqsize(tfm, sizeof(struct panama_ctx));
	return 0;
}

static int panama_ahash_init(struct ahash_request *req)
{
	panama_hash_init(ahash_request_ctx(req));
	return 0;
}

static int panama_ahash_update(struct ahash_request *req)
{
	unsigned int left = req->nbytes;
	struct scatter_walk src;

	if (!left)
		return 0;
	scatterwalk_start_at_pos(&src, req->src, 0);
	do {
		unsigned int n = map_next(&src, left, req->base.flags);

		__panama_hash_update(hash_impl(req), ahash_request_ctx(req), src.addr, n);
		scatterwalk_done_src(&src, n);
		left -= n;
	} while (left);
	return 0;
}

static int panama_ahash_final(struct ahash_request *req)
{
	__panama_hash_final(hash_impl(req), ahash_request_ctx(req), req->result);
	return 0;
}

static int panama_ahash_digest(struct ahash_request *req)
{
	return panama_ahash_init(req) ?: panama_ahash_update(req) ?: panama_ahash_final(req);
}

static int panama_ahash_export(struct ahash_request *req, void *out)
{
	memcpy(out, ahash_request_ctx(req), sizeof(struct panama_ctx));
	return 0;
}

static int panama_ahash_import(struct ahash_request *req, const void *in)
{
	struct panama_ctx *ctx = ahash_request_ctx(req);

	memcpy(ctx, in, sizeof(*ctx));
	return ctx->pos < PANAMA_BLOCK_SIZE ? 0 : -EINVAL;
}

static int __init panama_add_cipher(struct driver *driver)
{
	return register_driver(driver, skcipher, base);
}

static int __init panama_add_hash(struct driver *driver)
{
	if (sizeof(struct panama_ctx) <= MAX_SYNC_HASH_REQSIZE)
		return register_driver(driver, ahash, halg.base);
	pr_info_once("no panamahash: its state of %zu bytes is more than this kernel admits\n",
		     sizeof(struct panama_ctx));
	return 0;
}

static const struct driver templates[] __initconst = { {
	.prefix = "panama-",
	.add = panama_add_cipher,
	.skcipher = {
		.base = {
			.cra_name	= "panama",
			.cra_flags	= CRYPTO_ALG_SKCIPHER_REQSIZE_LARGE,
			.cra_blocksize	= 1,
			.cra_ctxsize	= sizeof(struct panama_tfm_ctx),
		},
		.min_keysize	= PANAMA_KEY_SIZE,
		.max_keysize	= PANAMA_KEY_SIZE,
		.ivsize		= PANAMA_IV_SIZE,
		.init		= panama_init_tfm,
		.setkey		= panama_setkey,
		.encrypt	= panama_skcipher_crypt,
		.decrypt	= panama_skcipher_crypt,
#if HAS_SKCIPHER_STATE
		.statesize	= sizeof(struct panama_request_ctx),
		.export		= panama_skcipher_export,
		.import		= panama_skcipher_import,
#endif
	},
}, {
	.prefix = "panamahash-",
	.add = panama_add_hash,
	.ahash = {
		.halg.base = {
			.cra_name	= "panamahash",
			.cra_blocksize	= PANAMA_BLOCK_SIZE,
#if HAS_CRA_REQSIZE
			.cra_reqsize	= sizeof(struct panama_ctx),
#endif
		},
		.halg.digestsize = PANAMA_DIGEST_SIZE,
		.halg.statesize	= sizeof(struct panama_ctx),
		.init_tfm	= panama_ahash_init_tfm,
		.init		= panama_ahash_init,
		.update		= panama_ahash_update,
		.final		= panama_ahash_final,
		.digest		= panama_ahash_digest,
		.export		= panama_ahash_export,
		.import		= panama_ahash_import,
	},
} };

#ifndef CWC_IN_TREE
/* Nothing reads this, since the exported functions always use the portable implementation. */
static const struct impl *panama_preferred;
#endif

static struct algorithm panama_algorithm __refdata = ALGORITHM(panama);
module_driver(panama_algorithm, add_drivers, remove_drivers);

MODULE_DESCRIPTION("PANAMA stream cipher and hash");
MODULE_LICENSE("GPL");
MODULE_VERSION(CWC_VERSION);
MODULE_ALIAS_CRYPTO("panama");
MODULE_ALIAS_CRYPTO("panama-*");
MODULE_ALIAS_CRYPTO("panamahash");
MODULE_ALIAS_CRYPTO("panamahash-*");
