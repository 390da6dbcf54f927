// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Load-time tests of CWC.  testmgr has no vectors for it on a stock kernel, and
 * would mark any driver as passed.
 */
#define pr_fmt(fmt) "cwc: " fmt

#include <crypto/internal/cipher.h>
#include <linux/slab.h>

#include "../../crypto/cwc.h"
#include "cwc-vectors.h"

struct cwc_test {
	struct crypto_aead *tfm;
	struct aead_request *req;
	bool direct;		/* call the algorithm, which the API does not know yet */
	u8 input[CWC_VECTOR_MAX_INPUT];
	u8 buf[CWC_VECTOR_MAX_INPUT + CWC_ESP_IV_SIZE + CWC_BLOCK_SIZE];
};

/* Works on test->buf in place, cut in two at @cut unless that is 0. */
static int __init test_crypt(struct cwc_test *test, bool encrypt, unsigned int cut, const u8 *iv,
			     unsigned int assoclen, unsigned int cryptlen)
{
	struct aead_alg *alg = crypto_aead_alg(test->tfm);
	struct aead_request *req = test->req;
	struct scatterlist sg[2];
	DECLARE_CRYPTO_WAIT(wait);

	sg_init_table(sg, ARRAY_SIZE(sg));
	sg_set_buf(&sg[0], test->buf, cut ?: sizeof(test->buf));
	sg_set_buf(&sg[1], test->buf + cut, sizeof(test->buf) - cut);
	aead_request_set_callback(req, CRYPTO_TFM_REQ_MAY_SLEEP | CRYPTO_TFM_REQ_MAY_BACKLOG,
				  crypto_req_done, &wait);
	aead_request_set_crypt(req, sg, sg, cryptlen, (u8 *)iv);
	aead_request_set_ad(req, assoclen);
	if (test->direct)
		return encrypt ? alg->encrypt(req) : alg->decrypt(req);
	return crypto_wait_req(encrypt ? crypto_aead_encrypt(req) : crypto_aead_decrypt(req),
			       &wait);
}

/* Returns 0, an error of the algorithm's, or -ELIBBAD with the reason in @why. */
static int __init test_vector(struct cwc_test *test, const struct cwc_vector *v, unsigned int cut,
			      const char **why)
{
	/* The nonce follows the key, so in ESP its first bytes are the salt. */
	unsigned int keylen = v->keylen + CWC_NONCE_SIZE - crypto_aead_ivsize(test->tfm);
	bool esp = keylen > v->keylen;
	const u8 *iv = test->input + keylen;
	const u8 *assoc = test->input + v->keylen + CWC_NONCE_SIZE;
	const u8 *plaintext = assoc + v->assoclen;
	unsigned int offset = v->assoclen + (esp ? CWC_ESP_IV_SIZE : 0);
	u8 *text = test->buf + offset, *tag = text + v->len;
	int err;

	if (esp && v->assoclen != 8 && v->assoclen != 12)
		return 0;
	cwc_vector_input(test->input, v);
	memcpy(test->buf, assoc, v->assoclen);
	memcpy(text, plaintext, v->len);

	*why = "unexpected error";
	if (test->direct)
		err = crypto_aead_alg(test->tfm)->setkey(test->tfm, test->input, keylen);
	else
		err = crypto_aead_setkey(test->tfm, test->input, keylen);
	err = err ?: test_crypt(test, true, cut, iv, offset, v->len);
	if (err)
		return err;
	*why = "wrong tag";
	if (memcmp(tag, v->tag, CWC_BLOCK_SIZE))
		return -ELIBBAD;

	/* Only the right ciphertext has this tag. */
	*why = "wrong decryption";
	err = test_crypt(test, false, cut, iv, offset, v->len + CWC_BLOCK_SIZE);
	if (err == -EBADMSG || (!err && memcmp(text, plaintext, v->len)))
		return -ELIBBAD;

	*why = "forgery not refused";
	err = err ?: test_crypt(test, true, cut, iv, offset, v->len);
	if (err)
		return err;
	tag[v->len % CWC_BLOCK_SIZE] ^= 1;
	err = test_crypt(test, false, cut, iv, offset, v->len + CWC_BLOCK_SIZE);
	if (err != -EBADMSG)
		return err ?: -ELIBBAD;
	return v->len >= CWC_BLOCK_SIZE && !memcmp(text, plaintext, v->len) ? -ELIBBAD : 0;
}

