/* SPDX-License-Identifier: GPL-2.0-or-later */
/* CPU features and the FPU, on x86 and under User-Mode Linux on x86. */
#ifndef _CWC_COMPAT_X86_H
#define _CWC_COMPAT_X86_H

#include <asm/cpufeature.h>
#include <asm/fpu/api.h>
#include <asm/simd.h>
#include <compat/avx-ifma.h>
#include <crypto/internal/simd.h>

#ifndef X86_FEATURE_AVX_IFMA
/* CPUID.7.1:EAX has had a word of its own for longer than this bit has had a name. */
#define X86_FEATURE_AVX_IFMA (12 * 32 + 23)
#endif

#if X86_VEX_IFMA
#define x86_has_avx_ifma() boot_cpu_has(X86_FEATURE_AVX_IFMA)
#else
#define x86_has_avx_ifma() false
#endif

#ifdef CONFIG_UML
/*
 * The features come from the host's /proc/cpuinfo, which lists only what the
 * host has enabled.  Interrupts are host signals, which save the vector
 * registers, so SIMD is safe in softirq context too.
 */
#define cpu_has_xfeatures(...) true
#define may_use_simd() (!in_hardirq())
#define x86_prefers_ymm() false
#elif defined(X86_FEATURE_PREFER_YMM)
#define x86_prefers_ymm() boot_cpu_has(X86_FEATURE_PREFER_YMM)
#else
static inline bool x86_prefers_ymm(void)
{
	if (boot_cpu_data.x86_vendor != X86_VENDOR_INTEL || boot_cpu_data.x86 != 6)
		return false;
	switch (boot_cpu_data.x86_model) {
	case 0x55:					/* Skylake to Cooper Lake servers */
	case 0x6a: case 0x6c: case 0x7d: case 0x7e: case 0x9d:	/* Ice Lake */
	case 0x8c: case 0x8d:				/* Tiger Lake */
		return true;
	}
	return false;
}
#endif

#endif /* _CWC_COMPAT_X86_H */
