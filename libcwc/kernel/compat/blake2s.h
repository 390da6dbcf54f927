/* SPDX-License-Identifier: GPL-2.0-or-later */
/* As much of the kernel's BLAKE2s library as Auth256 uses, which ../../blake2s.c provides. */
#pragma once
#include <linux/kernel.h>

#define BLAKE2S_BLOCK_SIZE 64

struct blake2s_ctx {
	u32 h[8];
	u8 buf[BLAKE2S_BLOCK_SIZE];
	u32 buflen;
};

/* The digest has 32 bytes, and the message has from 1 to BLAKE2S_BLOCK_SIZE. */
void blake2s_init_key(struct blake2s_ctx *ctx, size_t outlen, const void *key, size_t keylen);
void blake2s_update(struct blake2s_ctx *ctx, const u8 *in, size_t len);
void blake2s_final(struct blake2s_ctx *ctx, u8 *out);
