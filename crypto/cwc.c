// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The templates of CWC, for any 128-bit block cipher, and the module
 *
 * Counter mode is a request to the kernel's driver, which may be asynchronous.
 * The rest is lib/cwc.c, on the portable implementation with the kernel's cipher.
 */
#include <crypto/internal/cipher.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "../lib/wipe.h"
#include "cwc-request.h"

struct cwc_instance_ctx {
	struct crypto_skcipher_spawn ctr;
	struct crypto_cipher_spawn cipher;
};

struct cwc_tfm_ctx {
	struct crypto_skcipher *ctr;
	struct crypto_cipher *cipher;
	/* This holds the start of a struct cwc_key, up to the end of its powers. */
	u8 space[offsetofend(struct cwc_key, powers) + __alignof__(struct cwc_key)];
};

struct cwc_request_ctx {
	struct cwc_stream stream;	/* as it began */
	struct cwc_parts parts;
	bool encrypt;
	u8 iv[CWC_BLOCK_SIZE] __aligned(8);
	struct scatterlist src[2], dst[2];
	struct skcipher_request ctr_req;	/* must be last */
};

static struct cwc_key *cwc_tfm_key(struct crypto_aead *tfm)
{
	struct cwc_tfm_ctx *ctx = crypto_aead_ctx(tfm);

	return (void *)PTR_ALIGN(&ctx->space[0], __alignof__(struct cwc_key));
}

static void cwc_cipher(const struct cwc_key *key, u8 block[CWC_BLOCK_SIZE])
{
	crypto_cipher_encrypt_one(*(struct crypto_cipher * const *)key->cipher, block, block);
}

static int cwc_setkey(struct crypto_aead *tfm, const u8 *key, unsigned int keylen)
{
	struct cwc_tfm_ctx *ctx = crypto_aead_ctx(tfm);
	u32 flags = crypto_aead_get_flags(tfm) & CRYPTO_TFM_REQ_MASK;
	int err;

	crypto_skcipher_clear_flags(ctx->ctr, CRYPTO_TFM_REQ_MASK);
	crypto_skcipher_set_flags(ctx->ctr, flags);
	crypto_cipher_clear_flags(ctx->cipher, CRYPTO_TFM_REQ_MASK);
	crypto_cipher_set_flags(ctx->cipher, flags);
	err = crypto_skcipher_setkey(ctx->ctr, key, keylen) ?:
	      crypto_cipher_setkey(ctx->cipher, key, keylen);
	if (err)
		return err;

	*(struct crypto_cipher **)cwc_tfm_key(tfm)->cipher = ctx->cipher;
	cwc_tfm_key(tfm)->encrypt = cwc_cipher;
	cwc_prepare_hash(cwc_tfm_key(tfm), &cwc_impls[0]);
	return 0;
}

/* Hashes the request, and writes or checks its tag. */
static noinline_for_stack int cwc_authenticate(struct aead_request *req, u32 flags)
{
	struct cwc_request_ctx *rctx = aead_request_ctx(req);
	struct scatterlist *ciphertext = rctx->encrypt ? req->dst : req->src;
	const struct cwc_parts *parts = &rctx->parts;
	const struct cwc_segment none = {};
	struct cwc_walk w __uninitialized;
	u8 tag[CWC_TAG_SIZE];

	w.stream = rctx->stream;
	cwc_hash_list(&w, CWC_PASS_AD, req->src, 0, parts->ad_len, flags);
	cwc_hash_list(&w, CWC_PASS_CIPHERTEXT, ciphertext, parts->at, parts->len, flags);
	if (!rctx->encrypt) {
		memcpy_from_sglist(tag, ciphertext, parts->at + parts->len, parts->tag_len);
		return cwc_open_last(&w.stream, &none, 0, tag, parts->tag_len);
	}
	cwc_seal_last(&w.stream, &none, 0, tag, parts->tag_len);
	memcpy_to_sglist(ciphertext, parts->at + parts->len, tag, parts->tag_len);
	return 0;
}

