/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once
#include <linux/kernel.h>

/* A test sets this to take the FPU away. */
bool simd_forbidden __attribute__((weak));

#define crypto_simd_usable() (!simd_forbidden)
