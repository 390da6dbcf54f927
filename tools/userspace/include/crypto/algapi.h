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
