// SPDX-License-Identifier: GPL-2.0-or-later
/* The synchronous cwc(aes) and cwcesp(cwc(aes)) drivers for x86-64. */
#include <linux/module.h>

#include "../../crypto/cwc.h"
#include "cwc-core.h"
#include "features.h"

/*
 * Preemption is off for a few microseconds at most: for FPU_BYTES of a walk, or
 * for a whole request in one piece, up to a jumbo frame or a TLS record.
 */
#define FPU_BYTES	4096U
#define MAX_LINEAR	(16384U + 256)

#define KEY_ALIGN	__alignof__(struct cwc_x86_key)

struct cwc_x86_alg {
	struct aead_alg aead;
	enum cwc_isa isa;
	bool registered;
};

static struct cwc_x86_key *cwc_x86_ctx(struct crypto_aead *tfm)
{
	return PTR_ALIGN(crypto_aead_ctx(tfm), KEY_ALIGN);
}

static int cwc_aes_setkey(struct crypto_aead *tfm, const u8 *key, unsigned int keylen)
{
	struct cwc_x86_alg *alg = container_of(crypto_aead_alg(tfm), struct cwc_x86_alg, aead);

	return cwc_x86_setkey(cwc_x86_ctx(tfm), alg->isa, key, keylen);
}

static int cwcesp_aes_setkey(struct crypto_aead *tfm, const u8 *key, unsigned int keylen)
{
	if (keylen < CWC_ESP_SALT_SIZE)
		return -EINVAL;
	keylen -= CWC_ESP_SALT_SIZE;
	memcpy(cwc_x86_ctx(tfm)->salt, key + keylen, CWC_ESP_SALT_SIZE);
	return cwc_aes_setkey(tfm, key, keylen);
}

/* A request on any scatterlist.  Without @simd, the kernel's AES and the C hash do the work. */
struct cwc_walk_ctx {
	const struct cwc_x86_key *key;
	bool simd;
	unsigned int fpu_bytes;		/* since kernel_fpu_begin() */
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

/* Encrypts @len bytes, and moves @counter past their whole blocks. */
static void cwc_walk_blocks(struct cwc_walk_ctx *ctx, struct cwc_counter *counter,
			    const u8 *src, u8 *dst, unsigned int len)
{
	if (ctx->simd) {
		cwc_walk_yield(ctx, len);
		cwc_x86_ctr(ctx->key, counter, src, dst, len);
	} else {
		u8 stream[CWC_BLOCK_SIZE];
		unsigned int i;

		for (i = 0; i < len; i += sizeof(stream)) {
			cwc_encrypt_block(ctx->key, stream, counter->lo + i / sizeof(stream),
					  counter->hi);
			crypto_xor_cpy(dst + i, src + i, stream,
				       min_t(u32, len - i, sizeof(stream)));
		}
		memzero_explicit(stream, sizeof(stream));
	}
	counter->lo += len / CWC_BLOCK_SIZE;
}

/* Unlike skcipher_walk, this never allocates. */
static void cwc_walk_ctr(struct cwc_walk_ctx *ctx, const struct cwc_message *msg)
{
	struct cwc_counter counter = { msg->counter.lo + 1, msg->counter.hi };
	u8 stream[CWC_BLOCK_SIZE];	/* for a block that straddles segments */
	unsigned int unused = 0;	/* bytes at the end of @stream */
	struct scatter_walk in, out;
	u32 len = msg->len;

	if (!len)
		return;
	scatterwalk_start_at_pos(&in, msg->src, msg->offset);
	scatterwalk_start_at_pos(&out, msg->dst, msg->offset);
	do {
		unsigned int n = scatterwalk_next(&in, min(len, unused ?: FPU_BYTES));

		n = scatterwalk_next(&out, n);
		if (!unused && (n >= sizeof(stream) || n == len)) {
			if (n < len)
				n = round_down(n, sizeof(stream));
			cwc_walk_blocks(ctx, &counter, in.addr, out.addr, n);
		} else {
			if (!unused) {
				unused = sizeof(stream);
				memset(stream, 0, unused);
				cwc_walk_blocks(ctx, &counter, stream, stream, unused);
			}
			crypto_xor_cpy(out.addr, in.addr, stream + sizeof(stream) - unused, n);
			unused -= n;
		}
		scatterwalk_done_dst(&out, n);
		scatterwalk_done_src(&in, n);
		len -= n;
	} while (len);
	memzero_explicit(stream, sizeof(stream));
}

static int cwc_walk_authenticate(struct cwc_walk_ctx *ctx, const struct cwc_message *msg,
				 bool encrypt)
{
	struct p127 hash = cwc_hash_message(cwc_walk_hash, ctx, msg, encrypt);
	struct cwc_counter counter = msg->counter;
	u8 tag[CWC_BLOCK_SIZE];

	if (ctx->simd) {
		cwc_x86_tag(ctx->key, &counter, hash, tag);
	} else {
		cwc_encrypt_block(ctx->key, tag, hash.lo, hash.hi);
		cwc_walk_blocks(ctx, &counter, tag, tag, sizeof(tag));
	}
	return cwc_finish_tag(msg, encrypt, tag);
}

static noinline int cwc_walk_crypt(struct aead_request *req, bool encrypt, const u8 *esp_salt)
{
	struct cwc_walk_ctx ctx = {
		.key = cwc_x86_ctx(crypto_aead_reqtfm(req)),
		.simd = crypto_simd_usable(),
	};
	struct cwc_message msg;
	int err;

	err = cwc_parse(&msg, req, encrypt, esp_salt);
	if (err)
		return err;
	if (ctx.simd)
		kernel_fpu_begin();
	if (encrypt)
		cwc_walk_ctr(&ctx, &msg);
	err = cwc_walk_authenticate(&ctx, &msg, encrypt);
	if (!encrypt && !err)
		cwc_walk_ctr(&ctx, &msg);
	if (ctx.simd)
		kernel_fpu_end();
	return err;
}

/* A packet that lies in one piece takes one FPU section, and no walk. */
static __always_inline int cwc_aes_crypt(struct aead_request *req, bool encrypt, bool esp)
{
	const struct cwc_x86_key *key = cwc_x86_ctx(crypto_aead_reqtfm(req));
	const u8 *esp_salt = esp ? key->salt : NULL;
	struct cwc_message msg;
	bool authentic;
	const u8 *src;
	u32 end;
	int err;

	err = cwc_parse(&msg, req, encrypt, esp_salt);
	if (err)
		return err;
	end = msg.offset + msg.len;
	if (unlikely(!msg.len || end > MAX_LINEAR ||
		     msg.src->length < end + (encrypt ? 0 : msg.taglen) ||
		     msg.dst->length < end + (encrypt ? msg.taglen : 0) || !crypto_simd_usable()))
		return cwc_walk_crypt(req, encrypt, esp_salt);

	src = sg_virt(msg.src);
	kernel_fpu_begin();
	authentic = cwc_x86_crypt(key, encrypt, msg.counter, src, msg.assoclen, src + msg.offset,
				  sg_virt(msg.dst) + msg.offset, msg.len, msg.taglen);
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
			.cra_ctxsize = CWC_X86_KEY_SIZE(_isa) + KEY_ALIGN - 1,		\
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
