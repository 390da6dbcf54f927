/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once
#include <linux/kernel.h>

#define crypto_simd_usable() true
