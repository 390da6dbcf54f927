/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's BLAKE2s library, on its authors' libb2.  Every digest has 32 bytes. */
#pragma once
#include <blake2.h>
#include <linux/kernel.h>
#include <linux/string.h>

#define blake2s_ctx __blake2s_state

/*
 * Our callers always add a byte, and the kernel then compresses the key's block.  libb2
 * waits until two blocks have come, so this gives it bytes enough, and drops them.
 */
static inline void blake2s_init_key_now(blake2s_state *ctx, size_t outlen, const void *key,
					size_t keylen)
{
	static const u8 filler[BLAKE2S_BLOCKBYTES + 1];

	blake2s_init_key(ctx, outlen, key, keylen);
	blake2s_update(ctx, filler, sizeof(filler));
	ctx->buflen = 0;
}

static inline void blake2s_final_and_wipe(blake2s_state *ctx, u8 *out)
{
	blake2s_final(ctx, out, BLAKE2S_OUTBYTES);
	memzero_explicit(ctx, sizeof(*ctx));
}

#define blake2s_init_key blake2s_init_key_now
#define blake2s_final blake2s_final_and_wipe
