/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The arm64 implementations, for lib/cwc.c.  The assembly has each routine's contract. */
#ifndef _ARM64_CWC_H
#define _ARM64_CWC_H

#include <linux/linkage.h>

#include "../../lib/cwc.h"
#include "../../lib/cwc-rows.h"

#define CE_STRIDE (P127_POWERS * CWC_COEFF_SIZE)

static_assert(CE_STRIDE == 192 && offsetof(struct cwc_rows_table, rows) == 320);

asmlinkage void cwc_ctr_ce(const u32 *round_keys, u32 rounds, const struct cwc_counter *counter,
			   const u8 *in, u8 *out, size_t len);
asmlinkage void cwc_tag_ce(const u32 *round_keys, u32 rounds, const struct cwc_counter *counter,
			   const struct p127 *r, u8 *tag);
asmlinkage void cwc_hash_neon(const void *table, const u8 *data, size_t len, struct p127 *h);
asmlinkage void cwc_stitched_ce(const void *table, const u8 *data, size_t len, struct p127 *h,
				const u8 *in, u8 *out, const struct cwc_counter *counter,
				const u32 *round_keys, u32 rounds);

static inline void ctr_ce(const struct cwc_key *key, const struct cwc_counter *counter,
			  const u8 *in, u8 *out, size_t len)
{
	cwc_ctr_ce(cwc_aes(key)->k.rndkeys, cwc_aes(key)->nrounds, counter, in, out, len);
}

static inline void tag_ce(const struct cwc_key *key, const struct cwc_counter *counter,
			  const struct p127 *r, u8 tag[CWC_TAG_SIZE])
{
	cwc_tag_ce(cwc_aes(key)->k.rndkeys, cwc_aes(key)->nrounds, counter, r, tag);
}

static inline void hash_neon(const struct cwc_key *key, const u8 *data, size_t len, struct p127 *h)
{
	if (len >= 16)
		cwc_hash_neon(key->table, data, len, h);
	else if (len)
		portable_hash(key, data, len, h);
}

static inline void stitched_ce(const struct cwc_key *key, const struct cwc_counter *counter,
			       const u8 *in, u8 *out, const u8 *data, size_t len, struct p127 *h)
{
	cwc_stitched_ce(key->table, data, len, h, in, out, counter, cwc_aes(key)->k.rndkeys,
			cwc_aes(key)->nrounds);
}

const struct cwc_impl cwc_impls[] = { PORTABLE_IMPL, {
	{ "ce", 400, NEEDS_NEON | NEEDS_AES },
	.table_size = sizeof(struct cwc_rows_table), .prepare = cwc_rows_prepare,
	.ctr = ctr_ce, .hash = hash_neon, .tag = tag_ce,
	.stitched = stitched_ce, .stride = CE_STRIDE, .ctr_ahead = CE_STRIDE,
}, {} };

#endif /* _ARM64_CWC_H */
