/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once
#include <compat/simd.h>
#include <sys/auxv.h>

#define cpu_have_named_feature(name) (getauxval(AT_HWCAP) & HWCAP_##name)

#define HAS_NEON_STATE 0
#define kernel_neon_begin(state) ((void)0)
#define kernel_neon_end(state) ((void)0)
