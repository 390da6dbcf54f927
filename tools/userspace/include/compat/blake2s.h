/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's BLAKE2s library, for tests and benchmarks.  Every digest has 32 bytes. */
#pragma once
#include <linux/kernel.h>

struct blake2s_ctx {
	u32 h[8];
	u32 count, filled;
	u8 buf[64];
};

void blake2s_init_key(struct blake2s_ctx *ctx, size_t outlen, const void *key, size_t keylen);
void blake2s_update(struct blake2s_ctx *ctx, const u8 *in, size_t len);
void blake2s_final(struct blake2s_ctx *ctx, u8 *out);
