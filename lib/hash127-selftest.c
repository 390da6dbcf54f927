// SPDX-License-Identifier: GPL-2.0-or-later
#include "hash127.h"
#include "hash127-testvecs.h"
#include "selftest.h"

struct workspace {
	struct hash127_key key;
	struct hash127_stream stream;
	u8 input[HASH127_VECTOR_MAX_INPUT];
};

static_assert(sizeof(struct workspace) <= SELFTEST_SCRATCH_SIZE);

static bool __init stream_passes(const struct hash127_impl *impl, struct workspace *w,
				 const struct hash127_vector *v, size_t cut)
{
	size_t len = 2 * HASH127_KEY_SIZE + v->len;
	u8 digest[HASH127_DIGEST_SIZE];

	memset(&w->stream, 0, sizeof(w->stream));
	return !hash127_process(impl, &w->stream, w->input, cut, NULL) &&
	       !hash127_process(impl, &w->stream, w->input + cut, len - cut, digest) &&
	       !memcmp(digest, v->digest, sizeof(digest));
}

static bool __init passes(const struct hash127_impl *impl, struct workspace *w,
			  const struct hash127_vector *v)
{
	const u8 *x = w->input + HASH127_KEY_SIZE;
	u8 digest[HASH127_DIGEST_SIZE];

	hash127_vector_input(w->input, v);
	__hash127_prepare(impl, &w->key, w->input);
	__hash127(impl, &w->key, x, x + HASH127_KEY_SIZE, v->len / 4 + 1, digest);
	return !memcmp(digest, v->digest, sizeof(digest)) && stream_passes(impl, w, v, 0) &&
	       stream_passes(impl, w, v, v->len / 3);
}

int __init hash127_selftest(const struct impl *id, void *scratch)
{
	const struct hash127_impl *impl = container_of(id, struct hash127_impl, id);

	for (unsigned int i = 0; i < ARRAY_SIZE(hash127_vectors); i++)
		if (!passes(impl, scratch, &hash127_vectors[i]))
			return i;
	return SELFTEST_PASSED;
}
