// SPDX-License-Identifier: GPL-2.0-or-later
/* The synchronous driver of cwc(aes) and cwcesp(cwc(aes)), for any implementation. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include "cwc-request.h"
#include "driver.h"

/*
 * @key points into @space, unless the key is so large that it is allocated separately.  @space
 * then holds the compact copy for packets, if the implementation makes one.
 */
struct cwc_aes_tfm_ctx {
	struct cwc_key *key;
	u8 salt[CWC_ESP_SALT_SIZE];
	u8 space[] __aligned(8);
};

static const struct cwc_impl *tfm_impl(struct crypto_aead *tfm)
{
	return impl_of(driver_of(crypto_aead_alg(tfm), aead), cwc_impl);
}

/*
 * Whether the key is allocated separately.  Inside the tfm, a large key would make each tfm take a
 * page, and thousands of those would be slow to reach.
 */
static bool key_is_apart(const struct cwc_impl *impl)
{
	return impl->copy_packet_key || cwc_key_size(impl) > 2048 - 128;
}

static void *tfm_packet_key(struct cwc_aes_tfm_ctx *ctx)
{
	return PTR_ALIGN(&ctx->space[0], CWC_PACKET_KEY_ALIGN);
}

static int cwc_aes_init_tfm(struct crypto_aead *tfm)
{
	struct cwc_aes_tfm_ctx *ctx = crypto_aead_ctx(tfm);

	/* kmalloc() aligns a power of two to its size. */
	if (key_is_apart(tfm_impl(tfm)))
		ctx->key = kzalloc(roundup_pow_of_two(sizeof(*ctx->key)), GFP_KERNEL);
	else
		ctx->key = (void *)PTR_ALIGN(&ctx->space[0], __alignof__(*ctx->key));
	return ctx->key ? 0 : -ENOMEM;
}

static void cwc_aes_exit_tfm(struct crypto_aead *tfm)
{
	struct cwc_aes_tfm_ctx *ctx = crypto_aead_ctx(tfm);

	if (key_is_apart(tfm_impl(tfm)))
		kfree_sensitive(ctx->key);
}

static int cwc_aes_setkey(struct crypto_aead *tfm, const u8 *key, unsigned int keylen)
{
	struct cwc_aes_tfm_ctx *ctx = crypto_aead_ctx(tfm);
	const struct cwc_impl *impl = tfm_impl(tfm);
	int err = cwc_prepare_aes(ctx->key, impl, key, keylen);

	if (!err && impl->copy_packet_key)
		impl->copy_packet_key(ctx->key, tfm_packet_key(ctx));
	return err;
}

static int cwcesp_aes_setkey(struct crypto_aead *tfm, const u8 *key, unsigned int keylen)
{
	struct cwc_aes_tfm_ctx *ctx = crypto_aead_ctx(tfm);

	return cwc_take_salt(ctx->salt, key, &keylen) ?: cwc_aes_setkey(tfm, key, keylen);
}

static __always_inline int cwc_aes_crypt(struct crypto_aead *tfm, struct aead_request *req,
					 const u8 *iv, bool seal, enum cwc_layout layout)
{
	struct cwc_aes_tfm_ctx *ctx = crypto_aead_ctx(tfm);

	return cwc_serve(tfm_impl(tfm), ctx->key, tfm_packet_key(ctx), req, seal, layout,
			 ctx->salt, iv);
}

static int cwc_aes_encrypt(struct aead_request *req)
{
	return cwc_aes_crypt(crypto_aead_reqtfm(req), req, req->iv, true, CWC_BARE);
}

static int cwc_aes_decrypt(struct aead_request *req)
{
	return cwc_aes_crypt(crypto_aead_reqtfm(req), req, req->iv, false, CWC_BARE);
}

static int cwcesp_aes_encrypt(struct aead_request *req)
{
	return cwc_aes_crypt(crypto_aead_reqtfm(req), req, req->iv, true, CWC_ESP);
}

static int cwcesp_aes_decrypt(struct aead_request *req)
{
	return cwc_aes_crypt(crypto_aead_reqtfm(req), req, req->iv, false, CWC_ESP);
}

int cwcesp_aes_seal(struct crypto_aead *tfm, struct aead_request *req, const u8 *iv)
{
	return cwc_aes_crypt(tfm, req, iv, true, CWC_GENIV);
}

int cwcesp_aes_open(struct crypto_aead *tfm, struct aead_request *req, const u8 *iv)
{
	return cwc_aes_crypt(tfm, req, iv, false, CWC_GENIV);
}

bool cwcesp_is_aes_driver(const struct aead_alg *alg)
{
	return alg->encrypt == cwcesp_aes_encrypt;
}

static int __init cwc_aes_add(struct driver *driver)
{
	const struct cwc_impl *impl = impl_of(driver, cwc_impl);

	/*
	 * The portable implementation gets no driver.  The template does better, since it has the
	 * same hash and the kernel's best counter mode.
	 */
	if (impl == cwc_impls)
		return 0;
	driver->aead.base.cra_ctxsize = sizeof(struct cwc_aes_tfm_ctx) +
		(key_is_apart(impl) ? impl->packet_key_size + CWC_PACKET_KEY_ALIGN :
				      cwc_key_size(impl) + __alignof__(struct cwc_key));
	return register_driver(driver, aead, base);
}

#define CWC_AES_TEMPLATE(mode, name, _prefix, iv_size) {	\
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

static const struct driver templates[] __initconst = {
	CWC_AES_TEMPLATE(cwc, "cwc(aes)", "cwc-aes-", CWC_NONCE_SIZE),
	CWC_AES_TEMPLATE(cwcesp, "cwcesp(cwc(aes))", "cwcesp-cwc-aes-", CWC_ESP_IV_SIZE),
};

static struct algorithm cwc_algorithm __refdata = ALGORITHM(cwc);

int __init cwc_add_drivers(void)
{
	return add_drivers(&cwc_algorithm);
}

void __exit cwc_remove_drivers(void)
{
	remove_drivers(&cwc_algorithm);
}

/* Without these, the first request would load the module but instantiate the template. */
MODULE_ALIAS_CRYPTO("cwc(aes)");
MODULE_ALIAS_CRYPTO("cwcesp(cwc(aes))");
MODULE_ALIAS_CRYPTO("cwc-aes-*");
MODULE_ALIAS_CRYPTO("cwcesp-cwc-aes-*");
