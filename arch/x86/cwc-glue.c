// SPDX-License-Identifier: GPL-2.0-or-later
/* The synchronous cwc(aes) and cwcesp(cwc(aes)) drivers for x86-64. */
#include <linux/module.h>
#include <linux/slab.h>

#include "../../crypto/cwc.h"
#include "cwc-core.h"
#include "features.h"

/*
 * Preemption is off for a few microseconds at most: for FPU_BYTES of a walk, or
 * for a whole request in one piece, up to a jumbo frame or a TLS record.
 */
#define FPU_BYTES	4096U
#define MAX_LINEAR	(16384U + 256)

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

/* A request on any scatterlist.  Without @simd, the kernel's AES and the C hash do the work. */
struct cwc_walk_ctx {
	const struct cwc_x86_key *key;
	bool encrypt, simd;
	unsigned int fpu_bytes;		/* since kernel_fpu_begin() */
	struct cwc_counter counter;	/* the last one used */
	struct p127 hash;
};

static void cwc_walk_yield(struct cwc_walk_ctx *ctx, unsigned int next_bytes)
{
	ctx->fpu_bytes += next_bytes;
	if (ctx->fpu_bytes > FPU_BYTES) {
		kernel_fpu_end();
		kernel_fpu_begin();
		ctx->fpu_bytes = next_bytes;
	}
}

static struct p127 cwc_walk_hash(void *data, const u8 *src, size_t len, struct p127 h)
{
	struct cwc_walk_ctx *ctx = data;

	if (!ctx->simd)
		return cwc_hash_generic(ctx->key->powers, src, len, h);
	cwc_walk_yield(ctx, len);
	return cwc_x86_hash(ctx->key, src, len, h);
}

static void cwc_encrypt_block(const struct cwc_x86_key *key, u8 *out, u64 lo, u64 hi)
{
	cwc_put_block(out, lo, hi);
	aes_encrypt(&key->aes, out, out);
}

/* Counter mode without the FPU, from block @counter. */
static void cwc_ctr_generic(const struct cwc_x86_key *key, struct cwc_counter counter,
			    const u8 *src, u8 *dst, unsigned int len)
{
	u8 stream[CWC_BLOCK_SIZE];
	unsigned int i;

	for (i = 0; i < len; i += sizeof(stream)) {
		cwc_encrypt_block(key, stream, counter.lo++, counter.hi);
		crypto_xor_cpy(dst + i, src + i, stream, min_t(u32, len - i, sizeof(stream)));
	}
	memzero_explicit(stream, sizeof(stream));
}

/* Takes the next @len bytes of the text: whole strides, unless they are the last. */
static void cwc_walk_step(struct cwc_walk_ctx *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	const struct cwc_x86_key *key = ctx->key;
	struct cwc_counter counter = ctx->counter;

	ctx->counter.lo += len / CWC_BLOCK_SIZE;
	if (ctx->simd) {
		cwc_walk_yield(ctx, len);
		ctx->hash = cwc_x86_text(key, ctx->encrypt, counter, src, dst, len, ctx->hash);
		return;
	}
	counter.lo++;
	if (!ctx->encrypt)
		ctx->hash = cwc_hash_generic(key->powers, src, len, ctx->hash);
	cwc_ctr_generic(key, counter, src, dst, len);
	if (ctx->encrypt)
		ctx->hash = cwc_hash_generic(key->powers, dst, len, ctx->hash);
}

/* Unlike skcipher_walk, this never allocates.  What straddles segments is copied. */
static void cwc_walk_text(struct cwc_walk_ctx *ctx, const struct cwc_message *msg)
{
	struct scatter_walk in, out;
	u8 bounce[2 * CWC_STITCH_SIZE];
	unsigned int n;
	u32 len;

	scatterwalk_start_at_pos(&in, msg->src, msg->offset);
	scatterwalk_start_at_pos(&out, msg->dst, msg->offset);
	for (len = msg->len; len; len -= n) {
		n = scatterwalk_next(&in, min(len, FPU_BYTES));
		n = scatterwalk_next(&out, n);
		if (n < len)
			n = rounddown(n, CWC_STITCH_SIZE);
		if (n)
			cwc_walk_step(ctx, in.addr, out.addr, n);
		scatterwalk_done_dst(&out, n);
		scatterwalk_done_src(&in, n);
		if (n)
			continue;

		n = len <= sizeof(bounce) ? len : CWC_STITCH_SIZE;
		memcpy_from_scatterwalk(bounce, &in, n);
		cwc_walk_step(ctx, bounce, bounce, n);
		memcpy_to_scatterwalk(&out, bounce, n);
	}
	if (!ctx->encrypt)
		memzero_explicit(bounce, sizeof(bounce));
}

