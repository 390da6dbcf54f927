/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The x86-64 implementations, for lib/panama.c.  The assembly has each routine's contract. */
#ifndef _CWC_X86_PANAMA_H
#define _CWC_X86_PANAMA_H

#include <linux/linkage.h>

#include "../../lib/panama.h"
#include "offsets.h"

ASSERT_OFFSET(panama_state, b, PANAMA_B);
ASSERT_OFFSET(panama_state, a, PANAMA_A);
ASSERT_OFFSET(panama_state, tap, PANAMA_TAP);

asmlinkage void panama_push_avx2(struct panama_state *state, const u8 *src, size_t blocks);
asmlinkage void panama_push_avx512(struct panama_state *state, const u8 *src, size_t blocks);
asmlinkage void panama_pull_avx2(struct panama_state *state, u8 *dst, const u8 *src, size_t blocks);
asmlinkage void panama_pull_avx512(struct panama_state *state, u8 *dst, const u8 *src,
				   size_t blocks);

const struct panama_impl panama_impls[] = {
	PORTABLE_IMPL,
	{ { "avx2", 300, NEEDS_AVX2 }, panama_push_avx2, panama_pull_avx2 },
	{ { "avx512", 400, NEEDS_AVX512 }, panama_push_avx512, panama_pull_avx512 },
	{}
};

#endif /* _CWC_X86_PANAMA_H */
