/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Cutting residues into the limbs that the vector multipliers take. */
#ifndef _LIB_P127_TABLE_H
#define _LIB_P127_TABLE_H

#include <crypto/p127.h>

/* Returns 2^@n * @x, which for a reduced @x is a rotation, for @n from 2 to 63. */
static __always_inline struct p127 p127_shift(struct p127 x, unsigned int n)
{
	return (struct p127){ x.lo << n | x.hi >> (63 - n),
			      (x.hi << n | x.lo >> (64 - n)) & P127_HI_MASK };
}

/* Returns limb @i of @x, in radix 2^@bits.  Both are constants. */
static __always_inline u64 p127_limb(struct p127 x, unsigned int i, unsigned int bits)
{
	unsigned int at = i * bits % 64;
	u64 word = i * bits < 64 ? x.lo >> at | x.hi << 1 << (63 - at) : x.hi >> at;

	return word & (BIT_ULL(bits) - 1);
}

/* Writes five limbs of 26 bits down a column of a table, whose rows have @row entries. */
static __always_inline void p127_put_limbs26(u32 *column, unsigned int row, struct p127 x)
{
	column[0 * row] = p127_limb(x, 0, 26);
	column[1 * row] = p127_limb(x, 1, 26);
	column[2 * row] = p127_limb(x, 2, 26);
	column[3 * row] = p127_limb(x, 3, 26);
	column[4 * row] = p127_limb(x, 4, 26);
}

#endif /* _LIB_P127_TABLE_H */
