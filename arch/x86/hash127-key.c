// SPDX-License-Identifier: GPL-2.0-or-later
/* The tables of the x86 hash127 cores. */
#include "hash127-core.h"
#include "p127-table.h"

static __always_inline void fill(struct hash127_table *table, unsigned int words,
				 const struct p127 *powers, bool ifma)
{
	const struct p127 minus_2_31 = { ~BIT_ULL(31), P127_HI_MASK };
	struct p127 power, zero = {}, base = powers[P127_STRIDE - 1];
	p127_wide low = 0, high = 0;	/* the powers' sum */
	unsigned int i;

	for (i = 0; i < words; i++) {
		unsigned int vector = (words - 1 - i) / 8, lane = (words - 1 - i) % 8;

		power = powers[i % P127_STRIDE];
		if (i >= P127_STRIDE)
			power = p127_mul(power, base);
		if (i % P127_STRIDE == P127_STRIDE - 1)
			base = p127_reduce(power);
		low += power.lo;
		high += power.hi;

		if (ifma) {
			table->vectors[vector].ifma[0][lane] = p127_limb(power, 0, 52);
			table->vectors[vector].ifma[1][lane] = p127_limb(power, 1, 52);
			table->vectors[vector].ifma[2][lane] = p127_limb(power, 2, 52);
		} else {
			p127_put_limbs26((u32 *)&table->vectors[vector] + lane, 8, power);
		}
	}
	table->step = base;
	table->bias = p127_mul(p127_horner(zero, zero, low, high), minus_2_31);
	table->stride = 4 * words;
}

void hash127_fill_avx2(struct hash127_table *table, unsigned int words, const struct p127 *powers)
{
	fill(table, words, powers, false);
}

void hash127_fill_ifma(struct hash127_table *table, unsigned int words, const struct p127 *powers)
{
	fill(table, words, powers, true);
}
