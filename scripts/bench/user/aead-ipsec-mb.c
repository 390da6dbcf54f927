// SPDX-License-Identifier: GPL-2.0-or-later
/* AES-GCM from Intel's libipsec-mb, by its direct API, with the best code for this CPU. */
#include <intel-ipsec-mb.h>

#include "contender.h"

struct gcm {
	struct gcm_key_data key;
	bool aes128;
};

static IMB_MGR *manager;

static void *create(const char *driver)
{
	if (!manager) {
		manager = alloc_mb_mgr(0);
		init_mb_mgr_auto(manager, NULL);
	}
	return bench_alloc(sizeof(struct gcm));
}

static int setkey(void *ctx, const u8 *key, unsigned int len)
{
	struct gcm *gcm = ctx;

	gcm->aes128 = len == 16;
	(gcm->aes128 ? manager->gcm128_pre : manager->gcm256_pre)(key, &gcm->key);
	return 0;
}

static int encrypt(void *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	struct gcm_context_data state;
	struct gcm *gcm = ctx;
	aes_gcm_enc_dec_t seal = gcm->aes128 ? manager->gcm128_enc : manager->gcm256_enc;

	seal(&gcm->key, &state, dst, src, len, bench_iv, bench_assoc, sizeof(bench_assoc),
	     dst + len, BENCH_TAG_SIZE);
	return 0;
}

static int decrypt(void *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	struct gcm_context_data state;
	struct gcm *gcm = ctx;
	aes_gcm_enc_dec_t open = gcm->aes128 ? manager->gcm128_dec : manager->gcm256_dec;
	u8 tag[BENCH_TAG_SIZE];

	open(&gcm->key, &state, dst, src, len, bench_iv, bench_assoc, sizeof(bench_assoc), tag,
	     sizeof(tag));
	return memcmp(tag, src + len, sizeof(tag));
}

CONTENDER(gcm, "ipsec-mb-gcm", create, free, setkey, encrypt, decrypt);
