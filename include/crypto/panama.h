/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The PANAMA stream cipher and hash (Daemen and Clapp, FSE 1998), little-endian.
 * These functions are portable C and work in any context.
 */
#ifndef _CRYPTO_PANAMA_H
#define _CRYPTO_PANAMA_H

#include <linux/types.h>

#define PANAMA_BLOCK_SIZE	32
#define PANAMA_KEY_SIZE		32
#define PANAMA_IV_SIZE		32
#define PANAMA_DIGEST_SIZE	32

#define PANAMA_STAGES		32

/* The buffer is a ring: the paper's stage j is b[(tap + j) % PANAMA_STAGES]. */
struct panama_state {
	u32 b[PANAMA_STAGES][8];
	u32 a[17];
	u32 tap;
};

/* One key stream or one hash.  Its fields are private. */
struct panama_ctx {
	struct panama_state state;
	u8 block[PANAMA_BLOCK_SIZE];	/* key stream, or input that is not yet pushed */
	u32 pos;			/* bytes so far, modulo the block size */
};

/* A key and an IV must never start two streams.  Wipe @ctx when the stream ends. */
void panama_cipher_init(struct panama_ctx *ctx, const u8 key[PANAMA_KEY_SIZE],
			const u8 iv[PANAMA_IV_SIZE]);
/* Encrypts or decrypts the stream's next @len bytes.  @dst may equal @src. */
void panama_crypt(struct panama_ctx *ctx, u8 *dst, const u8 *src, size_t len);

/* Collisions are trivial to find: use the hash only to read existing data. */
void panama_hash_init(struct panama_ctx *ctx);
void panama_hash_update(struct panama_ctx *ctx, const u8 *data, size_t len);
/* Wipes @ctx. */
void panama_hash_final(struct panama_ctx *ctx, u8 digest[PANAMA_DIGEST_SIZE]);

#endif /* _CRYPTO_PANAMA_H */
