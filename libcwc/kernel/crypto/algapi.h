/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once
#include <linux/kernel.h>
#include <linux/unaligned.h>

static inline int crypto_memneq(const u8 *a, const u8 *b, size_t len)
{
	u64 differences = 0;

	for (; len >= 8; len -= 8)
		differences |= get_unaligned_le64(a + len - 8) ^ get_unaligned_le64(b + len - 8);
	while (len--)
		differences |= a[len] ^ b[len];
	OPTIMIZER_HIDE_VAR(differences);
	return differences != 0;
}

static inline void crypto_xor_cpy(u8 *out, const u8 *a, const u8 *b, size_t len)
{
	for (; len >= 8; len -= 8, out += 8, a += 8, b += 8)
		put_unaligned_le64(get_unaligned_le64(a) ^ get_unaligned_le64(b), out);
	while (len--)
		*out++ = *a++ ^ *b++;
}

#define crypto_xor(out, in, len) crypto_xor_cpy(out, out, in, len)
