/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tables of the x86 CWC cores that lack IFMA.  Filling one needs no FPU. */
#ifndef _X86_CWC_TABLE_H
#define _X86_CWC_TABLE_H

#include <crypto/cwc.h>

#include "offsets.h"

/* Powers ascend and rows descend.  A tail reads past a row's end, for words that are zero. */
#define CWC_AVX_WORDS (3 * P127_POWERS)

struct cwc_scalar_table {
	struct p127 powers[P127_POWERS];
	struct p127 shifted[P127_POWERS];	/* times 2^48 */
};

struct cwc_avx_table {
	struct p127 powers[P127_POWERS];
	struct p127 next_power;		/* for a packet's header, before a whole stride */
	u32 rows[5 * CWC_AVX_WORDS + 8] __aligned(64);
};

ASSERT_OFFSET(cwc_scalar_table, powers, TABLE_POWERS);
ASSERT_OFFSET(cwc_scalar_table, shifted, TABLE_SHIFTED);
ASSERT_OFFSET(cwc_avx_table, powers, TABLE_POWERS);
ASSERT_OFFSET(cwc_avx_table, next_power, TABLE_POWERS + P127_POWERS * sizeof(struct p127));
ASSERT_OFFSET(cwc_avx_table, rows, TABLE_ROWS);
static_assert(sizeof(struct cwc_avx_table) <= sizeof_field(struct cwc_key, table));

void cwc_scalar_prepare(struct cwc_key *key);
void cwc_avx_prepare(struct cwc_key *key);

#endif /* _X86_CWC_TABLE_H */
