/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * hash127: D. J. Bernstein, "Guaranteed message authentication faster than MD5", 1999.
 *
 * s = (r^(n+1) + m[0] r^n + ... + m[n-1] r + x) mod 2^127 - 1
 *
 * r, x and the message are signed 32-bit words, little-endian and least
 * significant first.
 */
#ifndef _CRYPTO_HASH127_H
#define _CRYPTO_HASH127_H

#include <crypto/p127.h>

#define HASH127_KEY_SIZE	16	/* of r, and of x */
#define HASH127_DIGEST_SIZE	16

/* The powers of r.  The members are private. */
struct hash127_key {
	struct p127 powers[P127_POWERS];
	u8 table[64 + 64 * 24];
} __aligned(64);

/**
 * hash127_prepare() - compute the powers of r
 * @key: the result, which any number of callers may then share; wipe it after use
 * @r: the secret point
 */
void hash127_prepare(struct hash127_key *key, const u8 r[HASH127_KEY_SIZE]);

/**
 * hash127() - authenticate a message of whole words, without padding
 * @key: from hash127_prepare()
 * @x: a secret pad.  Two messages under the same r and x give both away.
 * @words: the message, at any alignment
 * @count: its length in 4-byte words
 * @digest: s, little-endian
 *
 * Context: Any but NMI.
 */
void hash127(const struct hash127_key *key, const u8 x[HASH127_KEY_SIZE], const u8 *words,
	     size_t count, u8 digest[HASH127_DIGEST_SIZE]);

#endif /* _CRYPTO_HASH127_H */
