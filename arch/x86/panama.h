/* SPDX-License-Identifier: GPL-2.0-or-later */
/* PANAMA's vector cores, with the contract of struct panama_core.  They need the FPU. */
#ifndef _CWC_X86_PANAMA_H
#define _CWC_X86_PANAMA_H

#include <crypto/internal/panama.h>
#include <linux/linkage.h>

asmlinkage void panama_push_avx2(struct panama_state *state, const u8 *src, size_t blocks);
asmlinkage void panama_pull_avx2(struct panama_state *state, u8 *dst, const u8 *src,
				 size_t blocks);
asmlinkage void panama_push_avx512(struct panama_state *state, const u8 *src, size_t blocks);
asmlinkage void panama_pull_avx512(struct panama_state *state, u8 *dst, const u8 *src,
				   size_t blocks);

#endif /* _CWC_X86_PANAMA_H */
