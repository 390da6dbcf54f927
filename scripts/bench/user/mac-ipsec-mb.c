// SPDX-License-Identifier: GPL-2.0-or-later
/* AES-128-GMAC and Poly1305 from Intel's libipsec-mb, with the best code for this CPU. */
#include <intel-ipsec-mb.h>

#include "contender.h"

struct mac {
	struct gcm_key_data gmac_key;
	u8 poly1305_key[32];
	IMB_MGR *manager;
};

static void *create(const char *driver)
{
	struct mac *mac = bench_alloc(sizeof(*mac));

	mac->manager = alloc_mb_mgr(0);
	init_mb_mgr_auto(mac->manager, NULL);
	return mac;
}

static void destroy(void *ctx)
{
	free_mb_mgr(((struct mac *)ctx)->manager);
	free(ctx);
}

static int gmac_setkey(void *ctx, const u8 *key, unsigned int len)
{
	struct mac *mac = ctx;

	IMB_AES128_GCM_PRE(mac->manager, key, &mac->gmac_key);
	return 0;
}

static int gmac(void *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	struct gcm_context_data state;
	struct mac *mac = ctx;

	IMB_AES128_GMAC_INIT(mac->manager, &mac->gmac_key, &state, bench_iv, 12);
	IMB_AES128_GMAC_UPDATE(mac->manager, &mac->gmac_key, &state, src, len);
	IMB_AES128_GMAC_FINALIZE(mac->manager, &mac->gmac_key, &state, dst + len, BENCH_TAG_SIZE);
	return 0;
}

static int poly1305_setkey(void *ctx, const u8 *key, unsigned int len)
{
	memcpy(((struct mac *)ctx)->poly1305_key, key, len);
	return 0;
}

/* Only the job API offers Poly1305 alone.  It completes the job at once. */
static int poly1305(void *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	struct mac *mac = ctx;
	IMB_JOB *job = IMB_GET_NEXT_JOB(mac->manager);

	job->cipher_mode = IMB_CIPHER_NULL;
	job->cipher_direction = IMB_DIR_ENCRYPT;
	job->chain_order = IMB_ORDER_HASH_CIPHER;
	job->hash_alg = IMB_AUTH_POLY1305;
	job->u.POLY1305._key = mac->poly1305_key;
	job->src = src;
	job->hash_start_src_offset_in_bytes = 0;
	job->msg_len_to_hash_in_bytes = len;
	job->auth_tag_output = dst + len;
	job->auth_tag_output_len_in_bytes = BENCH_TAG_SIZE;
	job = IMB_SUBMIT_JOB_NOCHECK(mac->manager);
	return !job || job->status != IMB_STATUS_COMPLETED;
}

CONTENDER(gmac, "ipsec-mb-gmac", create, destroy, gmac_setkey, gmac);
CONTENDER(poly1305, "ipsec-mb-poly1305", create, destroy, poly1305_setkey, poly1305);
