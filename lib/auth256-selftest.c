// SPDX-License-Identifier: GPL-2.0-or-later
#include "auth256.h"
#include "auth256-testvecs.h"
#include "selftest.h"

struct workspace {
	struct auth256_wide wide;
	struct auth256_key key;
	u8 pattern[AUTH256_PATTERN_SIZE];
};

static_assert(sizeof(struct workspace) <= SELFTEST_SCRATCH_SIZE);
/* Some vector must go well past the cache. */
static_assert(sizeof_field(struct workspace, pattern) > HASH256_CACHE_SIZE + 512);

/* The first @cut bytes go to the portable implementation, as if the FPU had been unusable. */
static bool __init stream_passes(const struct auth256_impl *impl, struct workspace *w,
				 const struct auth256_vector *v, size_t cut)
{
	size_t len = v->len + (w->key.variant == AUTH256WC ? AUTH256_NONCE_SIZE : 0);
	struct auth256_stream stream = {};
	u8 digest[HASH256_DIGEST_SIZE];

	w->key.hash.impl = auth256_impls;
	auth256_process(&w->key, &stream, w->pattern, cut, NULL);
	w->key.hash.impl = impl;
	return !auth256_process(&w->key, &stream, w->pattern + cut, len - cut, digest) &&
	       !memcmp(digest, v->digests[w->key.variant], sizeof(digest));
}

static bool __init mac_passes(const struct auth256_impl *impl, const u8 *pattern,
			      const struct auth256_vector *v)
{
	const u8 *r = &pattern[AUTH256_R_AT], *pad = &pattern[AUTH256_PAD_AT];
	size_t r_len = round_up(v->len + 1, HASH256_PAIR_SIZE);
	u8 tag[HASH256_DIGEST_SIZE];

	return __auth256_mac(impl, r, r_len - 1, pad, pattern, v->len, tag) == -EINVAL &&
	       !__auth256_mac(impl, r, r_len, pad, pattern, v->len, tag) &&
	       !memcmp(tag, v->tag, sizeof(tag));
}

static bool __init wide_passes(const struct auth256_impl *impl, struct workspace *w,
			       const struct auth256_wide_vector *v)
{
	u8 tag[AUTH256_TAG_SIZE];

	return !__auth256_wide_init(impl, &w->wide, v->b, &w->pattern[AUTH256_R_AT],
				    sizeof(w->pattern) - AUTH256_R_AT) &&
	       !auth256_wide_update(&w->wide, w->pattern, v->len) &&
	       !auth256_wide_final(&w->wide, &w->pattern[AUTH256_PAD_AT], tag) &&
	       !memcmp(tag, v->tag, sizeof(tag));
}

int __init auth256_selftest(const struct impl *id, void *scratch)
{
	const struct auth256_impl *impl = container_of(id, struct auth256_impl, id);
	struct workspace *w = scratch;

	for (size_t i = 0; i < sizeof(w->pattern); i++)
		w->pattern[i] = AUTH256_PATTERN(i);

	for (int variant = 0; variant < AUTH256_VARIANTS; variant++) {
		auth256_prepare(impl, &w->key, variant, &w->pattern[AUTH256_KEY_AT]);
		for (unsigned int i = 0; i < ARRAY_SIZE(auth256_vectors); i++) {
			const struct auth256_vector *v = &auth256_vectors[i];

			/* The variants share the hash, and a program waits for this test. */
			if (variant != HASH256 && v->len > HASH256_CACHE_SIZE)
				continue;
			if (!stream_passes(impl, w, v, 0) ||
			    !stream_passes(impl, w, v, v->len / 3) ||
			    (variant == HASH256 && !mac_passes(impl, w->pattern, v)))
				return i;
		}
	}
	for (unsigned int i = 0; i < ARRAY_SIZE(auth256_wide_vectors); i++)
		if (!wide_passes(impl, w, &auth256_wide_vectors[i]))
			return ARRAY_SIZE(auth256_vectors) + i;
	return SELFTEST_PASSED;
}
