// SPDX-License-Identifier: GPL-2.0-or-later
/* GMAC from Linux 7.3's VAES assembly, on the keys of aead-linux.c. */
#include "contender.h"

static void *create(const char *driver)
{
	return bench_find("linux-gcm")->create(driver);
}

static int setkey(void *ctx, const u8 *key, unsigned int len)
{
	return bench_find("linux-gcm")->setkey(ctx, key, len);
}

/* bench_iv */
static const u32 counter[4] = { 2, 0xa8a9aaab, 0xa4a5a6a7, 0xa0a1a2a3 };

typedef void assoc_fn(const void *key, u8 *hash, const u8 *assoc, int len);
typedef void tag_fn(const void *key, const u32 *counter, u8 *hash, u64 assoclen, u64 len);

#define DEFINE_GMAC(isa, name)									\
assoc_fn aes_gcm_aad_update_##isa;								\
tag_fn aes_gcm_enc_final_##isa;									\
static int isa(void *key, const u8 *src, u8 *dst, unsigned int len)				\
{												\
	memset(dst + len, 0, BENCH_TAG_SIZE);							\
	aes_gcm_aad_update_##isa(key, dst + len, src, len);					\
	aes_gcm_enc_final_##isa(key, counter, dst + len, len, 0);				\
	return 0;										\
}												\
CONTENDER(isa, name, create, free, setkey, isa)

DEFINE_GMAC(vaes_avx2, "linux-gmac-vaes-avx2");
DEFINE_GMAC(vaes_avx512, "linux-gmac-vaes-avx512");
