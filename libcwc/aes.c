// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * AES's key schedule, and one block at a time.  Nettle's key schedule indexes a table by the key
 * on every CPU, so Nettle serves only where we cannot use AES instructions.
 */
#include <nettle/aes.h>

/* Nettle has these names too. */
#undef aes_encrypt
#undef AES_BLOCK_SIZE
#undef AES_MAX_KEY_SIZE

#include <compat/aes.h>
#include <linux/bitops.h>

#include "../lib/impl.h"

static_assert(sizeof(struct aes256_ctx) <= sizeof_field(struct aes_enckey, k));

#if defined(CONFIG_X86_64) || defined(CONFIG_ARM64)
#ifdef CONFIG_X86_64
#define has_instructions() (impl_cpu_features() & NEEDS_AESNI)
#else
#define has_instructions() (impl_cpu_features() & NEEDS_AES)
#endif
u32 aes_sub_word(u32 word);
void aes_encrypt_block(const u32 *round_keys, u32 rounds, u8 *out, const u8 *in);
#else
#define has_instructions() false
#define aes_sub_word(word) (word)
#define aes_encrypt_block(...) ((void)0)
#endif

/* FIPS 197, section 5.2, on little-endian words.  The key has @count of them. */
static void expand(struct aes_enckey *key, const u8 *raw, unsigned int count)
{
	u32 *words = key->k.rndkeys, constant = 1;

	memcpy(words, raw, 4 * count);
	for (unsigned int i = count, column = 0; i < 4 * (key->nrounds + 1); i++) {
		u32 word = words[i - 1];

		if (column == 0) {
			word = rol32(aes_sub_word(word), 24) ^ constant;
			constant = constant == 0x80 ? 0x1b : 2 * constant;
		} else if (column == 4 && count == 8) {
			word = aes_sub_word(word);
		}
		words[i] = words[i - count] ^ word;
		if (++column == count)
			column = 0;
	}
}

int aes_prepareenckey(struct aes_enckey *key, const u8 *raw, size_t len)
{
	void *nettle = &key->k;

	if (len != AES128_KEY_SIZE && len != AES192_KEY_SIZE && len != AES256_KEY_SIZE)
		return -EINVAL;
	key->nrounds = 6 + len / 4;
	key->instructions = has_instructions();
	if (key->instructions)
		expand(key, raw, len / 4);
	else if (len == AES128_KEY_SIZE)
		aes128_set_encrypt_key(nettle, raw);
	else if (len == AES192_KEY_SIZE)
		aes192_set_encrypt_key(nettle, raw);
	else
		aes256_set_encrypt_key(nettle, raw);
	return 0;
}

void aes_encrypt(const struct aes_enckey *key, u8 *out, const u8 *in)
{
	const void *nettle = &key->k;

	if (key->instructions)
		aes_encrypt_block(key->k.rndkeys, key->nrounds, out, in);
	else if (key->nrounds == 10)
		aes128_encrypt(nettle, AES_BLOCK_SIZE, out, in);
	else if (key->nrounds == 12)
		aes192_encrypt(nettle, AES_BLOCK_SIZE, out, in);
	else
		aes256_encrypt(nettle, AES_BLOCK_SIZE, out, in);
}
