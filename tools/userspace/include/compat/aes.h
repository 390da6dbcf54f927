/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's AES library, for tests and benchmarks.  Only with AES-NI is it constant-time. */
#pragma once
#include <errno.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>

#define AES_BLOCK_SIZE 16
#define AES_KEYSIZE_256 32
#define AES_MAX_KEY_SIZE 32
#define AES_MAX_KEYLENGTH_U32 60

struct aes_enckey {
	u32 nrounds;
	struct {
		u32 rndkeys[AES_MAX_KEYLENGTH_U32];
	} k __aligned(16);
};

int aes_prepareenckey(struct aes_enckey *key, const u8 *raw, size_t len);
void aes_encrypt(const struct aes_enckey *key, u8 *out, const u8 *in);
