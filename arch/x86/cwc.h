/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The x86-64 implementations, for lib/cwc.c.  The assembly has each routine's contract. */
#ifndef _X86_CWC_H
#define _X86_CWC_H

#include "../../lib/cwc.h"
#include "../../lib/cwc-rows.h"
#include "../../lib/p127-table.h"
#include "cwc-ifma.h"

struct cwc_scalar_table {
	struct p127 powers[P127_POWERS];
	struct p127 shifted[P127_POWERS];	/* times 2^48 */
};

struct cwc_ctr_job {
	struct cwc_counter counter;
	const u32 *round_keys;
	u32 rounds;
	const u8 *src;
	u8 *dst;
};

ASSERT_OFFSET(p127, lo, WORD_LO);
ASSERT_OFFSET(p127, hi, WORD_HI);
ASSERT_OFFSET(cwc_scalar_table, powers, TABLE_POWERS);
ASSERT_OFFSET(cwc_scalar_table, shifted, TABLE_SHIFTED);
ASSERT_OFFSET(cwc_rows_table, powers, TABLE_POWERS);
ASSERT_OFFSET(cwc_rows_table, next_power, TABLE_POWERS + P127_POWERS * sizeof(struct p127));
ASSERT_OFFSET(cwc_rows_table, rows, TABLE_ROWS);
ASSERT_OFFSET(cwc_counter, lo, WORD_LO);
ASSERT_OFFSET(cwc_counter, hi, WORD_HI);
ASSERT_OFFSET(cwc_ctr_job, counter, JOB_COUNTER);
ASSERT_OFFSET(cwc_ctr_job, round_keys, JOB_KEYS);
ASSERT_OFFSET(cwc_ctr_job, rounds, JOB_ROUNDS);
ASSERT_OFFSET(cwc_ctr_job, src, JOB_SRC);
ASSERT_OFFSET(cwc_ctr_job, dst, JOB_DST);
ASSERT_OFFSET(cwc_message, counter, MSG_COUNTER);
ASSERT_OFFSET(cwc_message, ad, MSG_AD);
ASSERT_OFFSET(cwc_message, in, MSG_IN);
ASSERT_OFFSET(cwc_message, out, MSG_OUT);
ASSERT_OFFSET(cwc_message, tag, MSG_TAG);
ASSERT_OFFSET(cwc_message, ad_len, MSG_AD_LEN);
ASSERT_OFFSET(cwc_message, len, MSG_LEN);
ASSERT_OFFSET(cwc_message, tag_len, MSG_TAG_LEN);

#define KEYS(key)	(cwc_aes(key)->k.rndkeys)
#define ROUNDS(key)	(cwc_aes(key)->nrounds)

/* Each of these declares a routine of the assembly, and makes a step of it. */
#define DEFINE_CTR(isa)									\
asmlinkage void cwc_ctr_##isa(const u32 *round_keys, u32 rounds,			\
			      const struct cwc_counter *counter, const u8 *src, u8 *dst,\
			      size_t len);						\
static inline void ctr_##isa(const struct cwc_key *key, const struct cwc_counter *counter, \
			     const u8 *in, u8 *out, size_t len)				\
{											\
	cwc_ctr_##isa(KEYS(key), ROUNDS(key), counter, in, out, len);			\
}

#define DEFINE_TAG(isa)									\
asmlinkage void cwc_tag_##isa(const u32 *round_keys, u32 rounds,			\
			      const struct cwc_counter *counter, struct p127 r, u8 *tag); \
static inline void tag_##isa(const struct cwc_key *key, const struct cwc_counter *counter, \
			     const struct p127 *r, u8 tag[CWC_TAG_SIZE])		\
{											\
	cwc_tag_##isa(KEYS(key), ROUNDS(key), counter, *r, tag);			\
}

#define DEFINE_HASH(isa)								\
asmlinkage struct p127 cwc_hash_##isa(const void *table, const u8 *data, size_t len,	\
				      struct p127 h);					\
static inline void hash_##isa(const struct cwc_key *key, const u8 *data, size_t len,	\
			      struct p127 *h)						\
{											\
	if (len >= 16)									\
		*h = cwc_hash_##isa(key->table, data, len, *h);				\
	else if (len)									\
		portable_hash(key, data, len, h);					\
}

