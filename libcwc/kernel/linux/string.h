/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once
#include <string.h>

/* Inline, as the kernel's is: most of what it wipes is a few words. */
static inline void memzero_explicit(void *p, size_t len)
{
	memset(p, 0, len);
	asm volatile("" : : "r"(p) : "memory");
}
