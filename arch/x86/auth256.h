/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The x86-64 implementations, for lib/auth256.c.  The assembly has each routine's contract. */
#ifndef _CWC_X86_AUTH256_H
#define _CWC_X86_AUTH256_H

#include <linux/linkage.h>

#include "../../lib/auth256.h"
#include "offsets.h"

ASSERT_OFFSET(blake2s_ctx, h, PRF_H);

asmlinkage void hash256_key_stream_aesni(u8 *out, size_t len, const u32 round_keys[60]);
asmlinkage void auth256_prf_avx2(const struct blake2s_ctx *prf, u8 first, const u8 *in,
				 size_t len, u8 *out);

static void key_stream_aesni(u8 *out, size_t len, const struct aes_enckey *aes)
{
	hash256_key_stream_aesni(out, len, aes->k.rndkeys);
}

#define DEFINE_HASH(isa)								\
asmlinkage void hash256_##isa(u8 *sum, const u8 *m, size_t len, const u8 *last, const u8 *r); \
asmlinkage void hash256_ctr_##isa(u8 *sum, const u8 *m, size_t len, const u8 *last,	\
				  const u32 round_keys[60], u64 counter);		\
static void hash_##isa(struct hash256_state *state, const struct hash256_span *span)	\
{											\
	if (span->r)									\
		hash256_##isa(state->sum, span->m, span->len, span->last, span->r);	\
	else										\
		hash256_ctr_##isa(state->sum, span->m, span->len, span->last,		\
				  span->aes->k.rndkeys, span->counter);			\
}

DEFINE_HASH(pclmul_avx2)
DEFINE_HASH(vpclmul_avx2)
DEFINE_HASH(gfni_avx512)

#define NARROW	(NEEDS_AVX2 | NEEDS_PCLMUL | NEEDS_AESNI)
#define WIDE	(NARROW | NEEDS_VPCLMUL | NEEDS_VAES)

const struct auth256_impl auth256_impls[] = {
	PORTABLE_IMPL,
	{ { "sse2", 200, NEEDS_SSE2 }, SLICED(128) },
	{ { "pclmul-avx2", 300, NARROW },
	  hash_pclmul_avx2, key_stream_aesni, auth256_prf_avx2, SLICED(256) },
	{ { "vpclmul-avx2", 400, WIDE },
	  hash_vpclmul_avx2, key_stream_aesni, auth256_prf_avx2, SLICED(256) },
	{ { "gfni-avx512", 500, WIDE | NEEDS_AVX512 | NEEDS_VBMI | NEEDS_GFNI },
	  hash_gfni_avx512, key_stream_aesni, auth256_prf_avx2, SLICED(512) },
	{}
};

#endif /* _CWC_X86_AUTH256_H */
