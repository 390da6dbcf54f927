/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The x86-64 cores, for lib/cwc.c.  The assembly has each routine's contract. */
#ifndef _X86_CWC_H
#define _X86_CWC_H

#include "../../lib/cwc.h"
#include "cwc-ifma.h"
#include "cwc-table.h"

struct cwc_ctr_job {
	struct cwc_counter counter;
	const u32 *round_keys;
	u32 rounds;
	const u8 *src;
	u8 *dst;
};

ASSERT_OFFSET(cwc_counter, lo, WORD_LO);
ASSERT_OFFSET(cwc_counter, hi, WORD_HI);
ASSERT_OFFSET(cwc_ctr_job, counter, JOB_COUNTER);
ASSERT_OFFSET(cwc_ctr_job, round_keys, JOB_KEYS);
ASSERT_OFFSET(cwc_ctr_job, rounds, JOB_ROUNDS);
ASSERT_OFFSET(cwc_ctr_job, src, JOB_SRC);
ASSERT_OFFSET(cwc_ctr_job, dst, JOB_DST);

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
DEFINE_STITCHED(vaes_avx512, offsetof(struct cwc_ifma_table, multipliers))

static __always_inline int packet_avx512(const struct cwc_key *key, const void *excerpt, bool seal,
					 const struct cwc_message *msg)
{
	const struct cwc_ifma_excerpt *copy = excerpt;
	const void *multipliers, *round_keys;
	struct cwc_packet packet __uninitialized;
	struct p127 piece;

	if (!cwc_is_short_piece(msg->ad_len) || !msg->len || msg->len > CWC_PACKET_MAX)
		return -EAGAIN;
	piece = cwc_short_piece(msg->ad, msg->ad_len);
	packet = (struct cwc_packet){
		msg->counter, { piece.lo & CWC_IFMA_LIMB_MASK, piece.hi << 16 | piece.lo >> 48 },
		msg->len, msg->ad_len, msg->tag, .tag_mask = BIT(msg->tag_len) - 1,
	};
	if (copy && msg->len <= CWC_EXCERPT_MAX) {
		multipliers = copy->multipliers;
		round_keys = copy->round_keys;
		packet.rounds = copy->rounds;
	} else {
		multipliers = &cwc_ifma_table(key)->multipliers;
		round_keys = KEYS(key);
		packet.rounds = ROUNDS(key);
	}
	if (!seal)
		return cwc_open_avx512(multipliers, round_keys, &packet, msg->in, msg->out) ?
		       0 : -EBADMSG;
	cwc_seal_avx512(multipliers, round_keys, &packet, msg->in, msg->out);
	return 0;
}

/* Without IFMA, a stride has a piece for each power, and sealing runs a stride ahead. */
#define NARROW_STRIDE (P127_POWERS * CWC_PIECE_SIZE)

const struct cwc_core cwc_cores[] = { PORTABLE_CORE, {
	{ "aesni", 400, NEEDS_AESNI },
	.table_size = sizeof(struct cwc_scalar_table), .prepare = cwc_scalar_prepare,
	.ctr = ctr_sse, .hash = portable_hash, .tag = tag_sse,
	.stitched = stitched_sse, .stride = NARROW_STRIDE, .lead = NARROW_STRIDE,
}, {
	{ "aesni-avx", 500, NEEDS_AESNI | NEEDS_AVX },
	.table_size = sizeof(struct cwc_avx_table), .prepare = cwc_avx_prepare,
	.ctr = ctr_avx, .hash = hash_avx, .tag = tag_avx,
	.stitched = stitched_avx, .stride = NARROW_STRIDE, .lead = NARROW_STRIDE,
}, {
	{ "aesni-avx2", 600, NEEDS_AESNI | NEEDS_AVX2 },
	.table_size = sizeof(struct cwc_avx_table), .prepare = cwc_avx_prepare,
	.ctr = ctr_avx, .hash = hash_avx2, .tag = tag_avx,
	.stitched = stitched_avx2, .stride = NARROW_STRIDE, .lead = NARROW_STRIDE,
}, {
	{ "vaes-avx2", 700, NEEDS_AESNI | NEEDS_VAES | NEEDS_AVX2 },
	.table_size = sizeof(struct cwc_avx_table), .prepare = cwc_avx_prepare,
	.ctr = ctr_vaes_avx2, .hash = hash_avx2, .tag = tag_avx,
	.stitched = stitched_vaes_avx2, .stride = NARROW_STRIDE, .lead = NARROW_STRIDE,
}, {
	{ "vaes-avx512", 800, NEEDS_AESNI | NEEDS_VAES | NEEDS_AVX512 | NEEDS_IFMA | NEEDS_VBMI },
	.table_size = sizeof(struct cwc_ifma_table), .prepare = cwc_ifma_prepare,
	.ctr = ctr_vaes_avx512, .hash = cwc_ifma_hash, .tag = tag_avx,
	.stitched = stitched_vaes_avx512, .stride = CWC_IFMA_STRIDE, .lead = 768,
	.scattered = cwc_ifma_scattered, .packet = packet_avx512,
	.excerpt = cwc_ifma_excerpt, .excerpt_size = sizeof(struct cwc_ifma_excerpt),
}, {} };

#endif /* _X86_CWC_H */