static void cwc_ctr_done(void *data, int err)
{
	struct aead_request *req = data;
	struct cwc_request_ctx *rctx = aead_request_ctx(req);

	/* A completion may run in softirq context. */
	if (!err && rctx->encrypt)
		err = cwc_authenticate(req, 0);
	aead_request_complete(req, err);
}

#if !HAS_SCATTERWALK_NEXT
/*
 * For an empty segment of its destination, the kernel's skcipher_walk may flush a page that does
 * not exist.  Such a list goes through our own walk instead, a block at a time.
 */
static bool cwc_has_empty_segment(struct scatterlist *sg, u32 len)
{
	for (; sg->length && sg->length < len; sg = sg_next(sg))
		len -= sg->length;
	return !sg->length;
}

static noinline_for_stack int cwc_ctr_by_blocks(struct aead_request *req)
{
	struct cwc_request_ctx *rctx = aead_request_ctx(req);
	const struct cwc_parts *parts = &rctx->parts;
	struct cwc_cursor from = { req->src, parts->at }, to = { req->dst, parts->at };
	struct cwc_walk w __uninitialized;

	/* Either direction adds the key stream.  The hash that comes with it is thrown away. */
	w.stream = rctx->stream;
	for (u32 n, left = parts->len; left; left -= n) {
		n = cwc_map_part(&w, &from, &to, left);
		cwc_pass_part(&w, CWC_PASS_OPEN, n, aead_request_flags(req));
	}
	memzero_explicit(&w.stream, sizeof(w.stream));
	cwc_written(req->dst, parts->at, parts->len);
	return 0;
}
#endif

static int cwc_ctr(struct aead_request *req)
{
	struct cwc_tfm_ctx *ctx = crypto_aead_ctx(crypto_aead_reqtfm(req));
	struct cwc_request_ctx *rctx = aead_request_ctx(req);
	struct scatterlist *src, *dst;
	int err;

	if (!rctx->parts.len)
		return 0;
	src = scatterwalk_ffwd(rctx->src, req->src, req->assoclen);
	dst = req->dst == req->src ? src : scatterwalk_ffwd(rctx->dst, req->dst, req->assoclen);
#if !HAS_SCATTERWALK_NEXT
	if (ARCH_IMPLEMENTS_FLUSH_DCACHE_PAGE && cwc_has_empty_segment(dst, rctx->parts.len))
		return cwc_ctr_by_blocks(req);
#endif
	memcpy(rctx->iv, rctx->stream.counter, sizeof(rctx->iv));
	rctx->iv[sizeof(rctx->iv) - 1] = 1;

	skcipher_request_set_tfm(&rctx->ctr_req, ctx->ctr);
	skcipher_request_set_callback(&rctx->ctr_req, aead_request_flags(req), cwc_ctr_done, req);
	skcipher_request_set_crypt(&rctx->ctr_req, src, dst, rctx->parts.len, rctx->iv);
	err = crypto_skcipher_encrypt(&rctx->ctr_req);
	/* The kernel's ctr template leaves its last block of key stream on the stack. */
	wipe_stack(stack_mark() - FOREIGN_STACK);
	return err;
}

static int cwc_start(struct aead_request *req, bool encrypt)
{
	struct cwc_request_ctx *rctx = aead_request_ctx(req);

	rctx->encrypt = encrypt;
	cwc_begin(&rctx->stream, cwc_tfm_key(crypto_aead_reqtfm(req)), req->iv, req->iv + 3);
	return cwc_parse(&rctx->parts, req, encrypt, CWC_BARE);
}

static int cwc_encrypt(struct aead_request *req)
{
	return cwc_start(req, true) ?: cwc_ctr(req) ?:
	       cwc_authenticate(req, aead_request_flags(req));
}

/* The tag is checked first, so a forgery leaves the destination alone. */
static int cwc_decrypt(struct aead_request *req)
{
	return cwc_start(req, false) ?: cwc_authenticate(req, aead_request_flags(req)) ?:
	       cwc_ctr(req);
}

