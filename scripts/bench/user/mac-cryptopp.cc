// SPDX-License-Identifier: GPL-2.0-or-later
/* Two-Track-MAC from Crypto++. */
#include <crypto++/ttmac.h>

#include "contender.h"

using CryptoPP::TTMAC;

static void *create(const char *driver)
{
	return new TTMAC;
}

static void destroy(void *ctx)
{
	delete static_cast<TTMAC *>(ctx);
}

static int set_key(void *ctx, const u8 *key, unsigned int len)
{
	static_cast<TTMAC *>(ctx)->SetKey(key, len);
	return 0;
}

static int digest(void *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	static_cast<TTMAC *>(ctx)->CalculateDigest(dst + len, src, len);
	return 0;
}

CONTENDER(ttmac, "cryptopp-ttmac", create, destroy, set_key, digest);
