// SPDX-License-Identifier: GPL-2.0-or-later
/* The synchronous driver of cwc(aes) and cwcesp(cwc(aes)), for any core. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/percpu.h>

#include "cwc-request.h"
#include "driver.h"

/* @space holds the key.  If the core makes excerpts it holds one, and the key is apart. */
struct cwc_aes_tfm_ctx {
	struct cwc_key *key;
	u8 salt[CWC_ESP_SALT_SIZE];
	u8 space[] __aligned(8);
};

/*
 * A walk pays for the end of a hash at each segment, and CWC's pieces and blocks
 * seldom end where a segment does.  For a packet, two copies cost less.
 */
#define GATHER_MAX 2048U

struct cwc_gather_buffer {
	u8 data[GATHER_MAX + L1_CACHE_BYTES];
	bool busy;	/* in the context that this one has interrupted */
} ____cacheline_aligned;

static struct cwc_gather_buffer __percpu *gather_buffers __ro_after_init;

static const struct cwc_core *tfm_core(struct crypto_aead *tfm)
{
	return core_of(driver_of(crypto_aead_alg(tfm), aead), cwc_core);
}

static void *tfm_excerpt(struct cwc_aes_tfm_ctx *ctx)
{
	return PTR_ALIGN(&ctx->space[0], CWC_EXCERPT_ALIGN);
}

static int cwc_aes_init_tfm(struct crypto_aead *tfm)
{
	struct cwc_aes_tfm_ctx *ctx = crypto_aead_ctx(tfm);

	/* kmalloc() aligns a power of two to its size. */
	if (tfm_core(tfm)->excerpt)
		ctx->key = kzalloc(roundup_pow_of_two(sizeof(*ctx->key)), GFP_KERNEL);
	else
		ctx->key = (void *)PTR_ALIGN(&ctx->space[0], __alignof__(*ctx->key));
	return ctx->key ? 0 : -ENOMEM;
}

static void cwc_aes_exit_tfm(struct crypto_aead *tfm)
{
	struct cwc_aes_tfm_ctx *ctx = crypto_aead_ctx(tfm);

	if (tfm_core(tfm)->excerpt)
		kfree_sensitive(ctx->key);
}

static int cwc_aes_setkey(struct crypto_aead *tfm, const u8 *key, unsigned int keylen)
{
	struct cwc_aes_tfm_ctx *ctx = crypto_aead_ctx(tfm);
	const struct cwc_core *core = tfm_core(tfm);
	int err = cwc_prepare_aes(ctx->key, core, key, keylen);

	if (!err && core->excerpt)
		core->excerpt(ctx->key, tfm_excerpt(ctx));
	return err;
}

static int cwcesp_aes_setkey(struct crypto_aead *tfm, const u8 *key, unsigned int keylen)
{
	struct cwc_aes_tfm_ctx *ctx = crypto_aead_ctx(tfm);

	return cwc_take_salt(ctx->salt, key, &keylen) ?: cwc_aes_setkey(tfm, key, keylen);
}

/* Serves a request whose two lists are, or have been gathered into, @src and @dst. */
static __always_inline int cwc_flat(struct aead_request *req, struct cwc_message *msg, bool seal,
				    u8 *src, u8 *dst)
{
	struct crypto_aead *tfm = crypto_aead_reqtfm(req);
	struct cwc_aes_tfm_ctx *ctx = crypto_aead_ctx(tfm);

	msg->ad = src;
	msg->in = src + req->assoclen;
	msg->out = dst + req->assoclen;
	msg->tag = (seal ? dst : src) + req->assoclen + msg->len;
	return cwc_crypt(seal, tfm_core(tfm), ctx->key, tfm_excerpt(ctx), msg);
}

/* Returns -EAGAIN, having done nothing, if this CPU's buffer is taken. */
static noinline int cwc_gather(struct aead_request *req, struct cwc_message *msg, bool seal)
{
	struct cwc_gather_buffer *buffer = get_cpu_ptr(gather_buffers);
	u8 *text = buffer->data + round_up(req->assoclen, L1_CACHE_BYTES);
	u8 *flat = text - req->assoclen;
	int err = -EAGAIN;

	if (!READ_ONCE(buffer->busy)) {
		WRITE_ONCE(buffer->busy, true);
		barrier();
		memcpy_from_sglist(flat, req->src, 0, req->assoclen + req->cryptlen);
		msg->may_sleep = false;
		err = cwc_flat(req, msg, seal, flat, flat);
		if (!err)
			memcpy_to_sglist(req->dst, req->assoclen, text,
					 msg->len + (seal ? msg->tag_len : 0));
		if (!seal)
			memzero_explicit(text, msg->len);
		barrier();
		WRITE_ONCE(buffer->busy, false);
	}
	put_cpu_ptr(gather_buffers);
	return err;
}