static int cwc_init_tfm(struct crypto_aead *tfm)
{
	struct cwc_instance_ctx *ictx = aead_instance_ctx(aead_alg_instance(tfm));
	struct cwc_tfm_ctx *ctx = crypto_aead_ctx(tfm);

	ctx->ctr = crypto_spawn_skcipher(&ictx->ctr);
	if (IS_ERR(ctx->ctr))
		return PTR_ERR(ctx->ctr);
	ctx->cipher = crypto_spawn_cipher(&ictx->cipher);
	if (IS_ERR(ctx->cipher)) {
		crypto_free_skcipher(ctx->ctr);
		return PTR_ERR(ctx->cipher);
	}
	crypto_aead_set_reqsize(tfm, sizeof(struct cwc_request_ctx) +
				     crypto_skcipher_reqsize(ctx->ctr));
	return 0;
}

static void cwc_exit_tfm(struct crypto_aead *tfm)
{
	struct cwc_tfm_ctx *ctx = crypto_aead_ctx(tfm);

	crypto_free_cipher(ctx->cipher);
	crypto_free_skcipher(ctx->ctr);
}

static void cwc_free_instance(struct aead_instance *inst)
{
	struct cwc_instance_ctx *ictx = aead_instance_ctx(inst);

	crypto_drop_cipher(&ictx->cipher);
	crypto_drop_skcipher(&ictx->ctr);
	kfree(inst);
}

static int cwc_describe_instance(struct aead_alg *alg, const struct crypto_alg *ctr,
				 const struct crypto_alg *cipher)
{
	char ctr_name[CRYPTO_MAX_ALG_NAME];

	if (snprintf(ctr_name, sizeof(ctr_name), "ctr(%s)", cipher->cra_name) >= sizeof(ctr_name) ||
	    snprintf(alg->base.cra_name, CRYPTO_MAX_ALG_NAME, "cwc(%s)",
		     cipher->cra_name) >= CRYPTO_MAX_ALG_NAME ||
	    snprintf(alg->base.cra_driver_name, CRYPTO_MAX_ALG_NAME, "cwc_base(%s,%s)",
		     ctr->cra_driver_name, cipher->cra_driver_name) >= CRYPTO_MAX_ALG_NAME)
		return -ENAMETOOLONG;
	if (cipher->cra_blocksize != CWC_BLOCK_SIZE || strcmp(ctr->cra_name, ctr_name))
		return -EINVAL;

	alg->base.cra_priority = min(ctr->cra_priority, CWC_TEMPLATE_MAX_PRIORITY);
	alg->base.cra_blocksize = 1;
	alg->base.cra_alignmask = ctr->cra_alignmask;
	alg->base.cra_ctxsize = sizeof(struct cwc_tfm_ctx);
	alg->ivsize = CWC_NONCE_SIZE;
	alg->chunksize = CWC_BLOCK_SIZE;
	alg->maxauthsize = CWC_TAG_SIZE;
	alg->init = cwc_init_tfm;
	alg->exit = cwc_exit_tfm;
	alg->setkey = cwc_setkey;
	alg->setauthsize = cwc_setauthsize;
	alg->encrypt = cwc_encrypt;
	alg->decrypt = cwc_decrypt;
	return 0;
}

static int cwc_create_common(struct crypto_template *tmpl, struct rtattr **tb,
			     const char *ctr_name, const char *cipher_name)
{
	struct cwc_instance_ctx *ictx;
	struct aead_instance *inst;
	u32 mask;
	int err;

	err = crypto_check_attr_type(tb, CRYPTO_ALG_TYPE_AEAD, &mask);
	if (err)
		return err;
	inst = kzalloc(sizeof(*inst) + sizeof(*ictx), GFP_KERNEL);
	if (!inst)
		return -ENOMEM;
	ictx = aead_instance_ctx(inst);
	inst->free = cwc_free_instance;

	err = crypto_grab_skcipher(&ictx->ctr, aead_crypto_instance(inst), ctr_name, 0, mask) ?:
	      crypto_grab_cipher(&ictx->cipher, aead_crypto_instance(inst), cipher_name, 0, mask) ?:
	      cwc_describe_instance(&inst->alg, &crypto_spawn_skcipher_alg_common(&ictx->ctr)->base,
				    crypto_spawn_cipher_alg(&ictx->cipher)) ?:
	      aead_register_instance(tmpl, inst);
	if (err)
		cwc_free_instance(inst);
	return err;
}