static int __init test_tfm(struct crypto_aead *tfm, bool direct)
{
	struct cwc_test *test = kzalloc(sizeof(*test), GFP_KERNEL);
	const char *why;
	int err = -ENOMEM;
	unsigned int i;

	if (!test)
		return err;
	test->tfm = tfm;
	test->direct = direct;
	test->req = aead_request_alloc(tfm, GFP_KERNEL);

	for (i = 0; test->req && i < ARRAY_SIZE(cwc_vectors); i++) {
		const struct cwc_vector *v = &cwc_vectors[i];

		err = test_vector(test, v, 0, &why) ?: test_vector(test, v, v->len / 3 + 1, &why);
		if (err) {
			pr_err("%s failed its self-test and is not registered: vector %u: %s (%d)\n",
			       crypto_aead_driver_name(tfm), i, why, err);
			break;
		}
	}
	aead_request_free(test->req);
	kfree(test);
	return err;
}

/* The API makes a tfm only for a registered algorithm, so this makes its own. */
int __init cwc_selftest_driver(struct aead_alg *alg)
{
	struct crypto_aead *tfm = kzalloc(sizeof(*tfm) + alg->base.cra_ctxsize, GFP_KERNEL);
	int err;

	if (!tfm)
		return -ENOMEM;
	tfm->base.__crt_alg = &alg->base;
	tfm->authsize = alg->maxauthsize;
	err = alg->init(tfm);
	if (!err) {
		err = test_tfm(tfm, true);
		alg->exit(tfm);
	}
	kfree(tfm);
	return err;
}

static int __init test_template(const char *prefix, const char *ctr, const char *cipher,
				const char *suffix)
{
	char name[CRYPTO_MAX_ALG_NAME];
	struct crypto_aead *tfm;
	int err;

	snprintf(name, sizeof(name), "%scwc_base(%s,%s)%s", prefix, ctr, cipher, suffix);
	tfm = crypto_alloc_aead(name, 0, 0);
	if (IS_ERR(tfm)) {
		pr_err("cannot instantiate %s for its self-test (%ld)\n", name, PTR_ERR(tfm));
		return PTR_ERR(tfm);
	}
	err = test_tfm(tfm, false);
	crypto_free_aead(tfm);
	return err;
}

/*
 * The instances stay registered, and where there is no driver they are what
 * "cwc(aes)" finds.  So they are made from the best AES that the kernel has.
 */
int __init cwc_selftest_templates(void)
{
	struct crypto_skcipher *ctr = crypto_alloc_skcipher("ctr(aes)", 0, 0);
	struct crypto_cipher *cipher = crypto_alloc_cipher("aes", 0, 0);
	int err = PTR_ERR_OR_ZERO(ctr) ?: PTR_ERR_OR_ZERO(cipher);

	if (err) {
		pr_err("the self-test needs aes and ctr(aes) (%d)\n", err);
	} else {
		const char *ctr_name = crypto_skcipher_driver_name(ctr);
		const char *cipher_name = crypto_tfm_alg_driver_name(crypto_cipher_tfm(cipher));

		err = test_template("", ctr_name, cipher_name, "") ?:
		      test_template("cwcesp(", ctr_name, cipher_name, ")");
	}
	/* Both accept an error pointer. */
	crypto_free_cipher(cipher);
	crypto_free_skcipher(ctr);
	return err;
}
