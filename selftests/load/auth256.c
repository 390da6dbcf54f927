// SPDX-License-Identifier: GPL-2.0-or-later
/* Checks a driver of auth256.ko by direct calls, before the crypto API hears of it. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/slab.h>

#include "../../crypto/auth256.h"
#include "auth256-vectors.h"

struct workspace {
	struct auth256_tfm_ctx ctx;
	u8 pattern[AUTH256_PATTERN_SIZE];
};

/* Some vector must go well past the cache. */
static_assert(sizeof_field(struct workspace, pattern) > HASH256_CACHE_SIZE + 512);

/* The first @split bytes go to the portable code, as if the FPU had been unusable. */
static bool __init shash_passes(const struct auth256_driver *driver, struct workspace *w,
				const struct auth256_vector *v, size_t split)
{
	static const struct auth256_driver portable __initconst = {};
	size_t len = v->len + (w->ctx.variant == AUTH256WC ? AUTH256_NONCE_SIZE : 0);
	struct auth256_desc_ctx state = {};
	u8 digest[HASH256_DIGEST_SIZE];

	w->ctx.key.driver = &portable;
	auth256_process(&w->ctx, &state, w->pattern, split, NULL);
	w->ctx.key.driver = driver;
	return !auth256_process(&w->ctx, &state, w->pattern + split, len - split, digest) &&
	       !memcmp(digest, v->digests[w->ctx.variant], sizeof(digest));
}

static bool __init mac_passes(const struct auth256_driver *driver, const u8 *pattern,
			      const struct auth256_vector *v)
{
	const u8 *r = &pattern[AUTH256_R_AT], *pad = &pattern[AUTH256_PAD_AT];
	size_t r_len = round_up(v->len + 1, HASH256_PAIR_SIZE);
	u8 tag[HASH256_DIGEST_SIZE];

	return auth256_driver_mac(driver, r, r_len - 1, pad, pattern, v->len, tag) == -EINVAL &&
	       !auth256_driver_mac(driver, r, r_len, pad, pattern, v->len, tag) &&
	       !memcmp(tag, v->tag, sizeof(tag));
}

static int __init report(const struct auth256_driver *driver, const char *what, unsigned int len)
{
	pr_err("%s-%s failed its self-test on %u bytes\n", what, driver->name, len);
	return -EBADMSG;
}

static int __init test_vectors(const struct auth256_driver *driver, struct workspace *w)
{
	const struct auth256_vector *v, *end = auth256_vectors + ARRAY_SIZE(auth256_vectors);

	for (size_t i = 0; i < sizeof(w->pattern); i++)
		w->pattern[i] = AUTH256_PATTERN(i);

	for (int variant = 0; variant < AUTH256_VARIANTS; variant++) {
		auth256_prepare(&w->ctx, driver, variant, &w->pattern[AUTH256_KEY_AT]);
		for (v = auth256_vectors; v < end; v++) {
			if (!shash_passes(driver, w, v, 0) ||
			    !shash_passes(driver, w, v, v->len / 3))
				return report(driver, auth256_names[variant], v->len);
		}
	}
	for (v = auth256_vectors; v < end; v++) {
		if (!mac_passes(driver, w->pattern, v))
			return report(driver, "auth256_mac", v->len);
	}
	return 0;
}

int __init auth256_selftest(const struct auth256_driver *driver)
{
	struct workspace *w = kvmalloc(sizeof(*w), GFP_KERNEL);
	int err = w ? test_vectors(driver, w) : -ENOMEM;

	kvfree(w);
	return err;
}