static int cwc_create(struct crypto_template *tmpl, struct rtattr **tb)
{
	const char *cipher_name = crypto_attr_alg_name(tb[1]);
	char ctr_name[CRYPTO_MAX_ALG_NAME];

	if (IS_ERR(cipher_name))
		return PTR_ERR(cipher_name);
	if (snprintf(ctr_name, sizeof(ctr_name), "ctr(%s)", cipher_name) >= sizeof(ctr_name))
		return -ENAMETOOLONG;
	return cwc_create_common(tmpl, tb, ctr_name, cipher_name);
}

static int cwc_base_create(struct crypto_template *tmpl, struct rtattr **tb)
{
	const char *ctr_name = crypto_attr_alg_name(tb[1]);
	const char *cipher_name = crypto_attr_alg_name(tb[2]);

	return PTR_ERR_OR_ZERO(ctr_name) ?: PTR_ERR_OR_ZERO(cipher_name) ?:
	       cwc_create_common(tmpl, tb, ctr_name, cipher_name);
}

static struct crypto_template cwc_templates[] = {
	{ .name = "cwc", .create = cwc_create, .module = THIS_MODULE },
	{ .name = "cwc_base", .create = cwc_base_create, .module = THIS_MODULE },
	{ .name = "cwcesp", .create = cwcesp_create, .module = THIS_MODULE },
	{ .name = "cwciv", .create = cwciv_create, .module = THIS_MODULE },
};

/* CRYPTO_NOLOAD keeps the kernel from asking for a module, which would be this one. */
static bool __init cwc_instantiate(const char *name)
{
	return crypto_has_alg(name, CRYPTO_ALG_TYPE_AEAD, CRYPTO_ALG_TYPE_MASK | CRYPTO_NOLOAD);
}

/*
 * The drivers are registered first, so that a caller who asks meanwhile is not left with a
 * template.  Their self-test of the portable code also covers the templates, which use it.
 */
static int __init cwc_module_init(void)
{
	int err = cwc_add_drivers();

	if (err)
		return err;
	/* A template is refused only if it is registered already. */
	WARN_ON(crypto_register_templates(cwc_templates, ARRAY_SIZE(cwc_templates)));
	/* Have /proc/crypto list both names, even where this CPU has no driver. */
	if (cwc_instantiate("cwc(aes)"))
		cwc_instantiate("cwcesp(cwc(aes))");
	return 0;
}

static void __exit cwc_module_exit(void)
{
	crypto_unregister_templates(cwc_templates, ARRAY_SIZE(cwc_templates));
	cwc_remove_drivers();
}

/* When this is built in, it starts late, so that those instances get the best AES drivers. */
late_initcall(cwc_module_init);
module_exit(cwc_module_exit);

MODULE_DESCRIPTION("CWC authenticated encryption mode");
MODULE_LICENSE("GPL");
MODULE_VERSION(CWC_VERSION);
MODULE_ALIAS_CRYPTO("cwc");
MODULE_ALIAS_CRYPTO("cwc_base");
MODULE_ALIAS_CRYPTO("cwcesp");
MODULE_ALIAS_CRYPTO("cwciv");
/*
 * These tell an initramfs what the template needs.  They are not softdeps, with which modprobe
 * would ignore an "install" line that blocks this module.
 */
MODULE_INFO(weakdep, "crypto-ctr");
MODULE_INFO(weakdep, "crypto-aes");
MODULE_IMPORT_NS("CRYPTO_INTERNAL");
