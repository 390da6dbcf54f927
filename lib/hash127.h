/* SPDX-License-Identifier: GPL-2.0-or-later */
/* hash127 in portable C.  The hash starts at r. */
#ifndef _LIB_HASH127_H
#define _LIB_HASH127_H

#include <crypto/hash127.h>

/* Returns the value of r or x. */
struct p127 hash127_load(const u8 words[HASH127_KEY_SIZE]);

/* Returns @h continued over @len bytes of whole words.  @powers has P127_STRIDE powers of r. */
struct p127 hash127_generic(const struct p127 *powers, const u8 *words, size_t len, struct p127 h);

void hash127_store(u8 digest[HASH127_DIGEST_SIZE], struct p127 h, struct p127 x);

#endif /* _LIB_HASH127_H */
