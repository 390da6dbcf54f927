// SPDX-License-Identifier: GPL-2.0-or-later
#include "../../lib/hash127.h"
#include "hash127-vectors.h"
#include "selftest.h"

struct workspace {
	struct hash127_key key;
	struct hash127_stream stream;
	u8 input[HASH127_VECTOR_MAX_INPUT];
};

static_assert(sizeof(struct workspace) <= SELFTEST_SCRATCH_SIZE);

static bool __init stream_passes(const struct hash127_core *core, struct workspace *w,
				 const struct hash127_vector *v, size_t cut)
{
	size_t len = 2 * HASH127_KEY_SIZE + v->len;
	u8 digest[HASH127_DIGEST_SIZE];

	memset(&w->stream, 0, sizeof(w->stream));
	return !hash127_process(core, &w->stream, w->input, cut, NULL) &&
	       !hash127_process(core, &w->stream, w->input + cut, len - cut, digest) &&
	       !memcmp(digest, v->digest, sizeof(digest));
}

static bool __init passes(const struct hash127_core *core, struct workspace *w,
			  const struct hash127_vector *v)
{
	const u8 *x = w->input + HASH127_KEY_SIZE;
	u8 digest[HASH127_DIGEST_SIZE];

	hash127_vector_input(w->input, v);
	__hash127_prepare(core, &w->key, w->input);
	__hash127(core, &w->key, x, x + HASH127_KEY_SIZE, v->len / 4 + 1, digest);
	return !memcmp(digest, v->digest, sizeof(digest)) && stream_passes(core, w, v, 0) &&
	       stream_passes(core, w, v, v->len / 3);
}

int __init hash127_selftest(const struct core *id, void *scratch)
{
	const struct hash127_core *core = container_of(id, struct hash127_core, id);

	for (unsigned int i = 0; i < ARRAY_SIZE(hash127_vectors); i++)
		if (!passes(core, scratch, &hash127_vectors[i]))
			return i;
	return SELFTEST_PASSED;
}
