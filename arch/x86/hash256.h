/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The SIMD cores of Auth256.  In the kernel, call them inside kernel_fpu_begin(). */
#ifndef _CWC_X86_HASH256_H
#define _CWC_X86_HASH256_H

#include <linux/linkage.h>

#include "../../lib/auth256-prf.h"
#include "../../lib/hash256.h"

/*
 * Adds to @sum the hash of the @len bytes at @m, a multiple of
 * HASH256_PAIR_SIZE, and of one more pair at @last unless that is NULL.  There
 * is at least one pair, and @r is as long as they are together.
 */
typedef void hash256_fn(u8 sum[HASH256_DIGEST_SIZE], const u8 *m, size_t len, const u8 *last,
			const u8 *r);

/* The same, with r the AES-256 key stream from block @counter, a multiple of 4. */
typedef void hash256_ctr_fn(u8 sum[HASH256_DIGEST_SIZE], const u8 *m, size_t len, const u8 *last,
			    const u32 round_keys[60], u64 counter);

/* AVX2, PCLMULQDQ and AES-NI. */
asmlinkage hash256_fn hash256_pclmul_avx2;
asmlinkage hash256_ctr_fn hash256_ctr_pclmul_avx2;

/* Those, VPCLMULQDQ and VAES. */
asmlinkage hash256_fn hash256_vpclmul_avx2;
asmlinkage hash256_ctr_fn hash256_ctr_vpclmul_avx2;

/* Those, GFNI, and AVX-512 F, BW, VL and VBMI. */
asmlinkage hash256_fn hash256_gfni_avx512;
asmlinkage hash256_ctr_fn hash256_ctr_gfni_avx512;

/* Writes the first @len bytes of the key stream, a positive multiple of 64.  AVX2 and AES-NI. */
asmlinkage void hash256_key_stream_aesni(u8 *out, size_t len, const u32 round_keys[60]);

/* As auth256_prf(), where @len is 16 or 32. */
asmlinkage void auth256_prf_avx2(const struct auth256_prf *prf, u8 first, const u8 *in, size_t len,
				 u8 out[AUTH256_PRF_SIZE]);

#endif /* _CWC_X86_HASH256_H */
