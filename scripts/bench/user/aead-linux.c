// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The VAES AES-GCM assembly of Linux 7.3, from Debian's source.  6.12, which the
 * benchmark's guest runs, has none for AVX2, and would flatter us on those CPUs.
 */
#include <compat/aes.h>

#include "contender.h"

/* The assembly reads the key's length, and the round keys 16 bytes on.  The rest is its own. */
struct gcm {
	u32 keylen, unused[3], round_keys[60];
	u8 hash_key[512];
	const struct core *core;
};

typedef void update_t(const struct gcm *key, const u32 *counter, u8 *hash, const u8 *src, u8 *dst,
		       int len);

struct core {
	void (*precompute)(struct gcm *key);
	void (*assoc)(const struct gcm *key, u8 *hash, const u8 *assoc, int len);
	update_t *update[2];
	void (*tag)(const struct gcm *key, const u32 *counter, u8 *hash, u64 assoclen, u64 len);
	bool (*verify)(const struct gcm *key, const u32 *counter, const u8 *hash, u64 assoclen,
		       u64 len, const u8 *tag, int taglen);
};

#define IMPORT(member, name) typeof(*((struct core *)0)->member) aes_gcm_##name
#define DEFINE_CORE(isa)								\
	IMPORT(precompute, precompute_##isa);						\
	IMPORT(assoc, aad_update_##isa);						\
	IMPORT(update[0], dec_update_##isa);						\
	IMPORT(update[1], enc_update_##isa);						\
	IMPORT(tag, enc_final_##isa);							\
	IMPORT(verify, dec_final_##isa);						\
	static const struct core isa = {						\
		aes_gcm_precompute_##isa, aes_gcm_aad_update_##isa,			\
		{ aes_gcm_dec_update_##isa, aes_gcm_enc_update_##isa },			\
		aes_gcm_enc_final_##isa, aes_gcm_dec_final_##isa,			\
	}

DEFINE_CORE(vaes_avx2);
DEFINE_CORE(vaes_avx512);

static void *create(const char *driver)
{
	bool zmm = !strcmp(driver, "vaes-avx512");
	struct gcm *gcm;

	if (!__builtin_cpu_supports("vaes") || !__builtin_cpu_supports("vpclmulqdq") ||
	    (zmm && !__builtin_cpu_supports("avx512bw")))
		return NULL;
	gcm = bench_alloc(sizeof(*gcm));
	gcm->core = zmm ? &vaes_avx512 : &vaes_avx2;
	return gcm;
}

static int setkey(void *ctx, const u8 *key, unsigned int len)
{
	struct aes_enckey aes;
	struct gcm *gcm = ctx;

	if (aes_prepareenckey(&aes, key, len))
		return -1;
	gcm->keylen = len;
	memcpy(gcm->round_keys, aes.k.rndkeys, sizeof(gcm->round_keys));
	gcm->core->precompute(gcm);
	return 0;
}

static __always_inline int crypt(struct gcm *gcm, const u8 *src, u8 *dst, int len, bool encrypt)
{
	static const u32 counter[4] = { 2, 0xa8a9aaab, 0xa4a5a6a7, 0xa0a1a2a3 }; /* bench_iv */
	u8 hash[BENCH_TAG_SIZE] = {};

	gcm->core->assoc(gcm, hash, bench_assoc, sizeof(bench_assoc));
	gcm->core->update[encrypt](gcm, counter, hash, src, dst, len);
	if (!encrypt)
		return !gcm->core->verify(gcm, counter, hash, sizeof(bench_assoc), len, src + len,
					  BENCH_TAG_SIZE);
	gcm->core->tag(gcm, counter, hash, sizeof(bench_assoc), len);
	memcpy(dst + len, hash, sizeof(hash));
	return 0;
}

static int encrypt(void *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	return crypt(ctx, src, dst, len, true);
}

static int decrypt(void *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	return crypt(ctx, src, dst, len, false);
}

CONTENDER(gcm, "linux-gcm", create, free, setkey, encrypt, decrypt);
