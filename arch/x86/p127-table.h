/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Cutting residues into the limbs that the vector multipliers take. */
#ifndef _X86_P127_TABLE_H
#define _X86_P127_TABLE_H

#include <crypto/p127.h>

#include "offsets.h"

ASSERT_OFFSET(p127, lo, WORD_LO);
ASSERT_OFFSET(p127, hi, WORD_HI);

/* Returns limb @i of @x, in radix 2^@bits.  Both are constants. */
static __always_inline u64 p127_limb(struct p127 x, unsigned int i, unsigned int bits)
{
	return (u64)(wide_make(x.lo, x.hi) >> (i * bits)) & (BIT_ULL(bits) - 1);
}

/* Writes a column of _dot26's table, whose rows have @row entries. */
static __always_inline void p127_put_limbs26(u32 *column, unsigned int row, struct p127 x)
{
	column[0 * row] = p127_limb(x, 0, 26);
	column[1 * row] = p127_limb(x, 1, 26);
	column[2 * row] = p127_limb(x, 2, 26);
	column[3 * row] = p127_limb(x, 3, 26);
	column[4 * row] = p127_limb(x, 4, 26);
}

#endif /* _X86_P127_TABLE_H */
