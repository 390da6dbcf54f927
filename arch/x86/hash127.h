/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The x86-64 implementations, for lib/hash127.c.  The assembly has each routine's contract. */
#ifndef _X86_HASH127_H
#define _X86_HASH127_H

#include <linux/linkage.h>

#include "hash127-table.h"

asmlinkage struct p127 hash127_avx2(const void *table, const u8 *words, size_t len, struct p127 h);
asmlinkage struct p127 hash127_ifma(const void *table, const u8 *words, size_t len, struct p127 h);

const struct hash127_impl hash127_impls[] = {
	PORTABLE_IMPL,
	{ { "avx2", 300, NEEDS_AVX2 }, hash127_fill_avx2, hash127_avx2 },
	{ { "ifma-avx512", 400, NEEDS_AVX512 | NEEDS_IFMA }, hash127_fill_ifma, hash127_ifma },
	{}
};

#endif /* _X86_HASH127_H */
