// SPDX-License-Identifier: GPL-2.0-or-later
/* Checks a driver of hash127.ko by direct calls, before it is registered. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/slab.h>

#include "../../crypto/hash127.h"
#include "hash127-vectors.h"

struct hash127_test {
	struct hash127_key key;
	struct hash127_desc_ctx ctx;
	u8 input[HASH127_VECTOR_MAX_INPUT];
};

static bool __init shash_passes(const struct hash127_driver *driver, struct hash127_test *test,
				const struct hash127_vector *v, size_t split)
{
	size_t len = 2 * HASH127_KEY_SIZE + v->len;
	u8 digest[HASH127_DIGEST_SIZE];

	return !hash127_process(driver, &test->ctx, test->input, split, NULL) &&
	       !hash127_process(driver, &test->ctx, test->input + split, len - split, digest) &&
	       !memcmp(digest, v->digest, sizeof(digest));
}

static bool __init function_passes(const struct hash127_driver *driver, struct hash127_test *test,
				   const struct hash127_vector *v)
{
	const u8 *x = test->input + HASH127_KEY_SIZE;
	u8 digest[HASH127_DIGEST_SIZE];

	hash127_driver_prepare(driver, &test->key, test->input);
	hash127_driver_hash(driver, &test->key, x, x + HASH127_KEY_SIZE, v->len / 4 + 1, digest);
	return !memcmp(digest, v->digest, sizeof(digest));
}

int __init hash127_selftest(const struct hash127_driver *driver)
{
	/* A size that is a power of two brings the key's alignment with it. */
	struct hash127_test *test = kzalloc(roundup_pow_of_two(sizeof(*test)), GFP_KERNEL);
	int err = test ? 0 : -ENOMEM;
	unsigned int i;

	for (i = 0; !err && i < ARRAY_SIZE(hash127_vectors); i++) {
		const struct hash127_vector *v = &hash127_vectors[i];

		hash127_vector_input(test->input, v);
		if (!shash_passes(driver, test, v, 0) ||
		    !shash_passes(driver, test, v, v->len / 3) ||
		    !function_passes(driver, test, v)) {
			pr_err("%s failed its self-test on vector %u\n", driver->name, i);
			err = -ELIBBAD;
		}
	}
	kfree(test);
	return err;
}
