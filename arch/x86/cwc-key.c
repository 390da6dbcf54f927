// SPDX-License-Identifier: GPL-2.0-or-later
/* Key set-up for the x86 CWC-AES cores.  It needs no FPU. */
#include "cwc-core.h"
#include "p127-table.h"

/* Returns 2^@n * @x, which modulo 2^127 - 1 is a rotation, for @n from 2 to 63. */
static __always_inline struct p127 shift(struct p127 x, unsigned int n)
{
	return (struct p127){ x.lo << n | x.hi >> (63 - n),
			      (x.hi << n | x.lo >> (64 - n)) & P127_HI_MASK };
}

static void fill_scalar_table(struct cwc_scalar_table *table)
{
	int i;

	for (i = 0; i < P127_STRIDE; i++)
		table->shifted[i] = shift(table->powers[i], 48);
}

static void fill_avx_table(struct cwc_avx_table *table)
{
	u32 *column = table->rows + CWC_AVX_WORDS;
	int i, word;

	for (i = 0; i < P127_STRIDE; i++) {
		struct p127 x = table->powers[i];

		for (word = 0; word < 3; word++, x = shift(x, 32))
			p127_put_limbs26(--column, CWC_AVX_WORDS, x);
	}
}

void cwc_x86_fill_rows(struct cwc_x86_key *key)
{
	if (key->isa == CWC_VAES_AVX512)
		cwc_ifma_fill(&key->ifma);
	else if (key->isa == CWC_AESNI)
		fill_scalar_table(&key->scalar);
	else
		fill_avx_table(&key->avx);
}

int cwc_x86_setkey(struct cwc_x86_key *key, enum cwc_isa isa, const u8 *raw, unsigned int len)
{
	u8 block[CWC_BLOCK_SIZE] = { CWC_HASH_KEY_DOMAIN };
	int err = aes_prepareenckey(&key->aes, raw, len);

	if (err)
		return err;
	aes_encrypt(&key->aes, block, block);
	key->isa = isa;
	p127_powers(key->powers, P127_STRIDE, cwc_hash_key(block));
	cwc_x86_fill_rows(key);
	memzero_explicit(block, sizeof(block));
	return 0;
}
