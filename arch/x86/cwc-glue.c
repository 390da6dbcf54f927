// SPDX-License-Identifier: GPL-2.0-or-later
/* The synchronous cwc(aes) and cwcesp(cwc(aes)) drivers for x86-64. */
#include <linux/module.h>
#include <linux/percpu.h>
#include <linux/slab.h>

#include "../../crypto/cwc.h"
#include "cwc-core.h"
#include "cwc-walk.h"
#include "features.h"

struct cwc_x86_alg {
	struct aead_alg aead;
	enum cwc_isa isa;
	bool registered;
};

/*
 * With thousands of SAs, a packet waits for its key to come from memory, and the
 * fewer pages the keys fill, the shorter the wait.  So the AVX-512 driver's tfm,
 * under 1 KiB, holds only a copy of what Ethernet's packets need.  Its whole key is
 * allocated apart.  The other drivers' tfms hold their whole key.
 */
struct cwc_tfm_ctx {
	struct cwc_x86_key *key;
	u8 salt[CWC_ESP_SALT_SIZE];
	u8 isa, rounds;
	u8 space[];
};

#define COPY_VECTORS	16
#define COPY_MAX	((COPY_VECTORS * CWC_IFMA_LANES - 1) * CWC_PIECE_SIZE)

struct cwc_key_copy {
	u8 multipliers[offsetof(struct cwc_ifma_multipliers, rows[COPY_VECTORS - 1])];
	u32 round_keys[AES_MAX_KEYLENGTH_U32];
};

#define KEY_ALIGN	__alignof__(struct cwc_x86_key)
#define COPY_ALIGN	32
#define CTX_SIZE(isa)								\
	(sizeof(struct cwc_tfm_ctx) +						\
	 ((isa) == CWC_VAES_AVX512 ? sizeof(struct cwc_key_copy) + COPY_ALIGN :	\
				     CWC_X86_KEY_SIZE(isa) + KEY_ALIGN))

static struct cwc_key_copy *cwc_key_copy(struct cwc_tfm_ctx *ctx)
{
	return PTR_ALIGN((void *)ctx->space, COPY_ALIGN);
}

static int cwc_aes_init_tfm(struct crypto_aead *tfm)
{
	struct cwc_tfm_ctx *ctx = crypto_aead_ctx(tfm);

	ctx->isa = container_of(crypto_aead_alg(tfm), struct cwc_x86_alg, aead)->isa;
	/* kmalloc() aligns a power of two to its size. */
	if (ctx->isa == CWC_VAES_AVX512)
		ctx->key = kzalloc(roundup_pow_of_two(sizeof(*ctx->key)), GFP_KERNEL);
	else
		ctx->key = PTR_ALIGN((void *)ctx->space, KEY_ALIGN);
	return ctx->key ? 0 : -ENOMEM;
}

static void cwc_aes_exit_tfm(struct crypto_aead *tfm)
{
	struct cwc_tfm_ctx *ctx = crypto_aead_ctx(tfm);

	if (ctx->isa == CWC_VAES_AVX512)
		kfree_sensitive(ctx->key);
}

static int cwc_aes_setkey(struct crypto_aead *tfm, const u8 *key, unsigned int keylen)
{
	struct cwc_tfm_ctx *ctx = crypto_aead_ctx(tfm);
	struct cwc_key_copy *copy = cwc_key_copy(ctx);
	int err = cwc_x86_setkey(ctx->key, ctx->isa, key, keylen);

	if (err || ctx->isa != CWC_VAES_AVX512)
		return err;
	memcpy(copy->multipliers, &ctx->key->ifma.multipliers, sizeof(copy->multipliers));
	memcpy(copy->round_keys, ctx->key->aes.k.rndkeys, sizeof(copy->round_keys));
	ctx->rounds = ctx->key->aes.nrounds;
	return 0;
}

static int cwcesp_aes_setkey(struct crypto_aead *tfm, const u8 *key, unsigned int keylen)
{
	struct cwc_tfm_ctx *ctx = crypto_aead_ctx(tfm);

	if (keylen < CWC_ESP_SALT_SIZE)
		return -EINVAL;
	keylen -= CWC_ESP_SALT_SIZE;
	memcpy(ctx->salt, key + keylen, CWC_ESP_SALT_SIZE);
	return cwc_aes_setkey(tfm, key, keylen);
}

