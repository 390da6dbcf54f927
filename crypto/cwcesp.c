// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * CWC in IPsec ESP, laid out as RFC 4309 lays out CCM
 *
 * The last three bytes of the key are a salt, which begins each nonce, and the
 * packet's IV is the rest.  The IV is not part of the associated data.
 */
#include <linux/slab.h>

#include "cwc.h"

struct cwcesp_tfm_ctx {
	struct crypto_aead *cwc;
	u8 salt[CWC_ESP_SALT_SIZE];
};

struct cwcesp_request_ctx {
	u8 nonce[CWC_NONCE_SIZE];
	u8 assoc[CWC_PIECE_SIZE];
	struct cwcesp_list {
		struct scatterlist head[2], text[2];
	} src, dst;
	struct aead_request cwc_req;	/* must be last */
};

static int cwcesp_setkey(struct crypto_aead *tfm, const u8 *key, unsigned int keylen)
{
	struct cwcesp_tfm_ctx *ctx = crypto_aead_ctx(tfm);

	if (keylen < CWC_ESP_SALT_SIZE)
		return -EINVAL;
	keylen -= CWC_ESP_SALT_SIZE;
	memcpy(ctx->salt, key + keylen, CWC_ESP_SALT_SIZE);

	crypto_aead_clear_flags(ctx->cwc, CRYPTO_TFM_REQ_MASK);
	crypto_aead_set_flags(ctx->cwc, crypto_aead_get_flags(tfm) & CRYPTO_TFM_REQ_MASK);
	return crypto_aead_setkey(ctx->cwc, key, keylen);
}

int cwcesp_setauthsize(struct crypto_aead *tfm, unsigned int authsize)
{
	return authsize == 8 || authsize == 12 || authsize == 16 ? 0 : -EINVAL;
}

static int cwcesp_set_both_authsizes(struct crypto_aead *tfm, unsigned int authsize)
{
	struct cwcesp_tfm_ctx *ctx = crypto_aead_ctx(tfm);

	return cwcesp_setauthsize(tfm, authsize) ?: crypto_aead_setauthsize(ctx->cwc, authsize);
}

/* Returns a list of @assoc and then the text of @sg. */
static struct scatterlist *cwcesp_skip_iv(struct cwcesp_list *list, struct scatterlist *sg,
					  const struct cwc_message *msg, const u8 *assoc)
{
	sg_init_table(list->head, ARRAY_SIZE(list->head));
	sg_set_buf(list->head, assoc, msg->assoclen);
	scatterwalk_crypto_chain(list->head, scatterwalk_ffwd(list->text, sg, msg->offset),
				 ARRAY_SIZE(list->head));
	return list->head;
}

static void cwcesp_done(crypto_completion_arg_t data, int err)
{
	aead_request_complete(crypto_completion_data(data), err);
}

static int cwcesp_crypt(struct aead_request *req, bool encrypt)
{
	struct cwcesp_tfm_ctx *ctx = crypto_aead_ctx(crypto_aead_reqtfm(req));
	struct cwcesp_request_ctx *rctx = aead_request_ctx(req);
	struct aead_request *cwc_req = &rctx->cwc_req;
	struct scatterlist *src, *dst;
	struct cwc_message msg;
	int err;

	err = cwc_parse(&msg, req, encrypt, ctx->salt);
	if (err)
		return err;
	memcpy(rctx->nonce, ctx->salt, CWC_ESP_SALT_SIZE);
	memcpy(rctx->nonce + CWC_ESP_SALT_SIZE, req->iv, CWC_ESP_IV_SIZE);
	memcpy_from_sglist(rctx->assoc, msg.src, 0, msg.assoclen);
	src = cwcesp_skip_iv(&rctx->src, msg.src, &msg, rctx->assoc);
	dst = msg.dst == msg.src ? src : cwcesp_skip_iv(&rctx->dst, msg.dst, &msg, rctx->assoc);

	aead_request_set_tfm(cwc_req, ctx->cwc);
	aead_request_set_callback(cwc_req, aead_request_flags(req), cwcesp_done, req);
	aead_request_set_crypt(cwc_req, src, dst, req->cryptlen, rctx->nonce);
	aead_request_set_ad(cwc_req, msg.assoclen);
	return encrypt ? crypto_aead_encrypt(cwc_req) : crypto_aead_decrypt(cwc_req);
}

static int cwcesp_encrypt(struct aead_request *req)
{
	return cwcesp_crypt(req, true);
}

static int cwcesp_decrypt(struct aead_request *req)
{
	return cwcesp_crypt(req, false);
}

static int cwcesp_init_tfm(struct crypto_aead *tfm)
{
	struct cwcesp_tfm_ctx *ctx = crypto_aead_ctx(tfm);

	ctx->cwc = crypto_spawn_aead(aead_instance_ctx(aead_alg_instance(tfm)));
	if (IS_ERR(ctx->cwc))
		return PTR_ERR(ctx->cwc);
	crypto_aead_set_reqsize(tfm, sizeof(struct cwcesp_request_ctx) +
				     crypto_aead_reqsize(ctx->cwc));
	return 0;
}

static void cwcesp_exit_tfm(struct crypto_aead *tfm)
{
	struct cwcesp_tfm_ctx *ctx = crypto_aead_ctx(tfm);

	crypto_free_aead(ctx->cwc);
}

static void cwcesp_free_instance(struct aead_instance *inst)
{
	crypto_drop_aead(aead_instance_ctx(inst));
	kfree(inst);
}

static int cwcesp_describe_instance(struct aead_instance *inst, struct crypto_alg *cwc)
{
	struct aead_alg *alg = &inst->alg;

	if (!str_has_prefix(cwc->cra_name, "cwc("))
		return -EINVAL;

	alg->base.cra_priority = min(cwc->cra_priority, CWC_TEMPLATE_MAX_PRIORITY);
	alg->base.cra_blocksize = 1;
	alg->base.cra_alignmask = cwc->cra_alignmask;
	alg->base.cra_ctxsize = sizeof(struct cwcesp_tfm_ctx);
	alg->ivsize = CWC_ESP_IV_SIZE;
	alg->chunksize = CWC_BLOCK_SIZE;
	alg->maxauthsize = CWC_BLOCK_SIZE;
	alg->init = cwcesp_init_tfm;
	alg->exit = cwcesp_exit_tfm;
	alg->setkey = cwcesp_setkey;
	alg->setauthsize = cwcesp_set_both_authsizes;
	alg->encrypt = cwcesp_encrypt;
	alg->decrypt = cwcesp_decrypt;
	return crypto_inst_setname(aead_crypto_instance(inst), "cwcesp", cwc);
}

int cwcesp_create(struct crypto_template *tmpl, struct rtattr **tb)
{
	struct crypto_aead_spawn *spawn;
	struct aead_instance *inst;
	u32 mask;
	int err;

	err = crypto_check_attr_type(tb, CRYPTO_ALG_TYPE_AEAD, &mask);
	if (err)
		return err;
	inst = kzalloc(sizeof(*inst) + sizeof(*spawn), GFP_KERNEL);
	if (!inst)
		return -ENOMEM;
	spawn = aead_instance_ctx(inst);
	inst->free = cwcesp_free_instance;

	err = crypto_grab_aead(spawn, aead_crypto_instance(inst), crypto_attr_alg_name(tb[1]),
			       0, mask) ?:
	      cwcesp_describe_instance(inst, &crypto_spawn_aead_alg(spawn)->base) ?:
	      aead_register_instance(tmpl, inst);
	if (err)
		cwcesp_free_instance(inst);
	return err;
}
