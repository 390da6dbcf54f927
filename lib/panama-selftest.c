// SPDX-License-Identifier: GPL-2.0-or-later
#include "panama.h"
#include "panama-testvecs.h"
#include "selftest.h"

struct workspace {
	struct panama_ctx ctx;
	u8 text[PANAMA_VECTOR_MAX];
};

static_assert(sizeof(struct workspace) <= SELFTEST_SCRATCH_SIZE);

static bool __init hashes_to(const struct panama_impl *impl, struct workspace *w, size_t len,
			     const u8 *expected)
{
	u8 digest[PANAMA_DIGEST_SIZE];

	panama_hash_init(&w->ctx);
	__panama_hash_update(impl, &w->ctx, w->text, len / 3);
	__panama_hash_update(impl, &w->ctx, w->text + len / 3, len - len / 3);
	__panama_hash_final(impl, &w->ctx, digest);
	return !memcmp(digest, expected, sizeof(digest));
}

static bool __init passes(const struct panama_impl *impl, struct workspace *w,
			  const struct panama_vector *v)
{
	size_t cut = v->len / 3;
	u8 *text = w->text;

	/* The input is 3, 10, 17, ... modulo 251; the key and the IV are its first 64 bytes. */
	for (unsigned int i = 0; i < sizeof(w->text); i++)
		text[i] = (3 + 7 * i) % 251;
	if (!hashes_to(impl, w, v->len, v->digest))
		return false;

	__panama_cipher_init(impl, &w->ctx, text, text + PANAMA_KEY_SIZE);
	__panama_crypt(impl, &w->ctx, text, text, cut);
	__panama_crypt(impl, &w->ctx, text + cut, text + cut, v->len - cut);
	return hashes_to(impl, w, v->len, v->ciphertext_digest);
}

int __init panama_selftest(const struct impl *id, void *scratch)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(panama_vectors); i++)
		if (!passes(container_of(id, struct panama_impl, id), scratch, &panama_vectors[i]))
			return i;
	return SELFTEST_PASSED;
}
