/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Whether assembly may contain AVX-IFMA.  An older objtool cannot decode it, and would give up.
 * No header tells, and a backport that goes unseen costs only speed.
 */
#ifndef _CWC_COMPAT_AVX_IFMA_H
#define _CWC_COMPAT_AVX_IFMA_H

#ifndef X86_VEX_IFMA
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 12, 0)
#define X86_VEX_IFMA 0
#else
#define X86_VEX_IFMA 1
#endif
#endif

#endif /* _CWC_COMPAT_AVX_IFMA_H */