#define DEFINE_STITCHED(isa, offset)							\
asmlinkage struct p127 cwc_stitched_##isa(const void *table, const u8 *data, size_t len,\
					  struct p127 h, struct cwc_ctr_job *job);	\
static inline void stitched_##isa(const struct cwc_key *key,				\
				  const struct cwc_counter *counter, const u8 *in,	\
				  u8 *out, const u8 *data, size_t len, struct p127 *h)	\
{											\
	struct cwc_ctr_job job = { *counter, KEYS(key), ROUNDS(key), in, out };		\
											\
	*h = cwc_stitched_##isa(key->table + (offset), data, len, *h, &job);		\
}

#define DEFINE_FUSED(isa)								\
asmlinkage void cwc_packet_##isa(const void *table, const u32 *round_keys, u32 rounds,	\
				 const struct cwc_message *msg, u8 *tag, bool seal);	\
static inline bool fused_##isa(const struct cwc_key *key, bool seal,			\
			       const struct cwc_message *msg, u8 tag[CWC_TAG_SIZE])	\
{											\
	if (msg->len % 4 || msg->len - 1 >= AVX2_PACKET_MAX)				\
		return false;								\
	cwc_packet_##isa(key->table, KEYS(key), ROUNDS(key), msg, tag, seal);		\
	return true;									\
}

DEFINE_FUSED(avx2)
DEFINE_FUSED(vaes_avx2)
DEFINE_CTR(sse)
DEFINE_CTR(avx)
DEFINE_CTR(vaes_avx2)
DEFINE_CTR(vaes_avx512)
DEFINE_TAG(sse)
DEFINE_TAG(avx)
DEFINE_HASH(avx)
DEFINE_HASH(avx2)
DEFINE_STITCHED(sse, 0)
DEFINE_STITCHED(avx, 0)
DEFINE_STITCHED(avx2, 0)
DEFINE_STITCHED(vaes_avx2, 0)
DEFINE_STITCHED(vaes_avx512, CWC_IFMA_OFFSET(CWC_IFMA_LANES))

static void scalar_prepare(struct cwc_key *key)
{
	struct cwc_scalar_table *table = (void *)key->table;

	for (int i = 0; i < P127_POWERS; i++)
		table->shifted[i] = p127_shift(table->powers[i], 48);
}

/* For so few bytes, adding up the lanes would cost more than they save. */
static inline void hash_ifma256(const struct cwc_key *key, const u8 *data, size_t len,
				struct p127 *h)
{
	if (len > SEAM_SIZE)
		cwc_ifma256_hash(key, data, len, h);
	else
		portable_hash(key, data, len, h);
}

static __always_inline bool fused_ifma256(const struct cwc_key *key, bool seal,
					  const struct cwc_message *msg, u8 tag[CWC_TAG_SIZE])
{
	const struct cwc_ifma_multipliers *m = cwc_ifma_table(key, CWC_IFMA256_LANES);
	struct cwc_counter counter = cwc_counter_at(&msg->counter, 0);
	const size_t skip = sizeof(key->powers);

	if (msg->len < CWC_PACKET256_MIN || msg->len > CWC_PACKET256_MAX)
		return false;
	/* With many keys, the rows would otherwise arrive one by one. */
	if (msg->len > CWC_PACKET256_MAX / 2) {
#pragma GCC unroll 4
		for (size_t at = 0; at < 4 * AES_MAX_KEYLENGTH_U32; at += 64)
			__builtin_prefetch((const u8 *)KEYS(key) + at);
#pragma GCC unroll 18
		for (size_t at = 0; at < CWC_IFMA_SIZE(CWC_IFMA256_LANES) - skip; at += 64)
			__builtin_prefetch(key->table + skip + at);
	}
	if (seal)
		ctr_vaes_avx2(key, &counter, msg->in, msg->out, msg->len);
	IFMA256(tag, m, KEYS(key), ROUNDS(key), msg, tag, seal ? msg->out : msg->in);
	if (!seal)
		ctr_vaes_avx2(key, &counter, msg->in, msg->out, msg->len);
	return true;
}

