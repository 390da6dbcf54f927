/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * CWC-HASH with IFMA, around the implementations of cwc-avx512.S and cwc-ifma256.S.
 *
 * A vector is eight coefficients, one to a lane.  The vector that is i from the end of a
 * stride is multiplied by Kh^(8 i) in every lane, and then each lane's sum by one of
 * Kh^8 down to Kh.  So a packet reads 32 bytes of the table for 96 of its own, and
 * thousands of keys can share the caches.  With 256-bit registers, read four for eight.
 *
 * With X = 2^48, a coefficient is y0 + y1 X and a multiplier is k0 + k1 X + k2 X^2.  X^3 is
 * 2^17, so their product is c0 + c1 X + c2 X^2, a Toeplitz matrix times the coefficient:
 *
 *	c0 = k0 y0 + 2^17 k2 y1 = m0 - m1 + m2
 *	c1 = k1 y0 + k0 y1	= 2 m2 - m1
 *	c2 = k2 y0 + k1 y1	= 4 m2 - m1 - m3
 *
 * That takes four multiplications for six (Toom-Cook, transposed), by a row t of the table:
 *
 *	m0 = t0 y1		t0 = 2^17 k2 + (k1 - 3 k0) / 2
 *	m1 = t1 (y0 + y1)	t1 = k1 - 2 k0
 *	m2 = t2 (2 y0 + y1)	t2 = (k1 - k0) / 2
 *	m3 = t3 y0		t3 = 3 k1 - 2 k0 - k2
 *
 * All of it is linear, so a stride's m are summed first, and combined once.
 */
#ifndef _X86_CWC_IFMA_H
#define _X86_CWC_IFMA_H

#include <linux/linkage.h>

#include "../../lib/cwc.h"
#include "offsets.h"

#define CWC_IFMA_LANES		8
#define CWC_IFMA256_LANES	4
#define CWC_IFMA_VECTORS	32
#define CWC_IFMA_STRIDE		(CWC_IFMA_VECTORS * CWC_IFMA_LANES * CWC_COEFF_SIZE)
#define CWC_IFMA256_STRIDE	(CWC_IFMA_VECTORS * CWC_IFMA256_LANES * CWC_COEFF_SIZE)
#define CWC_IFMA_LIMB_MASK	(BIT_ULL(48) - 1)

/* Three vectors lie just before this: the limbs of each lane's power. */
struct cwc_ifma_multipliers {
	u64 rows[CWC_IFMA_VECTORS - 1][4];	/* for Kh^8, Kh^16 and so on */
	struct p127 stride_power;
};

/* The table with four lanes is small enough to lie in a tfm, which spares a packet one wait. */
#define CWC_IFMA_OFFSET(lanes)	(P127_POWERS * sizeof(struct p127) + 3 * (lanes) * sizeof(u64))
#define CWC_IFMA_SIZE(lanes)	(CWC_IFMA_OFFSET(lanes) + sizeof(struct cwc_ifma_multipliers))

/* A hash as four words below 2^58, named for their weights. */
struct cwc_ifma_sums {
	u64 bit0, bit48, bit96, bit21;
};

/* A packet's associated data and its text fit a stride. */
#define CWC_PACKET_MAX		(CWC_IFMA_STRIDE - CWC_COEFF_SIZE)
#define CWC_PACKET256_MIN	40
#define CWC_PACKET256_MAX	(CWC_IFMA256_STRIDE - CWC_COEFF_SIZE)

/* A packet reads a row for each vector after its first, so this serves CWC_COMPACT_MAX bytes. */
#define CWC_COMPACT_VECTORS	16
#define CWC_COMPACT_MAX		((CWC_COMPACT_VECTORS * CWC_IFMA_LANES - 1) * CWC_COEFF_SIZE)

