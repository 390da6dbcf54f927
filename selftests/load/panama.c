// SPDX-License-Identifier: GPL-2.0-or-later
/* The test that each PANAMA core passes before it is registered. */
#include <crypto/internal/panama.h>
#include <linux/init.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "panama-vectors.h"

static u8 text[PANAMA_VECTOR_MAX] __initdata;
static struct panama_ctx ctx __initdata;

/* The inputs are 3, 10, 17, ... modulo 251; the key and the IV are the first 64 of them. */
static void __init fill_text(void)
{
	for (unsigned int i = 0; i < sizeof(text); i++)
		text[i] = (3 + 7 * i) % 251;
}

static bool __init hashes_to(const struct panama_core *core, size_t len, const u8 *expected)
{
	u8 digest[PANAMA_DIGEST_SIZE];

	panama_hash_init(&ctx);
	__panama_hash_update(core, &ctx, text, len / 3);
	__panama_hash_update(core, &ctx, text + len / 3, len - len / 3);
	__panama_hash_final(core, &ctx, digest);
	return !memcmp(digest, expected, sizeof(digest));
}

const char *__init panama_selftest(const struct panama_core *core)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(panama_vectors); i++) {
		const struct panama_vector *vector = &panama_vectors[i];
		size_t len = vector->len;

		fill_text();
		if (!hashes_to(core, len, vector->digest))
			return "the hash";

		__panama_cipher_init(core, &ctx, text, text + PANAMA_KEY_SIZE);
		__panama_crypt(core, &ctx, text, text, len / 3);
		__panama_crypt(core, &ctx, text + len / 3, text + len / 3, len - len / 3);
		if (!hashes_to(core, len, vector->ciphertext_digest))
			return "the cipher";
	}
	return NULL;
}
