// SPDX-License-Identifier: GPL-2.0-or-later
#include "cwc-rows.h"
#include "p127-table.h"

void cwc_rows_prepare(struct cwc_key *key)
{
	struct cwc_rows_table *table = (void *)key->table;
	u32 *column = table->rows + CWC_ROW_WORDS;
	int i, word;

	table->next_power = p127_reduce(p127_mul(table->powers[P127_POWERS - 1], table->powers[0]));
	for (i = 0; i < P127_POWERS; i++) {
		struct p127 x = table->powers[i];

		for (word = 0; word < 3; word++, x = p127_shift(x, 32))
			p127_put_limbs26(--column, CWC_ROW_WORDS, x);
	}
}
