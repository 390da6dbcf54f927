// SPDX-License-Identifier: GPL-2.0-or-later
/* UMAC and HMAC-SHA-256 from Nettle.  UMAC counts its own nonces. */
#include <nettle/hmac.h>
#include <nettle/umac.h>

#include "contender.h"

/* The arguments after @size are those that set_key() takes after the context. */
#define DEFINE_MAC(mac, name, size, ...)					\
static void *mac##_create(const char *driver)					\
{										\
	return bench_alloc(sizeof(struct mac##_ctx));				\
}										\
static int mac##_prepare(void *ctx, const u8 *key, unsigned int len)		\
{										\
	mac##_set_key(ctx, __VA_ARGS__);					\
	return 0;								\
}										\
static int mac##_run(void *ctx, const u8 *src, u8 *dst, unsigned int len)	\
{										\
	mac##_update(ctx, len, src);						\
	mac##_digest(ctx, size, dst + len);					\
	return 0;								\
}										\
CONTENDER(mac, name, mac##_create, free, mac##_prepare, mac##_run)

DEFINE_MAC(umac64, "nettle-umac64", UMAC64_DIGEST_SIZE, key);
DEFINE_MAC(umac128, "nettle-umac128", UMAC128_DIGEST_SIZE, key);
DEFINE_MAC(hmac_sha256, "nettle-hmac-sha256", SHA256_DIGEST_SIZE, len, key);