/* Where pages have to be mapped or flushed, every list is walked. */
#define PAGES_ARE_FLAT (!IS_ENABLED(CONFIG_HIGHMEM) && !ARCH_IMPLEMENTS_FLUSH_DCACHE_PAGE)

static __always_inline int cwc_aes_crypt(struct aead_request *req, bool seal, bool esp)
{
	struct cwc_aes_tfm_ctx *ctx = crypto_aead_ctx(crypto_aead_reqtfm(req));
	struct cwc_message msg __uninitialized;
	u32 end;
	int err;

	err = cwc_parse(&msg, req, seal, esp, ctx->salt);
	if (err)
		return err;
	end = req->assoclen + msg.len;

	/* Without text, one of the lists may be absent. */
	if (likely(msg.len)) {
		if (likely(PAGES_ARE_FLAT && req->src->length >= end + (seal ? 0 : msg.tag_len) &&
			   req->dst->length >= end + (seal ? msg.tag_len : 0)))
			return cwc_flat(req, &msg, seal, sg_virt(req->src), sg_virt(req->dst));
		err = end + msg.tag_len <= GATHER_MAX ? cwc_gather(req, &msg, seal) : -EAGAIN;
		if (err != -EAGAIN)
			return err;
	}
	return cwc_walk(ctx->key, req, &msg, seal, seal ? CWC_SEAL : CWC_OPEN);
}

static int cwc_aes_encrypt(struct aead_request *req)
{
	return cwc_aes_crypt(req, true, false);
}

static int cwc_aes_decrypt(struct aead_request *req)
{
	return cwc_aes_crypt(req, false, false);
}

static int cwcesp_aes_encrypt(struct aead_request *req)
{
	return cwc_aes_crypt(req, true, true);
}

static int cwcesp_aes_decrypt(struct aead_request *req)
{
	return cwc_aes_crypt(req, false, true);
}

static int __init cwc_aes_add(struct driver *driver)
{
	const struct cwc_core *core = core_of(driver, cwc_core);

	/* The template has the portable hash too, with the kernel's best counter mode. */
	if (core == cwc_cores)
		return 0;
	driver->aead.base.cra_ctxsize = sizeof(struct cwc_aes_tfm_ctx) +
		(core->excerpt ? core->excerpt_size + CWC_EXCERPT_ALIGN :
				 cwc_key_size(core) + __alignof__(struct cwc_key));
	return register_driver(driver, aead, base);
}

#define CWC_AES_MODEL(mode, name, _prefix, iv_size) {	\
	.prefix = _prefix,				\
	.add = cwc_aes_add,				\
	.aead = {					\
		.init = cwc_aes_init_tfm,		\
		.exit = cwc_aes_exit_tfm,		\
		.setkey = mode##_aes_setkey,		\
		.setauthsize = mode##_setauthsize,	\
		.encrypt = mode##_aes_encrypt,		\
		.decrypt = mode##_aes_decrypt,		\
		.ivsize = iv_size,			\
		.chunksize = CWC_BLOCK_SIZE,		\
		.maxauthsize = CWC_TAG_SIZE,		\
		.base.cra_name = name,			\
		.base.cra_blocksize = 1,		\
	},						\
}

static const struct driver models[] __initconst = {
	CWC_AES_MODEL(cwc, "cwc(aes)", "cwc-aes-", CWC_NONCE_SIZE),
	CWC_AES_MODEL(cwcesp, "cwcesp(cwc(aes))", "cwcesp-cwc-aes-", CWC_ESP_IV_SIZE),
};

static struct algorithm cwc_algorithm __refdata = ALGORITHM(cwc, &cwc_preferred);

int __init cwc_add_drivers(void)
{
	int err;

	gather_buffers = alloc_percpu(struct cwc_gather_buffer);
	err = gather_buffers ? add_drivers(&cwc_algorithm) : -ENOMEM;
	if (err)
		free_percpu(gather_buffers);
	return err;
}

void __exit cwc_remove_drivers(void)
{
	remove_drivers(&cwc_algorithm);
	free_percpu(gather_buffers);
}

/* Without these, the first request would load the module but instantiate the template. */
MODULE_ALIAS_CRYPTO("cwc(aes)");
MODULE_ALIAS_CRYPTO("cwcesp(cwc(aes))");
MODULE_ALIAS_CRYPTO("cwc-aes-*");
MODULE_ALIAS_CRYPTO("cwcesp-cwc-aes-*");
