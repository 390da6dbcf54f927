/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Auth256 with an explicit key and pad.  docs/auth256.md defines it. */
#ifndef _CRYPTO_AUTH256_H
#define _CRYPTO_AUTH256_H

#include <linux/types.h>

#define AUTH256_TAG_SIZE 32

/**
 * auth256_mac() - Compute Bernstein and Chou's information-theoretic MAC
 * @r: the hash key: secret and uniform, and reusable
 * @r_len: its length, at least that of the padded message: round_up(@len + 1, 64)
 * @pad: secret and uniform, and used for this message alone
 * @message: the bytes to authenticate
 * @len: their number
 * @tag: receives Hash256(@r, @message) xor @pad.  Compare it with crypto_memneq().
 *
 * Context: Any but NMI.
 * Return: 0, or -EINVAL if @r is too short.
 */
int auth256_mac(const u8 *r, size_t r_len, const u8 pad[AUTH256_TAG_SIZE],
		const u8 *message, size_t len, u8 tag[AUTH256_TAG_SIZE]);

#endif /* _CRYPTO_AUTH256_H */
