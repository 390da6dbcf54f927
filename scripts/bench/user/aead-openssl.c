// SPDX-License-Identifier: GPL-2.0-or-later
/* Any cipher of OpenSSL's, by its name there. */
#include <openssl/evp.h>

#include "contender.h"

static int control(EVP_CIPHER_CTX *ctx, int command, int len, const u8 *p)
{
	return EVP_CIPHER_CTX_ctrl(ctx, command, len, (u8 *)p);
}

static bool is_ccm(EVP_CIPHER_CTX *ctx)
{
	return EVP_CIPHER_CTX_get_mode(ctx) == EVP_CIPH_CCM_MODE;
}

static void *create(const char *driver)
{
	EVP_CIPHER_CTX *ctx = EVP_CIPHER_CTX_new();

	EVP_EncryptInit_ex(ctx, EVP_get_cipherbyname(driver), NULL, NULL, NULL);
	if (is_ccm(ctx)) {
		control(ctx, EVP_CTRL_AEAD_SET_IVLEN, 11, NULL);
		control(ctx, EVP_CTRL_AEAD_SET_TAG, BENCH_TAG_SIZE, NULL);
	}
	return ctx;
}

static void destroy(void *ctx)
{
	EVP_CIPHER_CTX_free(ctx);
}

static int setkey(void *ctx, const u8 *key, unsigned int len)
{
	return !EVP_EncryptInit_ex(ctx, NULL, NULL, key, NULL);
}

static bool update(EVP_CIPHER_CTX *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	int n;

	return (!is_ccm(ctx) || EVP_CipherUpdate(ctx, NULL, &n, NULL, len)) &&
	       EVP_CipherUpdate(ctx, NULL, &n, bench_assoc, sizeof(bench_assoc)) &&
	       EVP_CipherUpdate(ctx, dst, &n, src, len) && EVP_CipherFinal_ex(ctx, dst + len, &n);
}

static int encrypt(void *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	return !(EVP_EncryptInit_ex(ctx, NULL, NULL, NULL, bench_iv) &&
		 update(ctx, src, dst, len) &&
		 control(ctx, EVP_CTRL_AEAD_GET_TAG, BENCH_TAG_SIZE, dst + len));
}

static int decrypt(void *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	return !(EVP_DecryptInit_ex(ctx, NULL, NULL, NULL, bench_iv) &&
		 control(ctx, EVP_CTRL_AEAD_SET_TAG, BENCH_TAG_SIZE, src + len) &&
		 update(ctx, src, dst, len));
}

static int stream(void *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	int n;

	return !(EVP_EncryptInit_ex(ctx, NULL, NULL, NULL, bench_iv) &&
		 EVP_EncryptUpdate(ctx, dst, &n, src, len));
}

CONTENDER(aead, "openssl-aead", create, destroy, setkey, encrypt, decrypt);
/* CCM's key is set for one direction only. */
CONTENDER(seal, "openssl-seal", create, destroy, setkey, encrypt);
CONTENDER(stream, "openssl-stream", create, destroy, setkey, stream);
