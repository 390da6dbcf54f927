/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tests' programs are built with this in place of libcwc's own, to take the FPU away. */
#pragma once
#include <linux/kernel.h>

bool simd_forbidden __attribute__((weak));

#define crypto_simd_usable() (!simd_forbidden)