/* Runs a request whose associated data, at @assoc, and text are contiguous. */
static __always_inline int cwc_linear_crypt(struct cwc_tfm_ctx *ctx, bool encrypt,
					    const struct cwc_message *msg, const u8 *assoc, u8 *dst)
{
	const struct cwc_key_copy *copy = cwc_key_copy(ctx);
	const u8 *src = assoc + msg->offset;
	bool authentic;

	kernel_fpu_begin();
	if (ctx->isa == CWC_VAES_AVX512 && cwc_is_esp_assoc(msg->assoclen) && msg->len <= COPY_MAX)
		authentic = cwc_x86_packet((const void *)copy->multipliers, copy->round_keys,
					   ctx->rounds, encrypt, msg->counter, assoc, msg->assoclen,
					   src, dst, msg->len, msg->taglen);
	else
		authentic = cwc_x86_crypt(ctx->key, encrypt, msg->counter, assoc, msg->assoclen,
					  src, dst, msg->len, msg->taglen);
	kernel_fpu_end();
	return authentic ? 0 : -EBADMSG;
}

/*
 * A walk pays for the end of a hash at each segment, and CWC's pieces and blocks
 * seldom end where a segment does.  For a packet, two copies cost less.
 */
#define GATHER_MAX	2048U

struct cwc_gather_buffer {
	u8 data[GATHER_MAX + L1_CACHE_BYTES];
	bool busy;	/* in the context that this one has interrupted */
} ____cacheline_aligned;

static struct cwc_gather_buffer __percpu *cwc_gather_buffers;

/* Returns -EAGAIN, having done nothing, if this CPU's buffer is taken. */
static noinline int cwc_gather_crypt(struct aead_request *req, bool encrypt, const u8 *esp_salt)
{
	struct cwc_tfm_ctx *ctx = crypto_aead_ctx(crypto_aead_reqtfm(req));
	struct cwc_gather_buffer *buffer;
	struct cwc_message msg;
	u8 *assoc, *text;
	int err;

	err = cwc_parse(&msg, req, encrypt, esp_salt);
	if (err)
		return err;
	buffer = get_cpu_ptr(cwc_gather_buffers);
	if (READ_ONCE(buffer->busy)) {
		put_cpu_ptr(cwc_gather_buffers);
		return -EAGAIN;
	}
	WRITE_ONCE(buffer->busy, true);
	barrier();

	text = buffer->data + round_up(msg.offset, L1_CACHE_BYTES);
	assoc = text - msg.offset;
	memcpy_from_sglist(assoc, msg.src, 0, msg.offset + req->cryptlen);
	err = cwc_linear_crypt(ctx, encrypt, &msg, assoc, text);
	if (!err)
		memcpy_to_sglist(msg.dst, msg.offset, text, msg.len + (encrypt ? msg.taglen : 0));
	if (!encrypt)
		memzero_explicit(text, msg.len);

	barrier();
	WRITE_ONCE(buffer->busy, false);
	put_cpu_ptr(cwc_gather_buffers);
	return err;
}

static __always_inline int cwc_aes_crypt(struct aead_request *req, bool encrypt, bool esp)
{
	struct cwc_tfm_ctx *ctx = crypto_aead_ctx(crypto_aead_reqtfm(req));
	const u8 *esp_salt = esp ? ctx->salt : NULL;
	struct cwc_message msg;
	u32 end;
	int err;

	err = cwc_parse(&msg, req, encrypt, esp_salt);
	if (err)
		return err;
	end = msg.offset + msg.len;
	if (likely(msg.len && end <= CWC_FPU_BYTES && crypto_simd_usable())) {
		if (likely(msg.src->length >= end + (encrypt ? 0 : msg.taglen) &&
			   msg.dst->length >= end + (encrypt ? msg.taglen : 0)))
			return cwc_linear_crypt(ctx, encrypt, &msg, sg_virt(msg.src),
						sg_virt(msg.dst) + msg.offset);
		if (end + msg.taglen <= GATHER_MAX) {
			err = cwc_gather_crypt(req, encrypt, esp_salt);
			if (err != -EAGAIN)
				return err;
		}
	}
	return cwc_walk_crypt(req, ctx->key, encrypt, esp_salt);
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

#define CWC_ALG(mode, name, driver, iv_size, _isa) {					\
	.isa = (_isa),									\
	.aead = {									\
		.init = cwc_aes_init_tfm,						\
		.exit = cwc_aes_exit_tfm,						\
		.setkey = mode##_aes_setkey,						\
		.setauthsize = mode##_setauthsize,					\
		.encrypt = mode##_aes_encrypt,						\
		.decrypt = mode##_aes_decrypt,						\
		.ivsize = (iv_size),							\
		.chunksize = CWC_BLOCK_SIZE,						\
		.maxauthsize = CWC_BLOCK_SIZE,						\
		.base = {								\
			.cra_name = name,						\
			.cra_driver_name = driver,					\
			.cra_priority = CWC_TEMPLATE_MAX_PRIORITY + 1 + 100 * (_isa),	\
			.cra_blocksize = 1,						\
			.cra_ctxsize = CTX_SIZE(_isa),					\
			.cra_module = THIS_MODULE,					\
		},									\
	},										\
}

