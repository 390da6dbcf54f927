/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The x86-64 cores, for lib/panama.c.  The assembly has each routine's contract. */
#ifndef _CWC_X86_PANAMA_H
#define _CWC_X86_PANAMA_H

#include <linux/linkage.h>

#include "../../lib/panama.h"
#include "offsets.h"

ASSERT_OFFSET(panama_state, b, PANAMA_B);
ASSERT_OFFSET(panama_state, a, PANAMA_A);
ASSERT_OFFSET(panama_state, tap, PANAMA_TAP);

#define DEFINE_STEPS(isa)								\
asmlinkage void panama_push_##isa(struct panama_state *state, const u8 *src, size_t blocks); \
asmlinkage void panama_pull_##isa(struct panama_state *state, u8 *dst, const u8 *src,	\
				  size_t blocks);					\
static void push_##isa(struct panama_state *state, const u8 *src, size_t blocks)	\
{											\
	panama_push_##isa(state, src, blocks);						\
}											\
static void pull_##isa(struct panama_state *state, u8 *dst, const u8 *src, size_t blocks) \
{											\
	panama_pull_##isa(state, dst, src, blocks);					\
}

DEFINE_STEPS(avx2)
DEFINE_STEPS(avx512)

const struct panama_core panama_cores[] = {
	PORTABLE_CORE,
	{ { "avx2", 300, NEEDS_AVX2 }, push_avx2, pull_avx2 },
	{ { "avx512", 400, NEEDS_AVX512 }, push_avx512, pull_avx512 },
	{}
};

#endif /* _CWC_X86_PANAMA_H */