static __always_inline int packet_avx512(const struct cwc_key *key, const void *packet_key,
					 bool seal, const struct cwc_message *msg)
{
	const struct cwc_ifma_compact *copy = packet_key;
	const void *multipliers, *round_keys;
	u32 rounds;

	if (msg->len - 1 >= CWC_PACKET_MAX)
		return -EAGAIN;
	if (copy && msg->len <= CWC_COMPACT_MAX) {
		multipliers = copy->rows;
		round_keys = copy->round_keys;
		rounds = copy->rounds;
	} else {
		multipliers = cwc_ifma_table(key, CWC_IFMA_LANES);
		round_keys = KEYS(key);
		rounds = ROUNDS(key);
	}
	if (!seal)
		return cwc_open_avx512(multipliers, round_keys, rounds, msg) ? 0 : -EBADMSG;
	cwc_seal_avx512(multipliers, round_keys, rounds, msg);
	return 0;
}

/* Without IFMA, a stride has a coefficient for each power.  Sealing runs a stride ahead. */
#define NARROW_STRIDE (P127_POWERS * CWC_COEFF_SIZE)

const struct cwc_impl cwc_impls[] = { PORTABLE_IMPL, {
	{ "aesni", 400, NEEDS_AESNI },
	.table_size = sizeof(struct cwc_scalar_table), .prepare = scalar_prepare,
	.ctr = ctr_sse, .hash = portable_hash, .tag = tag_sse,
	.stitched = stitched_sse, .stride = NARROW_STRIDE, .ctr_ahead = NARROW_STRIDE,
}, {
	{ "aesni-avx", 500, NEEDS_AESNI | NEEDS_AVX },
	.table_size = sizeof(struct cwc_rows_table), .prepare = cwc_rows_prepare,
	.ctr = ctr_avx, .hash = hash_avx, .tag = tag_avx,
	.stitched = stitched_avx, .stride = NARROW_STRIDE, .ctr_ahead = NARROW_STRIDE,
}, {
	{ "aesni-avx2", 600, NEEDS_AESNI | NEEDS_AVX2 },
	.table_size = sizeof(struct cwc_rows_table), .prepare = cwc_rows_prepare,
	.ctr = ctr_avx, .hash = hash_avx2, .tag = tag_avx, .fused = fused_avx2,
	.stitched = stitched_avx2, .stride = NARROW_STRIDE, .ctr_ahead = NARROW_STRIDE,
}, {
	{ "vaes-avx2", 700, NEEDS_AESNI | NEEDS_VAES | NEEDS_AVX2 },
	.table_size = sizeof(struct cwc_rows_table), .prepare = cwc_rows_prepare,
	.ctr = ctr_vaes_avx2, .hash = hash_avx2, .tag = tag_avx, .fused = fused_vaes_avx2,
	.stitched = stitched_vaes_avx2, .stride = NARROW_STRIDE, .ctr_ahead = NARROW_STRIDE,
}, {
	{ "vaes-ifma256", 750, NEEDS_AESNI | NEEDS_VAES | NEEDS_AVX2 | NEEDS_IFMA256 },
	.table_size = CWC_IFMA_SIZE(CWC_IFMA256_LANES), .prepare = cwc_ifma256_prepare,
	.ctr = ctr_vaes_avx2, .hash = hash_ifma256, .tag = tag_avx, .fused = fused_ifma256,
	.stride = CWC_IFMA256_STRIDE,
}, {
	{ "vaes-avx512", 800, NEEDS_AESNI | NEEDS_VAES | NEEDS_AVX512 | NEEDS_IFMA | NEEDS_VBMI },
	.table_size = CWC_IFMA_SIZE(CWC_IFMA_LANES), .prepare = cwc_ifma_prepare,
	.ctr = ctr_vaes_avx512, .hash = cwc_ifma_hash, .tag = tag_avx,
	.stitched = stitched_vaes_avx512, .stride = CWC_IFMA_STRIDE, .ctr_ahead = 768,
	.scattered = cwc_ifma_scattered, .packet = packet_avx512,
	.copy_packet_key = cwc_ifma_compact,
	.packet_key_size = sizeof(struct cwc_ifma_compact),
}, {} };

#endif /* _X86_CWC_H */
