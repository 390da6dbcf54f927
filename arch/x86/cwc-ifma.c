// SPDX-License-Identifier: GPL-2.0-or-later
/* The scalar side of CWC-HASH with IFMA: its table, and Horner's rule between strides. */
#include <linux/string.h>

#include "cwc-ifma.h"
#include "../../lib/p127-table.h"

/*
 * Borrowing makes k0 negative, k1 - k0 even and k1 above X.  Then each t is a whole
 * number from 0 to 11 X, which IFMA can take.
 */
void cwc_ifma_set_row(u64 row[4], struct p127 k)
{
	s64 k0 = p127_limb(k, 0, 48), k1 = p127_limb(k, 1, 48), k2 = p127_limb(k, 2, 48);
	u64 borrow = 2 - ((k0 ^ k1) & 1);

	k0 -= borrow << 48;
	k1 += borrow + BIT_ULL(48);
	k2 -= 1;
	row[2] = (k1 - k0) >> 1;
	row[0] = k2 * (1 << 17) + row[2] - k0;
	row[1] = k1 - 2 * k0;
	row[3] = 3 * k1 - 2 * k0 - k2;
}

/* The inverse of that. */
static struct p127 row_multiplier(const u64 row[4])
{
	s64 k0 = 2 * row[2] - row[1];
	u64 k1 = (4 * row[2] - row[1] + (k0 >> 48)) & CWC_IFMA_LIMB_MASK;
	u64 k2 = 8 * row[2] - row[1] - row[3] + 1;

	return (struct p127){ k1 << 48 | (k0 & CWC_IFMA_LIMB_MASK), k2 << 32 | k1 >> 16 };
}

/* Returns row @i's multiplier, reduced, from the rows before it. */
static struct p127 next_multiplier(const struct cwc_ifma_multipliers *m, unsigned int i)
{
	return p127_reduce(p127_mul(row_multiplier(m->rows[i / 2]),
				    row_multiplier(m->rows[(i - 1) / 2])));
}

/* Lane i of a vector has its coefficient number @pieces[i]. */
static void prepare(struct cwc_key *key, const u8 *pieces, unsigned int lanes)
{
	struct cwc_ifma_multipliers *m = cwc_ifma_table(key, lanes);
	u64 *limbs = (void *)key->table + sizeof(key->powers);
	int i;

	for (i = 0; i < lanes; i++) {
		struct p127 power = key->powers[lanes - 1 - pieces[i]];

		limbs[i] = p127_limb(power, 0, 48);
		limbs[lanes + i] = p127_limb(power, 1, 48);
		limbs[2 * lanes + i] = p127_limb(power, 2, 48);
	}
	cwc_ifma_set_row(m->rows[0], key->powers[lanes - 1]);
	for (i = 1; i < ARRAY_SIZE(m->rows); i++)
		cwc_ifma_set_row(m->rows[i], next_multiplier(m, i));
	m->stride_power = next_multiplier(m, i);
}

void cwc_ifma_prepare(struct cwc_key *key)
{
	prepare(key, (const u8[]){ 0, 4, 1, 5, 2, 6, 3, 7 }, CWC_IFMA_LANES);
}

void cwc_ifma256_prepare(struct cwc_key *key)
{
	prepare(key, (const u8[]){ 0, 1, 3, 2 }, CWC_IFMA256_LANES);
}

void cwc_ifma_compact(const struct cwc_key *key, void *packet_key)
{
	struct cwc_ifma_compact *copy = packet_key;

	memcpy(copy->lanes, key->table + sizeof(key->powers), sizeof(copy->lanes));
	memcpy(copy->rows, cwc_ifma_table(key, CWC_IFMA_LANES)->rows, sizeof(copy->rows));
	memcpy(copy->round_keys, cwc_aes(key)->k.rndkeys, sizeof(copy->round_keys));
	copy->rounds = cwc_aes(key)->nrounds;
}

/* Returns Kh^n, reduced, for the n coefficients in @len bytes of a stride. */
static __always_inline struct p127 key_power(const struct cwc_key *key, unsigned int lanes,
					     unsigned int len)
{
	unsigned int n = DIV_ROUND_UP(len, CWC_COEFF_SIZE), vectors = (n - 1) / lanes;

	if (n <= P127_POWERS)
		return key->powers[n - 1];
	if (n == CWC_IFMA_VECTORS * lanes)
		return cwc_ifma_table(key, lanes)->stride_power;
	return p127_reduce(p127_mul(key->powers[(n - 1) % lanes],
				    row_multiplier(cwc_ifma_table(key, lanes)->rows[vectors - 1])));
}

/* Returns @h * @r + @sums, for a reduced @r, and wipes @sums. */
static __always_inline struct p127 fold(struct p127 h, struct p127 r, struct cwc_ifma_sums *sums)
{
	p127_wide a = wide_mac(wide_make(sums->bit0, 0), sums->bit21, BIT_ULL(21));

	h = p127_horner(h, r, wide_mac(a, sums->bit48, BIT_ULL(48)),
			wide_mul(sums->bit96, BIT_ULL(32)));
	memzero_explicit(sums, sizeof(*sums));
	return h;
}

static noinline struct p127 hash(const struct cwc_key *key, const struct cwc_segment *segs,
				 size_t side, size_t len, struct p127 h)
{
	for (size_t at = 0; at < len; at += CWC_IFMA_STRIDE) {
		unsigned int n = min_t(size_t, len - at, CWC_IFMA_STRIDE);
		struct p127 power = key_power(key, CWC_IFMA_LANES, n);
		struct cwc_ifma_sums sums;

		cwc_dot_avx512(cwc_ifma_table(key, CWC_IFMA_LANES), segs, at, n, side, &sums);
		h = fold(h, power, &sums);
	}
	return h;
}

static noinline struct p127 hash256(const struct cwc_key *key, const u8 *data, size_t len,
				    struct p127 h)
{
	for (unsigned int n; len > CWC_IFMA256_LANES * CWC_COEFF_SIZE; data += n, len -= n) {
		struct cwc_ifma_sums sums;
		struct p127 power;

		n = min_t(size_t, len, CWC_IFMA256_STRIDE);
		power = key_power(key, CWC_IFMA256_LANES, n);
		IFMA256(dot, cwc_ifma_table(key, CWC_IFMA256_LANES), data, n, &sums);
		h = fold(h, power, &sums);
	}
	return len ? cwc_hash_generic(key->powers, data, len, h) : h;
}

DEFINE_WIPE_STACK(wipe_stack, 544)

void cwc_ifma_hash(const struct cwc_key *key, const u8 *data, size_t len, struct p127 *h)
{
	*h = hash(key, &(struct cwc_segment){ data, .len = len }, RUN_IN, len, *h);
	wipe_stack();
}

void cwc_ifma256_hash(const struct cwc_key *key, const u8 *data, size_t len, struct p127 *h)
{
	*h = hash256(key, data, len, *h);
	wipe_stack();
}

void cwc_ifma_scattered(const struct cwc_key *key, bool seal, const struct cwc_counter *counter,
			const struct cwc_segment *segs, size_t len, struct p127 *h)
{
	const struct aes_enckey *aes = cwc_aes(key);

	if (seal)
		cwc_ctr_runs_avx512(aes->k.rndkeys, aes->nrounds, counter, segs, len);
	*h = hash(key, segs, seal ? RUN_OUT : RUN_IN, len, *h);
	wipe_stack();
	if (!seal)
		cwc_ctr_runs_avx512(aes->k.rndkeys, aes->nrounds, counter, segs, len);
}
