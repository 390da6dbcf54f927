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

#define AUTH256_MAX_B 256

/* One message with the parameter b.  Its members are private, and take 113 KiB. */
struct auth256_wide {
	const struct auth256_impl *impl;
	const u8 *r;
	size_t r_len, buffered, used;
	unsigned int b;
	u64 state[22];
	u8 buffer[64 * AUTH256_MAX_B];
	u8 work[1537 * 64];
};

/**
 * auth256_wide_mac() - Compute that MAC with the paper's parameter b
 * @ctx: room to work in, which needs no initialising and is left wiped
 * @b: a power of two up to AUTH256_MAX_B.  1 gives auth256_mac(), and 256 is the fastest.
 * @r: as for auth256_mac(), and used with this @b alone
 * @r_len: at least round_up(@len + 1, 64 * @b)
 * @pad: as for auth256_mac()
 * @message: the bytes to authenticate
 * @len: their number
 * @tag: receives the tag
 *
 * Context: Any but NMI.
 * Return: 0, or -EINVAL if @b is wrong or @r is too short.
 */
int auth256_wide_mac(struct auth256_wide *ctx, unsigned int b, const u8 *r, size_t r_len,
		     const u8 pad[AUTH256_TAG_SIZE], const u8 *message, size_t len,
		     u8 tag[AUTH256_TAG_SIZE]);

/*
 * The same in parts of any length.  @r must outlast them.  An update that @r is too short for
 * does nothing.  auth256_wide_final() wipes @ctx; the caller wipes one that it abandons.
 */
int auth256_wide_init(struct auth256_wide *ctx, unsigned int b, const u8 *r, size_t r_len);
int auth256_wide_update(struct auth256_wide *ctx, const u8 *data, size_t len);
int auth256_wide_final(struct auth256_wide *ctx, const u8 pad[AUTH256_TAG_SIZE],
		       u8 tag[AUTH256_TAG_SIZE]);

#endif /* _CRYPTO_AUTH256_H */
