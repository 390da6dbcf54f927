// SPDX-License-Identifier: GPL-2.0-or-later
/* FIPS 197.  A column is a word, with its first row in the low byte. */
#include <compat/aes.h>
#include <linux/bitops.h>

static u32 times_x(u32 bytes)
{
	return (bytes & 0x7f7f7f7f) << 1 ^ (bytes >> 7 & 0x01010101) * 0x1b;
}

#ifdef __x86_64__
#include <wmmintrin.h>

/* With four equal columns, ShiftRows does nothing and leaves SubBytes. */
static __attribute__((target("aes"))) u32 sub_word(u32 word)
{
	return _mm_cvtsi128_si32(_mm_aesenclast_si128(_mm_set1_epi32(word), _mm_setzero_si128()));
}

__attribute__((target("aes")))
void aes_encrypt(const struct aes_enckey *key, u8 *out, const u8 *in)
{
	const __m128i_u *round_keys = (const void *)key->k.rndkeys;
	__m128i x = _mm_loadu_si128((const void *)in) ^ round_keys[0];

	for (u32 i = 1; i < key->nrounds; i++)
		x = _mm_aesenc_si128(x, round_keys[i]);
	_mm_storeu_si128((void *)out, _mm_aesenclast_si128(x, round_keys[key->nrounds]));
}
#else
static u8 sbox[256] = { 0x63 };

/* x + 1 generates the field, so its powers i and 255 - i are each other's inverses. */
static __attribute__((constructor)) void make_sbox(void)
{
	u8 powers[256] = { 1 };

	for (int i = 1; i < 256; i++)
		powers[i] = powers[i - 1] ^ times_x(powers[i - 1]);
	for (int i = 0; i < 255; i++) {
		u32 b = powers[255 - i];

		b ^= b << 1 ^ b << 2 ^ b << 3 ^ b << 4;
		sbox[powers[i]] = b ^ b >> 8 ^ 0x63;
	}
}

static u32 sub_word(u32 w)
{
	return sbox[w & 255] | sbox[w >> 8 & 255] << 8 | sbox[w >> 16 & 255] << 16 |
	       (u32)sbox[w >> 24] << 24;
}

void aes_encrypt(const struct aes_enckey *key, u8 *out, const u8 *in)
{
	const u32 *round_key = key->k.rndkeys;
	u32 s[4], t[4];

	for (int i = 0; i < 4; i++)
		s[i] = get_unaligned_le32(in + 4 * i) ^ *round_key++;
	for (u32 round = 1; round <= key->nrounds; round++) {
		for (int i = 0; i < 4; i++)
			t[i] = sub_word((s[i] & 0xff) | (s[(i + 1) % 4] & 0xff00) |
					(s[(i + 2) % 4] & 0xff0000) |
					(s[(i + 3) % 4] & 0xff000000));
		for (int i = 0; i < 4; i++) {
			u32 next = rol32(t[i], 24), pair = t[i] ^ next;
			u32 mixed = times_x(pair) ^ next ^ rol32(pair, 16);

			s[i] = (round < key->nrounds ? mixed : t[i]) ^ *round_key++;
		}
	}
	for (int i = 0; i < 4; i++)
		put_unaligned_le32(s[i], out + 4 * i);
}
#endif

int aes_prepareenckey(struct aes_enckey *key, const u8 *raw, size_t len)
{
	u32 *w = key->k.rndkeys, words = len / 4, rcon = 1;

	if (len != 16 && len != 24 && len != 32)
		return -EINVAL;
	key->nrounds = 6 + words;
	for (u32 i = 0; i < words; i++)
		w[i] = get_unaligned_le32(raw + 4 * i);
	for (u32 i = words, column = 0; i < 4 * (key->nrounds + 1); i++) {
		u32 t = w[i - 1];

		if (column == 0) {
			t = sub_word(rol32(t, 24)) ^ rcon;
			rcon = times_x(rcon);
		} else if (column == 4 && words == 8) {
			t = sub_word(t);
		}
		w[i] = w[i - words] ^ t;
		column = column + 1 < words ? column + 1 : 0;
	}
	return 0;
}
