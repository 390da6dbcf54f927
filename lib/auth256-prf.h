/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Auth256's F: BLAKE2s-256 under a 32-byte key, of one byte and at most 32 more. */
#ifndef _CWC_LIB_AUTH256_PRF_H
#define _CWC_LIB_AUTH256_PRF_H

#include <linux/types.h>

#define AUTH256_KEY_SIZE 32
#define AUTH256_PRF_SIZE 32

/* The chaining value after the key's block. */
struct auth256_prf {
	u32 h[8];
};

void auth256_prf_setkey(struct auth256_prf *prf, const u8 key[AUTH256_KEY_SIZE]);

/* @out = F(key, @first || @in), where @len is 0, 16 or 32. */
void auth256_prf(const struct auth256_prf *prf, u8 first, const u8 *in, size_t len,
		 u8 out[AUTH256_PRF_SIZE]);

#endif /* _CWC_LIB_AUTH256_PRF_H */
