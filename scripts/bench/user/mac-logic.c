// SPDX-License-Identifier: GPL-2.0-or-later
/* The Auth256 paper's peers, which have no instruction of their own: GHASH, and HMAC-SHA-1. */
#include <bearssl/bearssl.h>
#include <openssl/evp.h>

#include "contender.h"

static void *ghash_create(const char *driver)
{
	return bench_alloc(16);
}

static int ghash_setkey(void *ctx, const u8 *key, unsigned int len)
{
	memcpy(ctx, key, 16);
	return 0;
}

static int ghash(void *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	br_ghash_ctmul64(memset(dst + len, 0, 16), ctx, src, len);
	return 0;
}

CONTENDER(ghash, "bearssl-ctmul64", ghash_create, free, ghash_setkey, ghash);

/* engines.py hides SHA-NI from OpenSSL. */
static void *hmac_create(const char *driver)
{
	EVP_MAC *mac = EVP_MAC_fetch(NULL, "HMAC", NULL);
	EVP_MAC_CTX *ctx = EVP_MAC_CTX_new(mac);

	EVP_MAC_free(mac);
	return ctx;
}

static void hmac_destroy(void *ctx)
{
	EVP_MAC_CTX_free(ctx);
}

static int hmac_setkey(void *ctx, const u8 *key, unsigned int len)
{
	const OSSL_PARAM sha1[] = { OSSL_PARAM_utf8_string("digest", "SHA1", 4), OSSL_PARAM_END };

	return !EVP_MAC_init(ctx, key, len, sha1);
}

static int hmac(void *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	size_t written;

	return !(EVP_MAC_init(ctx, NULL, 0, NULL) && EVP_MAC_update(ctx, src, len) &&
		 EVP_MAC_final(ctx, dst + len, &written, 20));
}

CONTENDER(hmac, "openssl-hmac-sha1", hmac_create, hmac_destroy, hmac_setkey, hmac);
