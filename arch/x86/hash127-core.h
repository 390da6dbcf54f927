/* SPDX-License-Identifier: GPL-2.0-or-later */
/* hash127's whole strides, for x86-64. */
#ifndef _X86_HASH127_CORE_H
#define _X86_HASH127_CORE_H

#include <crypto/hash127.h>
#include <linux/linkage.h>

/*
 * The assembly knows this layout.  It flips each word's sign bit, which adds
 * 2^31 to it, and @bias takes that off again.
 */
struct hash127_table {
	struct p127 step;	/* r to the power of the stride */
	struct p127 bias;
	u64 stride;		/* in bytes */
	/* For each eight words, in the message's order, the limbs of their powers. */
	union {
		u32 avx2[5][8];	/* radix 2^26 */
		u64 ifma[3][8];	/* radix 2^52 */
	} vectors[] __aligned(64);
};

#define HASH127_TABLE_SIZE(words) (64 + (words) * 24)

/* @words, the stride, is 32 or 64.  These need no FPU. */
void hash127_fill_avx2(struct hash127_table *table, unsigned int words, const struct p127 *powers);
void hash127_fill_ifma(struct hash127_table *table, unsigned int words, const struct p127 *powers);

/* As hash127_generic(), for one or more whole strides. */
asmlinkage struct p127 hash127_avx2(const struct hash127_table *table, const u8 *words, size_t len,
				    struct p127 h);
asmlinkage struct p127 hash127_ifma(const struct hash127_table *table, const u8 *words, size_t len,
				    struct p127 h);

#endif /* _X86_HASH127_CORE_H */
