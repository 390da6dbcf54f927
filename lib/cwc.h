/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parts of CWC that need no block cipher: CWC-HASH, and the blocks to encrypt. */
#ifndef _LIB_CWC_H
#define _LIB_CWC_H

#include <crypto/p127.h>
#include <linux/unaligned.h>

#define CWC_BLOCK_SIZE		16
#define CWC_PIECE_SIZE		12	/* a coefficient of CWC-HASH */
#define CWC_NONCE_SIZE		11
#define CWC_MIN_TAG_SIZE	4
#define CWC_ESP_SALT_SIZE	3
#define CWC_ESP_IV_SIZE		8

/* The hash key is the encryption of a block that begins with this, and is otherwise 0. */
#define CWC_HASH_KEY_DOMAIN	0xc0
#define CWC_COUNTER_DOMAIN	0x80

/*
 * The block 80 || nonce || be32(i), as a big-endian number.  A request is under
 * 2^32 bytes long, so adding to @lo never carries out of i.
 */
struct cwc_counter {
	u64 lo, hi;
};

/* Returns counter 0 of the nonce @salt || @iv. */
static inline struct cwc_counter cwc_counter(const u8 salt[CWC_ESP_SALT_SIZE],
					     const u8 iv[CWC_ESP_IV_SIZE])
{
	u32 top = (u32)CWC_COUNTER_DOMAIN << 24 | salt[0] << 16 | salt[1] << 8 | salt[2];
	u64 rest = get_unaligned_be64(iv);

	return (struct cwc_counter){ rest << 32, (u64)top << 32 | rest >> 32 };
}

static inline void cwc_put_block(u8 block[CWC_BLOCK_SIZE], u64 lo, u64 hi)
{
	put_unaligned_be64(hi, block);
	put_unaligned_be64(lo, block + 8);
}

/* Returns the hash key, given the encrypted block that it comes from. */
static inline struct p127 cwc_hash_key(const u8 block[CWC_BLOCK_SIZE])
{
	return (struct p127){ get_unaligned_be64(block + 8),
			      get_unaligned_be64(block) & P127_HI_MASK };
}

/*
 * Returns the hash @h, which starts at 0, continued over @len bytes.  A short
 * last piece is padded with zeros.  @powers has P127_STRIDE powers of the key.
 */
struct p127 cwc_hash_generic(const struct p127 *powers, const u8 *data, size_t len,
			     struct p127 h);

/* Returns R, the hash with the lengths added, reduced. */
static inline struct p127 cwc_hash_final(struct p127 h, u32 assoclen, u32 len)
{
	/* h + 2^96 is still far below 2p, which is all that p127_reduce() needs. */
	return p127_reduce(wide_words(wide_add(wide_make(h.lo, h.hi), wide_make(len, assoclen))));
}

#endif /* _LIB_CWC_H */
