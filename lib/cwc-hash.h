/* SPDX-License-Identifier: GPL-2.0-or-later */
/* CWC-HASH: a polynomial modulo 2^127 - 1, whose coefficients are pieces of the message. */
#ifndef _LIB_CWC_HASH_H
#define _LIB_CWC_HASH_H

#include <crypto/p127.h>
#include <linux/unaligned.h>

#define CWC_PIECE_SIZE 12

/*
 * Returns the hash @h, which starts at 0, continued over @len bytes.  A short
 * last piece is padded with zeros.  @powers has P127_POWERS powers of the key.
 */
struct p127 cwc_hash_generic(const struct p127 *powers, const u8 *data, size_t len,
			     struct p127 h);

/* A packet's associated data is a single piece of two or three words. */
static inline bool cwc_is_short_piece(size_t len)
{
	return len == 8 || len == 12;
}

static __always_inline struct p127 cwc_short_piece(const u8 *data, size_t len)
{
	u64 low = len == 12 ? get_unaligned_be32(data + 8) : 0;

	return (struct p127){ (u64)get_unaligned_be32(data + 4) << 32 | low,
			      get_unaligned_be32(data) };
}

/* Starts a hash with such a piece.  Out of line, it has the registers to spill nothing. */
void cwc_hash_header(const struct p127 *powers, const u8 *data, size_t len, struct p127 *h);

/* Returns R, the hash with the lengths added, reduced. */
static inline struct p127 cwc_hash_final(struct p127 h, u64 ad_len, u64 len)
{
	/* h + 2^100 is still far below 2p, which is all that p127_reduce() needs. */
	return p127_reduce(wide_words(wide_add(wide_make(h.lo, h.hi), wide_make(len, ad_len))));
}

#endif /* _LIB_CWC_HASH_H */
