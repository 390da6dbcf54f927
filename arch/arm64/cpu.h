/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What an arm64 implementation may need, and NEON: the hooks of lib/impl.h. */
#ifndef _CWC_ARM64_CPU_H
#define _CWC_ARM64_CPU_H

#include <compat/arm64.h>

enum {
	NEEDS_NEON	= 1 << 0,
	NEEDS_AES	= 1 << 1,
};

static inline u32 impl_cpu_features(void)
{
	return (cpu_have_named_feature(ASIMD) ? NEEDS_NEON : 0) |
	       (cpu_have_named_feature(AES) ? NEEDS_AES : 0);
}

#define impl_slow_features() 0

/*
 * The kernel saves NEON's registers in its caller's buffer.  A section outlasts the function
 * that begins it, so that is the CPU's, one for a task and one for a softirq that interrupts
 * it.  A file that begins a section must therefore end it too.
 */
static __maybe_unused DEFINE_PER_CPU(struct user_fpsimd_state, impl_neon_states[2]);
#define IMPL_NEON_STATE this_cpu_ptr(&impl_neon_states[!!in_serving_softirq()])

static __always_inline bool impl_simd_begin(void)
{
	if (!crypto_simd_usable())
		return false;
	preempt_disable();
	kernel_neon_begin(IMPL_NEON_STATE);
	return true;
}

static __always_inline void impl_simd_end(void)
{
	kernel_neon_end(IMPL_NEON_STATE);
	preempt_enable();
}

#endif /* _CWC_ARM64_CPU_H */
