// SPDX-License-Identifier: GPL-2.0-or-later
/* Poly1305 from OpenSSL.  Its key serves one message, so each one sets it again. */
#include <openssl/evp.h>

#include "contender.h"

struct poly1305 {
	EVP_MAC_CTX *state;
	u8 key[32];
};

static void *create(const char *driver)
{
	struct poly1305 *poly = bench_alloc(sizeof(*poly));
	EVP_MAC *mac = EVP_MAC_fetch(NULL, "POLY1305", NULL);

	poly->state = EVP_MAC_CTX_new(mac);
	EVP_MAC_free(mac);
	return poly;
}

static void destroy(void *ctx)
{
	EVP_MAC_CTX_free(((struct poly1305 *)ctx)->state);
	free(ctx);
}

static int setkey(void *ctx, const u8 *key, unsigned int len)
{
	memcpy(((struct poly1305 *)ctx)->key, key, len);
	return 0;
}

static int digest(void *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	struct poly1305 *poly = ctx;
	size_t written;

	return !(EVP_MAC_init(poly->state, poly->key, sizeof(poly->key), NULL) &&
		 EVP_MAC_update(poly->state, src, len) &&
		 EVP_MAC_final(poly->state, dst + len, &written, BENCH_TAG_SIZE));
}

CONTENDER(poly1305, "openssl-poly1305", create, destroy, setkey, digest);
