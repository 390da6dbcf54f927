/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the parts of the panama module share. */
#ifndef _CRYPTO_INTERNAL_PANAMA_H
#define _CRYPTO_INTERNAL_PANAMA_H

#include <crypto/panama.h>

/*
 * A core runs @blocks iterations, at least one.  pull() xors its output with
 * @src into @dst, or drops it if @dst is NULL.  All cores keep the same state,
 * so one can take over from another.
 */
struct panama_core {
	void (*push)(struct panama_state *state, const u8 *src, size_t blocks);
	void (*pull)(struct panama_state *state, u8 *dst, const u8 *src, size_t blocks);
};

extern const struct panama_core panama_generic;

/* The functions of <crypto/panama.h>, on a core of the caller's choice. */
void __panama_cipher_init(const struct panama_core *core, struct panama_ctx *ctx,
			  const u8 key[PANAMA_KEY_SIZE], const u8 iv[PANAMA_IV_SIZE]);
void __panama_crypt(const struct panama_core *core, struct panama_ctx *ctx, u8 *dst,
		    const u8 *src, size_t len);
void __panama_hash_update(const struct panama_core *core, struct panama_ctx *ctx,
			  const u8 *data, size_t len);
void __panama_hash_final(const struct panama_core *core, struct panama_ctx *ctx,
			 u8 digest[PANAMA_DIGEST_SIZE]);

/* Returns NULL if @core reproduces the test vectors, or else the name of what failed. */
const char *panama_selftest(const struct panama_core *core);

/* Calls @add for each vector core that this CPU runs, until one returns an error. */
#define PANAMA_X86_CORES 2
int panama_x86_add_cores(int (*add)(const char *name, int priority,
				    const struct panama_core *core));

#endif /* _CRYPTO_INTERNAL_PANAMA_H */
