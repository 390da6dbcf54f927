/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The kernel's AES library, on Nettle's.  Where an implementation runs, both lay out round keys
 * alike.
 */
#pragma once
#include <errno.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>
#include <nettle/aes.h>

#define AES_KEYSIZE_256 AES256_KEY_SIZE
#define AES_MAX_KEYLENGTH_U32 60
#ifndef AES_MAX_KEY_SIZE
#define AES_MAX_KEY_SIZE AES256_KEY_SIZE
#endif

struct aes_enckey {
	u32 nrounds;
	union {
		u32 rndkeys[AES_MAX_KEYLENGTH_U32];
		struct aes128_ctx aes128;
		struct aes192_ctx aes192;
		struct aes256_ctx aes256;
	} k __aligned(16);
};

static inline int aes_prepareenckey(struct aes_enckey *key, const u8 *raw, size_t len)
{
	if (len == AES128_KEY_SIZE)
		aes128_set_encrypt_key(&key->k.aes128, raw);
	else if (len == AES192_KEY_SIZE)
		aes192_set_encrypt_key(&key->k.aes192, raw);
	else if (len == AES256_KEY_SIZE)
		aes256_set_encrypt_key(&key->k.aes256, raw);
	else
		return -EINVAL;
	key->nrounds = 6 + len / 4;
	return 0;
}

#undef aes_encrypt
static inline void aes_encrypt(const struct aes_enckey *key, u8 *out, const u8 *in)
{
	if (key->nrounds == 10)
		aes128_encrypt(&key->k.aes128, AES_BLOCK_SIZE, out, in);
	else if (key->nrounds == 12)
		aes192_encrypt(&key->k.aes192, AES_BLOCK_SIZE, out, in);
	else
		aes256_encrypt(&key->k.aes256, AES_BLOCK_SIZE, out, in);
}
