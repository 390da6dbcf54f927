/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which vector registers the glue code may use. */
#ifndef _CWC_X86_FEATURES_H
#define _CWC_X86_FEATURES_H

#include <compat/x86.h>

static inline bool x86_has_avx(void)
{
	return boot_cpu_has(X86_FEATURE_AVX) &&
	       cpu_has_xfeatures(XFEATURE_MASK_SSE | XFEATURE_MASK_YMM, NULL);
}

static inline bool x86_has_avx2(void)
{
	return x86_has_avx() && boot_cpu_has(X86_FEATURE_AVX2);
}

/* AVX-512 F, BW and VL, and BMI2 for making masks. */
static inline bool x86_has_avx512(void)
{
	return x86_has_avx2() && boot_cpu_has(X86_FEATURE_BMI2) &&
	       boot_cpu_has(X86_FEATURE_AVX512BW) && boot_cpu_has(X86_FEATURE_AVX512VL) &&
	       cpu_has_xfeatures(XFEATURE_MASK_AVX512, NULL);
}

/*
 * The priority of a driver that uses zmm registers.  As with the kernel's
 * AES-GCM, on a CPU that lowers its clock for them the driver is there only for
 * those who ask for it by name.
 */
static inline int x86_zmm_priority(int priority)
{
	return x86_prefers_ymm() ? 1 : priority;
}

#endif /* _CWC_X86_FEATURES_H */
