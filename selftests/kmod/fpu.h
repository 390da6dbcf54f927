/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Making the FPU unusable, as a softirq may find it. */
#ifndef _CWC_TEST_FPU_H
#define _CWC_TEST_FPU_H

#include <linux/bottom_half.h>

#ifdef CONFIG_ARM64
#include <compat/arm64.h>

/* Some kernels refuse NEON while interrupts are off. */
#define take_fpu_away()	local_irq_disable()
#define give_fpu_back()	local_irq_enable()
#else
#include <compat/x86.h>

#define take_fpu_away()	(local_bh_disable(), kernel_fpu_begin())
#define give_fpu_back()	(kernel_fpu_end(), local_bh_enable())
#endif

#endif /* _CWC_TEST_FPU_H */
