/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The compiler's test of a feature also asks whether the system saves its registers. */
#pragma once
#include <compat/simd.h>
#include <cpuid.h>

#define boot_cpu_has(feature) (__builtin_cpu_init(), __builtin_cpu_supports(feature))
#define cpu_has_xfeatures(...) true
#define x86_prefers_ymm() false

#define X86_FEATURE_AES "aes"
#define X86_FEATURE_AVX "avx"
#define X86_FEATURE_AVX2 "avx2"
#define X86_FEATURE_AVX512BW "avx512bw"
#define X86_FEATURE_AVX512IFMA "avx512ifma"
#define X86_FEATURE_AVX512VBMI "avx512vbmi"
#define X86_FEATURE_AVX512VL "avx512vl"
#define X86_FEATURE_BMI2 "bmi2"
#define X86_FEATURE_GFNI "gfni"
#define X86_FEATURE_PCLMULQDQ "pclmul"
#define X86_FEATURE_SSSE3 "ssse3"
#define X86_FEATURE_VAES "vaes"
#define X86_FEATURE_VPCLMULQDQ "vpclmulqdq"

/* gcc 12 has no name for this feature. */
static inline bool x86_has_avx_ifma(void)
{
	static _Atomic int known = -1;
	unsigned int eax = 0, unused;

	if (unlikely(known < 0)) {
		__get_cpuid_count(7, 1, &eax, &unused, &unused, &unused);
		known = eax >> 23 & 1;
	}
	return known;
}

#define kernel_fpu_begin() ((void)0)
#define kernel_fpu_end() ((void)0)
