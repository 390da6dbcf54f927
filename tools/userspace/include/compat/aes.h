/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's AES library, for the x86 cores only: it needs AES-NI. */
#pragma once
#include <errno.h>
#include <linux/kernel.h>
#include <string.h>
#include <wmmintrin.h>

#define AES_BLOCK_SIZE 16

struct aes_enckey {
	u32 nrounds;
	struct {
		u32 rndkeys[60];
	} k;
};

#define __aesni __attribute__((target("aes")))

/* With four equal columns, ShiftRows does nothing and leaves SubBytes. */
static inline __aesni u32 aes_sub_word(u32 word)
{
	return _mm_cvtsi128_si32(_mm_aesenclast_si128(_mm_set1_epi32(word), _mm_setzero_si128()));
}

static inline __aesni int aes_prepareenckey(struct aes_enckey *key, const u8 *raw, size_t len)
{
	u32 *w = key->k.rndkeys, words = len / 4, rcon = 1;

	if (len != 16 && len != 24 && len != 32)
		return -EINVAL;
	key->nrounds = 6 + words;
	memcpy(w, raw, len);
	for (u32 i = words, column = 0; i < 4 * (key->nrounds + 1); i++) {
		u32 t = w[i - 1];

		if (column == 0) {
			t = aes_sub_word(t >> 8 | t << 24) ^ rcon;
			rcon = rcon << 1 ^ (rcon >> 7) * 0x11b;
		} else if (column == 4 && words == 8) {
			t = aes_sub_word(t);
		}
		w[i] = w[i - words] ^ t;
		column = column + 1 < words ? column + 1 : 0;
	}
	return 0;
}

static inline __aesni void aes_encrypt(const struct aes_enckey *key, u8 *out, const u8 *in)
{
	const __m128i_u *round_keys = (const void *)key->k.rndkeys;
	__m128i x = _mm_loadu_si128((const void *)in) ^ round_keys[0];

	for (u32 i = 1; i < key->nrounds; i++)
		x = _mm_aesenc_si128(x, round_keys[i]);
	_mm_storeu_si128((void *)out, _mm_aesenclast_si128(x, round_keys[key->nrounds]));
}
