/* SPDX-License-Identifier: GPL-2.0-or-later */
/* PANAMA's interface to its implementations below, and to crypto/ above. */
#ifndef _LIB_PANAMA_H
#define _LIB_PANAMA_H

#include <crypto/panama.h>

#include "impl.h"

/*
 * An implementation runs @blocks iterations, at least one.  pull() xors its output with
 * @src into @dst, or drops it if @dst is NULL.
 */
struct panama_impl {
	struct impl id;
	void (*push)(struct panama_state *state, const u8 *src, size_t blocks);
	void (*pull)(struct panama_state *state, u8 *dst, const u8 *src, size_t blocks);
};

extern const struct panama_impl panama_impls[];

/*
 * The functions of <crypto/panama.h>, on an implementation of the caller's choice.  Each call
 * holds the FPU throughout, so @len should be a page at most.
 */
void __panama_cipher_init(const struct panama_impl *impl, struct panama_ctx *ctx,
			  const u8 key[PANAMA_KEY_SIZE], const u8 iv[PANAMA_IV_SIZE]);
void __panama_crypt(const struct panama_impl *impl, struct panama_ctx *ctx, u8 *dst,
		    const u8 *src, size_t len);
void __panama_hash_update(const struct panama_impl *impl, struct panama_ctx *ctx,
			  const u8 *data, size_t len);
void __panama_hash_final(const struct panama_impl *impl, struct panama_ctx *ctx,
			 u8 digest[PANAMA_DIGEST_SIZE]);

#endif /* _LIB_PANAMA_H */
