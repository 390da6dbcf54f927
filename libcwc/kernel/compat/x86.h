/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The compiler's test of a feature also asks whether the system saves its registers. */
#pragma once
#include <compat/simd.h>
#include <cpuid.h>

#define SUPPORTS(name) (__builtin_cpu_init(), __builtin_cpu_supports(name))
#define boot_cpu_has(feature) (feature)
#define cpu_has_xfeatures(...) true
#define x86_prefers_ymm() false

#define X86_FEATURE_AES SUPPORTS("aes")
#define X86_FEATURE_AVX SUPPORTS("avx")
#define X86_FEATURE_AVX2 SUPPORTS("avx2")
#define X86_FEATURE_AVX512BW SUPPORTS("avx512bw")
#define X86_FEATURE_AVX512IFMA SUPPORTS("avx512ifma")
#define X86_FEATURE_AVX512VBMI SUPPORTS("avx512vbmi")
#define X86_FEATURE_AVX512VL SUPPORTS("avx512vl")
#define X86_FEATURE_BMI2 SUPPORTS("bmi2")
#define X86_FEATURE_GFNI SUPPORTS("gfni")
#define X86_FEATURE_PCLMULQDQ SUPPORTS("pclmul")
#define X86_FEATURE_SSSE3 SUPPORTS("ssse3")
#define X86_FEATURE_VAES LEAF_7_HAS(0, ecx, 9)
#define X86_FEATURE_VPCLMULQDQ SUPPORTS("vpclmulqdq")

/* For what gcc 12 or clang 14 has no name for.  CPUID is slow in a virtual machine. */
#define LEAF_7_HAS(subleaf, word, bit) ({				\
	static _Atomic int known = -1;					\
	unsigned int eax = 0, ebx, ecx = 0, edx;			\
									\
	if (unlikely(known < 0)) {					\
		__get_cpuid_count(7, subleaf, &eax, &ebx, &ecx, &edx);	\
		known = word >> (bit) & 1;				\
	}								\
	(bool)known;							\
})

static inline bool x86_has_avx_ifma(void)
{
	return LEAF_7_HAS(1, eax, 23);
}

#define kernel_fpu_begin() ((void)0)
#define kernel_fpu_end() ((void)0)
