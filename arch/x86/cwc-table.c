// SPDX-License-Identifier: GPL-2.0-or-later
/* Fills the tables of cwc-table.h from their powers. */
#include "cwc-table.h"
#include "p127-table.h"

/* Returns 2^@n * @x, which modulo 2^127 - 1 is a rotation, for @n from 2 to 63. */
static __always_inline struct p127 shift(struct p127 x, unsigned int n)
{
	return (struct p127){ x.lo << n | x.hi >> (63 - n),
			      (x.hi << n | x.lo >> (64 - n)) & P127_HI_MASK };
}

void cwc_scalar_prepare(struct cwc_key *key)
{
	struct cwc_scalar_table *table = (void *)key->table;
	int i;

	for (i = 0; i < P127_POWERS; i++)
		table->shifted[i] = shift(table->powers[i], 48);
}

void cwc_avx_prepare(struct cwc_key *key)
{
	struct cwc_avx_table *table = (void *)key->table;
	u32 *column = table->rows + CWC_AVX_WORDS;
	int i, word;

	table->next_power = p127_reduce(p127_mul(table->powers[P127_POWERS - 1], table->powers[0]));
	for (i = 0; i < P127_POWERS; i++) {
		struct p127 x = table->powers[i];

		for (word = 0; word < 3; word++, x = shift(x, 32))
			p127_put_limbs26(--column, CWC_AVX_WORDS, x);
	}
}
