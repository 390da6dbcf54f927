/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The table of the implementations whose vector multipliers take 32 bits.
 *
 * A coefficient is three big-endian 32-bit words, so
 *
 *	coefficient * Kh^i = w0 (2^64 Kh^i) + w1 (2^32 Kh^i) + w2 Kh^i
 *
 * The table has such a multiplier for each word of a stride, as five limbs of 26 bits, and a
 * row for each limb.  So the message needs no shuffling, and a coefficient may straddle two
 * vectors.
 *
 * Entry n of a row belongs to word n of a stride, so a row begins with 2^64 Kh^16 and
 * ends with Kh.
 */
#ifndef _LIB_CWC_ROWS_H
#define _LIB_CWC_ROWS_H

#include <crypto/cwc.h>

#define CWC_ROW_WORDS (3 * P127_POWERS)

struct cwc_rows_table {
	struct p127 powers[P127_POWERS];
	struct p127 next_power;		/* Kh^17, for a header that precedes a whole stride */
	/* A last, partial vector reads past its row's end, and multiplies that by zeros. */
	u32 rows[5 * CWC_ROW_WORDS + 8] __aligned(64);
};

static_assert(sizeof(struct cwc_rows_table) <= sizeof_field(struct cwc_key, table));

/* Fills the table, as those implementations' prepare() step.  It needs no FPU. */
void cwc_rows_prepare(struct cwc_key *key);

#endif /* _LIB_CWC_ROWS_H */
