/* SPDX-License-Identifier: GPL-2.0-or-later */
/* CWC-HASH: a polynomial modulo 2^127 - 1, with a coefficient for every 12 bytes of message. */
#ifndef _LIB_CWC_HASH_H
#define _LIB_CWC_HASH_H

#include <crypto/p127.h>
#include <linux/unaligned.h>

#define CWC_COEFF_SIZE 12

/*
 * Returns the hash @h, which starts at 0, continued over @len bytes.  A short
 * last coefficient is padded with zeros.  @powers has P127_POWERS powers of the key.
 */
struct p127 cwc_hash_generic(const struct p127 *powers, const u8 *data, size_t len,
			     struct p127 h);

/* A packet's header, its associated data, is 8 or 12 bytes, and so a single coefficient. */
static inline bool cwc_is_header_len(size_t len)
{
	return len == 8 || len == 12;
}

static __always_inline struct p127 cwc_header_coeff(const u8 *data, size_t len)
{
	u64 low = len == 12 ? get_unaligned_be32(data + 8) : 0;

	return (struct p127){ (u64)get_unaligned_be32(data + 4) << 32 | low,
			      get_unaligned_be32(data) };
}

/* Sets @h to the hash of such a header.  It is not inlined, so that it spills no secret. */
void cwc_hash_header(const struct p127 *powers, const u8 *data, size_t len, struct p127 *h);

/* Returns R, the hash with the lengths added, reduced. */
static inline struct p127 cwc_hash_final(struct p127 h, u64 ad_len, u64 len)
{
	/* h + 2^100 is still far below 2p, which is all that p127_reduce() needs. */
	return p127_reduce(wide_words(wide_add(wide_make(h.lo, h.hi), wide_make(len, ad_len))));
}

#endif /* _LIB_CWC_HASH_H */