struct cwc_ifma_compact {
	u64 lanes[3 * CWC_IFMA_LANES];
	u64 rows[CWC_COMPACT_VECTORS - 1][4];
	u32 rounds;
	u32 round_keys[AES_MAX_KEYLENGTH_U32] __aligned(16);
};

ASSERT_OFFSET(cwc_ifma_multipliers, rows[0], IFMA_ROWS);
ASSERT_OFFSET(cwc_ifma_multipliers, rows[1], IFMA_ROWS + IFMA_ROW_SIZE);
ASSERT_OFFSET(cwc_ifma_multipliers, stride_power, IFMA_STRIDE_POWER);
ASSERT_OFFSET(cwc_ifma_sums, bit0, SUMS_BIT0);
ASSERT_OFFSET(cwc_ifma_sums, bit48, SUMS_BIT48);
ASSERT_OFFSET(cwc_ifma_sums, bit96, SUMS_BIT96);
ASSERT_OFFSET(cwc_ifma_sums, bit21, SUMS_BIT21);
ASSERT_OFFSET(cwc_segment, in, RUN_IN);
ASSERT_OFFSET(cwc_segment, out, RUN_OUT);
ASSERT_OFFSET(cwc_segment, len, RUN_LEN);
static_assert(sizeof(struct cwc_segment) == RUN_SIZE);
static_assert(CWC_IFMA_SIZE(CWC_IFMA_LANES) <= sizeof_field(struct cwc_key, table));

static inline struct cwc_ifma_multipliers *cwc_ifma_table(const struct cwc_key *key,
							  unsigned int lanes)
{
	return (void *)key->table + CWC_IFMA_OFFSET(lanes);
}

asmlinkage void cwc_ctr_runs_avx512(const u32 *round_keys, u32 rounds,
				    const struct cwc_counter *counter,
				    const struct cwc_segment *segs, size_t len);
asmlinkage void cwc_dot_avx512(const struct cwc_ifma_multipliers *m, const struct cwc_segment *segs,
			       size_t at, size_t len, size_t side, struct cwc_ifma_sums *sums);
asmlinkage void cwc_seal_avx512(const struct cwc_ifma_multipliers *m, const u32 *round_keys,
				u32 rounds, const struct cwc_message *msg);
asmlinkage bool cwc_open_avx512(const struct cwc_ifma_multipliers *m, const u32 *round_keys,
				u32 rounds, const struct cwc_message *msg);

#define DECLARE_IFMA256(form)									\
asmlinkage void cwc_dot_ifma256_##form(const struct cwc_ifma_multipliers *m, const u8 *data,	\
				       size_t len, struct cwc_ifma_sums *sums);			\
asmlinkage void cwc_tag_ifma256_##form(const struct cwc_ifma_multipliers *m,			\
				       const u32 *round_keys, u32 rounds,			\
				       const struct cwc_message *msg, u8 *tag, const u8 *ciphertext)

DECLARE_IFMA256(evex);
DECLARE_IFMA256(vex);

/* Calls the form of such a function that this CPU has. */
#define IFMA256(name, args...) \
	(x86_has_avx_ifma() ? cwc_##name##_ifma256_vex(args) : cwc_##name##_ifma256_evex(args))

/* @k is reduced. */
void cwc_ifma_set_row(u64 row[4], struct p127 k);

/* Steps of struct cwc_impl. */
void cwc_ifma_prepare(struct cwc_key *key);
void cwc_ifma256_prepare(struct cwc_key *key);
void cwc_ifma_compact(const struct cwc_key *key, void *packet_key);
void cwc_ifma_hash(const struct cwc_key *key, const u8 *data, size_t len, struct p127 *h);
void cwc_ifma256_hash(const struct cwc_key *key, const u8 *data, size_t len, struct p127 *h);
void cwc_ifma_scattered(const struct cwc_key *key, bool seal, const struct cwc_counter *counter,
			const struct cwc_segment *segs, size_t len, struct p127 *h);

#endif /* _X86_CWC_IFMA_H */
