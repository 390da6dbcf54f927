/* SPDX-License-Identifier: GPL-2.0-or-later */
/* CPU features and NEON, on arm64. */
#ifndef _CWC_COMPAT_ARM64_H
#define _CWC_COMPAT_ARM64_H

#include <asm/cpufeature.h>
#include <asm/neon.h>
#include <asm/simd.h>
#include <crypto/internal/simd.h>

#if !HAS_NEON_STATE
#define kernel_neon_begin(...) kernel_neon_begin()
#define kernel_neon_end(...) kernel_neon_end()
#endif

#endif /* _CWC_COMPAT_ARM64_H */
