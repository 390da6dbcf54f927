/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The x86 cores of Hash256, for tests and benchmarks in user space. */
#pragma once
#include <linux/kernel.h>

#include "arch/x86/hash256.h"

struct hash256_core {
	const char *name;
	bool (*usable)(void);
	hash256_fn *hash;
	hash256_ctr_fn *hash_ctr;
	typeof(auth256_prf) *prf;
};

#ifdef __x86_64__
static inline bool hash256_has_pclmul(void)
{
	return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("pclmul") &&
	       __builtin_cpu_supports("aes");
}

static inline bool hash256_has_vpclmul(void)
{
	return hash256_has_pclmul() && __builtin_cpu_supports("vpclmulqdq") &&
	       __builtin_cpu_supports("vaes");
}

static inline bool hash256_has_gfni(void)
{
	return hash256_has_vpclmul() && __builtin_cpu_supports("gfni") &&
	       __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vl");
}
#endif

/* The best first, and then one with no name. */
static const struct hash256_core hash256_cores[] = {
#ifdef __x86_64__
	{ "gfni-avx512", hash256_has_gfni, hash256_gfni_avx512, hash256_ctr_gfni_avx512,
	  auth256_prf_avx2 },
	{ "vpclmul-avx2", hash256_has_vpclmul, hash256_vpclmul_avx2, hash256_ctr_vpclmul_avx2,
	  auth256_prf_avx2 },
	{ "pclmul-avx2", hash256_has_pclmul, hash256_pclmul_avx2, hash256_ctr_pclmul_avx2,
	  auth256_prf_avx2 },
#endif
	{}
};
