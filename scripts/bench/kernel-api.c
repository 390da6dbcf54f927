// SPDX-License-Identifier: GPL-2.0-or-later
/* The contenders in the kernel: any driver of the crypto API, and hash127(). */
#include <crypto/aead.h>
#include <crypto/hash.h>
#include <crypto/hash127.h>
#include <crypto/skcipher.h>
#include <linux/scatterlist.h>

#include "kernel-api.h"
#include "measure.h"

/* One case runs at a time, so all contenders share a request, of whatever type. */
#define REQUEST_SIZE	4096
#define MAX_REQSIZE	(REQUEST_SIZE - 512)
static void *request;
static struct scatterlist src_sg, dst_sg;
static struct crypto_wait wait;

#define ALLOC_TFM(type, driver, reqsize) ({					\
	struct crypto_##type *tfm = crypto_alloc_##type((driver) ?: "", 0, 0);	\
										\
	if (!IS_ERR(tfm) && (reqsize)(tfm) > MAX_REQSIZE) {			\
		crypto_free_##type(tfm);					\
		tfm = NULL;							\
	}									\
	IS_ERR(tfm) ? NULL : tfm;						\
})

static void *aead_create(const char *driver)
{
	return ALLOC_TFM(aead, driver, crypto_aead_reqsize);
}

static void aead_destroy(void *tfm)
{
	crypto_free_aead(tfm);
}

static int aead_setkey(void *tfm, const u8 *key, unsigned int len)
{
	return crypto_aead_setkey(tfm, key, len);
}

/* The packet's header is in the margin: the associated data, then for ESP the IV. */
static int aead_crypt(void *tfm, const u8 *src, u8 *dst, unsigned int len, bool encrypt)
{
	unsigned int assoclen = sizeof(bench_assoc) + (crypto_aead_ivsize(tfm) == 8 ? 8 : 0);
	struct aead_request *req = request;

	memcpy((u8 *)src - assoclen, bench_assoc, sizeof(bench_assoc));
	sg_set_buf(&src_sg, src - assoclen, assoclen + len + BENCH_TAG_SIZE);
	if (dst != src)
		sg_set_buf(&dst_sg, dst - assoclen, assoclen + len);
	aead_request_set_tfm(req, tfm);
	aead_request_set_callback(req, 0, crypto_req_done, &wait);
	aead_request_set_crypt(req, &src_sg, dst == src ? &src_sg : &dst_sg,
			       len + (encrypt ? 0 : BENCH_TAG_SIZE), (u8 *)bench_iv);
	aead_request_set_ad(req, assoclen);
	return crypto_wait_req(encrypt ? crypto_aead_encrypt(req) : crypto_aead_decrypt(req),
			       &wait);
}

static int aead_encrypt(void *tfm, const u8 *src, u8 *dst, unsigned int len)
{
	return aead_crypt(tfm, src, dst, len, true);
}

static int aead_decrypt(void *tfm, const u8 *src, u8 *dst, unsigned int len)
{
	return aead_crypt(tfm, src, dst, len, false);
}

static void *skcipher_create(const char *driver)
{
	return ALLOC_TFM(skcipher, driver, crypto_skcipher_reqsize);
}

static void skcipher_destroy(void *tfm)
{
	crypto_free_skcipher(tfm);
}

static int skcipher_setkey(void *tfm, const u8 *key, unsigned int len)
{
	return crypto_skcipher_setkey(tfm, key, len);
}

static int skcipher_encrypt(void *tfm, const u8 *src, u8 *dst, unsigned int len)
{
	struct skcipher_request *req = request;
	u8 iv[sizeof(bench_iv)];

	memcpy(iv, bench_iv, sizeof(iv));
	sg_set_buf(&dst_sg, dst, len);
	skcipher_request_set_tfm(req, tfm);
	skcipher_request_set_callback(req, 0, crypto_req_done, &wait);
	skcipher_request_set_crypt(req, &dst_sg, &dst_sg, len, iv);
	return crypto_wait_req(crypto_skcipher_encrypt(req), &wait);
}

static void *ahash_create(const char *driver)
{
	return ALLOC_TFM(ahash, driver, crypto_ahash_reqsize);
}

static void ahash_destroy(void *tfm)
{
	crypto_free_ahash(tfm);
}

static int ahash_setkey(void *tfm, const u8 *key, unsigned int len)
{
	return len ? crypto_ahash_setkey(tfm, key, len) : 0;
}

static int ahash_digest(void *tfm, const u8 *src, u8 *dst, unsigned int len)
{
	struct ahash_request *req = request;

	sg_set_buf(&src_sg, src, len);
	ahash_request_set_tfm(req, tfm);
	ahash_request_set_callback(req, 0, crypto_req_done, &wait);
	ahash_request_set_crypt(req, &src_sg, dst + len, len);
	return crypto_wait_req(crypto_ahash_digest(req), &wait);
}

static void *shash_create(const char *driver)
{
	return ALLOC_TFM(shash, driver, crypto_shash_descsize);
}

static void shash_destroy(void *tfm)
{
	crypto_free_shash(tfm);
}

static int shash_setkey(void *tfm, const u8 *key, unsigned int len)
{
	return len ? crypto_shash_setkey(tfm, key, len) : 0;
}

static int shash_digest(void *tfm, const u8 *src, u8 *dst, unsigned int len)
{
	struct shash_desc *desc = request;

	desc->tfm = tfm;
	return crypto_shash_digest(desc, src, len, dst + len);
}

static void *hash127_create(const char *driver)
{
	return bench_alloc(sizeof(struct hash127_key));
}

static int hash127_setkey(void *ctx, const u8 *key, unsigned int len)
{
	hash127_prepare(ctx, key);
	return 0;
}

static int hash127_digest(void *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	hash127(ctx, bench_iv, src, len / 4, dst + len);
	return 0;
}

static const struct bench_ops contenders[] = {
	{ "aead", aead_create, aead_destroy, aead_setkey, aead_encrypt, aead_decrypt },
	{ "skcipher", skcipher_create, skcipher_destroy, skcipher_setkey, skcipher_encrypt },
	{ "ahash", ahash_create, ahash_destroy, ahash_setkey, ahash_digest },
	{ "shash", shash_create, shash_destroy, shash_setkey, shash_digest },
	{ "hash127", hash127_create, bench_free, hash127_setkey, hash127_digest },
};

const struct bench_ops *bench_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(contenders); i++) {
		if (!strcmp(name, contenders[i].name))
			return &contenders[i];
	}
	return strcmp(name, bench_esp.name) ? NULL : &bench_esp;
}

int bench_api_init(void)
{
	sg_init_table(&src_sg, 1);
	sg_init_table(&dst_sg, 1);
	crypto_init_wait(&wait);
	request = bench_alloc(REQUEST_SIZE);
	return request ? 0 : -ENOMEM;
}

void bench_api_exit(void)
{
	bench_free(request);
}