static void cwc_erase_text(const struct cwc_message *msg)
{
	struct scatter_walk out;
	unsigned int n;
	u32 len;

	scatterwalk_start_at_pos(&out, msg->dst, msg->offset);
	for (len = msg->len; len; len -= n) {
		n = scatterwalk_next(&out, len);
		memset(out.addr, 0, n);
		scatterwalk_done_dst(&out, n);
	}
}

static noinline int cwc_walk_crypt(struct aead_request *req, const struct cwc_x86_key *key,
				   bool encrypt, const u8 *esp_salt)
{
	struct cwc_walk_ctx ctx = { .key = key, .encrypt = encrypt, .simd = crypto_simd_usable() };
	struct cwc_message msg;
	u8 tag[CWC_BLOCK_SIZE];
	int err;

	err = cwc_parse(&msg, req, encrypt, esp_salt);
	if (err)
		return err;
	ctx.counter = msg.counter;
	if (ctx.simd)
		kernel_fpu_begin();

	if (ctx.simd && esp_salt && msg.src->length >= msg.assoclen)
		ctx.hash = cwc_x86_hash_assoc(key, sg_virt(msg.src), msg.assoclen);
	else
		ctx.hash = cwc_hash_sg(cwc_walk_hash, &ctx, msg.src, 0, msg.assoclen, ctx.hash);
	if (msg.len)
		cwc_walk_text(&ctx, &msg);
	ctx.hash = cwc_hash_final(ctx.hash, msg.assoclen, msg.len);

	if (ctx.simd) {
		cwc_x86_tag(key, &msg.counter, ctx.hash, tag);
		kernel_fpu_end();
	} else {
		cwc_encrypt_block(key, tag, ctx.hash.lo, ctx.hash.hi);
		cwc_ctr_generic(key, msg.counter, tag, tag, sizeof(tag));
	}
	memzero_explicit(&ctx.hash, sizeof(ctx.hash));
	err = cwc_finish_tag(&msg, encrypt, tag);
	if (err && msg.len)
		cwc_erase_text(&msg);
	return err;
}

/* A packet that lies in one piece takes one FPU section, and no walk. */
static __always_inline int cwc_aes_crypt(struct aead_request *req, bool encrypt, bool esp)
{
	struct cwc_tfm_ctx *ctx = crypto_aead_ctx(crypto_aead_reqtfm(req));
	const struct cwc_key_copy *copy = cwc_key_copy(ctx);
	const u8 *esp_salt = esp ? ctx->salt : NULL;
	struct cwc_message msg;
	bool authentic;
	const u8 *assoc;
	u32 end;
	u8 *dst;
	int err;

	err = cwc_parse(&msg, req, encrypt, esp_salt);
	if (err)
		return err;
	end = msg.offset + msg.len;
	if (unlikely(!msg.len || end > MAX_LINEAR ||
		     msg.src->length < end + (encrypt ? 0 : msg.taglen) ||
		     msg.dst->length < end + (encrypt ? msg.taglen : 0) || !crypto_simd_usable()))
		return cwc_walk_crypt(req, ctx->key, encrypt, esp_salt);

	assoc = sg_virt(msg.src);
	dst = sg_virt(msg.dst) + msg.offset;
	kernel_fpu_begin();
	if (ctx->isa == CWC_VAES_AVX512 && cwc_is_esp_assoc(msg.assoclen) && msg.len <= COPY_MAX)
		authentic = cwc_x86_packet((const void *)copy->multipliers, copy->round_keys,
					   ctx->rounds, encrypt, msg.counter, assoc, msg.assoclen,
					   assoc + msg.offset, dst, msg.len, msg.taglen);
	else
		authentic = cwc_x86_crypt(ctx->key, encrypt, msg.counter, assoc, msg.assoclen,
					  assoc + msg.offset, dst, msg.len, msg.taglen);
	kernel_fpu_end();
	return authentic ? 0 : -EBADMSG;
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
}

/* Without these, the first request would load the module but instantiate the template. */
MODULE_ALIAS_CRYPTO("cwc(aes)");
MODULE_ALIAS_CRYPTO("cwcesp(cwc(aes))");
MODULE_ALIAS_CRYPTO("cwc-aes-*");
MODULE_ALIAS_CRYPTO("cwcesp-cwc-aes-*");
