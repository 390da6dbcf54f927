// SPDX-License-Identifier: GPL-2.0-or-later
/* The x86 drivers of auth256.ko. */
#include <crypto/algapi.h>
#include <linux/module.h>

#include "../../crypto/auth256.h"
#include "features.h"
#include "hash256.h"

/* Inlined with constant cores, so that the calls are direct. */
static __always_inline bool hash_span(u8 *sum, const struct hash256_span *span,
				      hash256_fn *core, hash256_ctr_fn *ctr_core)
{
	if (unlikely(!crypto_simd_usable()))
		return false;
	kernel_fpu_begin();
	if (span->r)
		core(sum, span->m, span->len, span->last, span->r);
	else
		ctr_core(sum, span->m, span->len, span->last, span->aes->k.rndkeys, span->counter);
	kernel_fpu_end();
	return true;
}

static bool fill_cache(u8 cache[HASH256_CACHE_SIZE], const struct aes_enckey *aes)
{
	if (!crypto_simd_usable())
		return false;
	kernel_fpu_begin();
	hash256_key_stream_aesni(cache, HASH256_CACHE_SIZE, aes->k.rndkeys);
	kernel_fpu_end();
	return true;
}

static bool prf_avx2(const struct auth256_prf *prf, u8 first, const u8 *in, size_t len, u8 *out)
{
	if (unlikely(!crypto_simd_usable()))
		return false;
	kernel_fpu_begin();
	auth256_prf_avx2(prf, first, in, len, out);
	kernel_fpu_end();
	return true;
}

#define DEFINE_DRIVER(id, suffix, prio)							\
static bool hash_##id(u8 sum[HASH256_DIGEST_SIZE], const struct hash256_span *span)	\
{											\
	return hash_span(sum, span, hash256_##id, hash256_ctr_##id);			\
}											\
static struct auth256_driver id = {							\
	.name = suffix, .priority = prio, .hash = hash_##id, .fill_cache = fill_cache,	\
	.prf = prf_avx2,								\
};											\
MODULE_ALIAS_CRYPTO("hash256-" suffix);							\
MODULE_ALIAS_CRYPTO("auth256-" suffix);							\
MODULE_ALIAS_CRYPTO("auth256wc-" suffix)

DEFINE_DRIVER(pclmul_avx2, "pclmul-avx2", 300);
DEFINE_DRIVER(vpclmul_avx2, "vpclmul-avx2", 400);
DEFINE_DRIVER(gfni_avx512, "gfni-avx512", 500);

/* A driver that fails is left out, and the rest carry on. */
void __init auth256_add_arch_drivers(void)
{
	if (!x86_has_avx2() || !boot_cpu_has(X86_FEATURE_PCLMULQDQ) ||
	    !boot_cpu_has(X86_FEATURE_AES))
		return;
	auth256_add_driver(&pclmul_avx2);

	if (!boot_cpu_has(X86_FEATURE_VPCLMULQDQ) || !boot_cpu_has(X86_FEATURE_VAES))
		return;
	auth256_add_driver(&vpclmul_avx2);

	if (!x86_has_avx512() || !boot_cpu_has(X86_FEATURE_AVX512VBMI) ||
	    !boot_cpu_has(X86_FEATURE_GFNI))
		return;
	gfni_avx512.priority = x86_zmm_priority(gfni_avx512.priority);
	auth256_add_driver(&gfni_avx512);
}