#define CWC(suffix, isa) CWC_ALG(cwc, "cwc(aes)", "cwc-aes-" suffix, CWC_NONCE_SIZE, isa)
#define CWCESP(suffix, isa) \
	CWC_ALG(cwcesp, "cwcesp(cwc(aes))", "cwcesp-cwc-aes-" suffix, CWC_ESP_IV_SIZE, isa)

/* Best first, for whoever asks while the rest are being registered. */
static struct cwc_x86_alg cwc_x86_algs[] = {
	CWC("vaes-avx512", CWC_VAES_AVX512),
	CWCESP("vaes-avx512", CWC_VAES_AVX512),
	CWC("vaes-avx2", CWC_VAES_AVX2),
	CWCESP("vaes-avx2", CWC_VAES_AVX2),
	CWC("aesni-avx2", CWC_AESNI_AVX2),
	CWCESP("aesni-avx2", CWC_AESNI_AVX2),
	CWC("aesni-avx", CWC_AESNI_AVX),
	CWCESP("aesni-avx", CWC_AESNI_AVX),
	CWC("aesni", CWC_AESNI),
	CWCESP("aesni", CWC_AESNI),
};

static bool __init cwc_isa_usable(enum cwc_isa isa)
{
	if (!boot_cpu_has(X86_FEATURE_AES) || !boot_cpu_has(X86_FEATURE_SSSE3))
		return false;
	if (isa >= CWC_AESNI_AVX && !x86_has_avx())
		return false;
	if (isa >= CWC_AESNI_AVX2 && !x86_has_avx2())
		return false;
	if (isa >= CWC_VAES_AVX2 && !boot_cpu_has(X86_FEATURE_VAES))
		return false;
	return isa < CWC_VAES_AVX512 ||
	       (x86_has_avx512() && boot_cpu_has(X86_FEATURE_AVX512IFMA) &&
		boot_cpu_has(X86_FEATURE_AVX512VBMI));
}

int __init cwc_arch_register(void)
{
	struct cwc_x86_alg *alg;
	int err;

	cwc_gather_buffers = alloc_percpu(struct cwc_gather_buffer);
	if (!cwc_gather_buffers)
		return -ENOMEM;

	for (alg = cwc_x86_algs; alg < cwc_x86_algs + ARRAY_SIZE(cwc_x86_algs); alg++) {
		if (!cwc_isa_usable(alg->isa))
			continue;
		if (alg->isa == CWC_VAES_AVX512)
			alg->aead.base.cra_priority = x86_zmm_priority(alg->aead.base.cra_priority);

		err = cwc_selftest_driver(&alg->aead);
		if (err == -ELIBBAD)
			continue;
		err = err ?: crypto_register_aead(&alg->aead);
		if (err) {
			cwc_arch_unregister();
			return err;
		}
		alg->registered = true;
	}
	return 0;
}

void cwc_arch_unregister(void)
{
	struct cwc_x86_alg *alg;

	for (alg = cwc_x86_algs; alg < cwc_x86_algs + ARRAY_SIZE(cwc_x86_algs); alg++) {
		if (alg->registered)
			crypto_unregister_aead(&alg->aead);
	}
	free_percpu(cwc_gather_buffers);
}

/* Without these, the first request would load the module but instantiate the template. */
MODULE_ALIAS_CRYPTO("cwc(aes)");
MODULE_ALIAS_CRYPTO("cwcesp(cwc(aes))");
MODULE_ALIAS_CRYPTO("cwc-aes-*");
MODULE_ALIAS_CRYPTO("cwcesp-cwc-aes-*");
