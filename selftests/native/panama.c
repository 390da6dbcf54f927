// SPDX-License-Identifier: GPL-2.0-or-later
/* PANAMA's implementations and library functions. */
#include "harness.h"
#include "lib/panama.h"
#include "lib/selftest.h"

#define MAX_LEN 3000

static const struct panama_impl *impl;

static void vectors(void)
{
	CHECK(panama_selftest(&impl->id, guarded(0, SELFTEST_SCRATCH_SIZE)) == SELFTEST_PASSED);
}

/* The generic implementation takes over at random, as it does when the FPU is unusable. */
static const struct panama_impl *either_impl(void)
{
	return random_below(4) ? impl : panama_impls;
}

static u8 *guarded_random(unsigned int slot, size_t len)
{
	u8 *buf = guarded(slot, len);

	random_bytes(buf, len);
	return buf;
}

/* In any pieces, in place or not, an implementation gives what one call of the library gives. */
static void compare_with_library(size_t len)
{
	const u8 *key = guarded_random(0, PANAMA_KEY_SIZE + PANAMA_IV_SIZE);
	struct panama_ctx *state = (void *)guarded(1, sizeof(*state));
	u8 *src = guarded_random(2, len), *dst = random_below(2) ? src : guarded(3, len);
	u8 expected[MAX_LEN], digest[PANAMA_DIGEST_SIZE];

	panama_hash_init(state);
	panama_hash_update(state, src, len);
	panama_hash_final(state, expected);
	panama_hash_init(state);
	for (size_t done = 0, n; done < len; done += n) {
		n = random_below(len - done + 1);
		__panama_hash_update(either_impl(), state, src + done, n);
	}
	__panama_hash_final(impl, state, digest);
	CHECK(!memcmp(digest, expected, sizeof(digest)));
	CHECK(!memcmp(state, &(struct panama_ctx){}, sizeof(*state)));

	panama_cipher_init(state, key, key + PANAMA_KEY_SIZE);
	panama_crypt(state, expected, src, len);
	__panama_cipher_init(impl, state, key, key + PANAMA_KEY_SIZE);
	for (size_t done = 0, n; done < len; done += n) {
		n = random_below(len - done + 1);
		__panama_crypt(either_impl(), state, dst + done, src + done, n);
	}
	CHECK(!memcmp(dst, expected, len));
}

static void properties(void)
{
	for (size_t len = 0; len <= 300; len++) {
		compare_with_library(len);
		compare_with_library(random_below(MAX_LEN));
	}
}

#define SECRET_SIZE (PANAMA_KEY_SIZE + PANAMA_IV_SIZE + 150)

/* The secret is a key, an IV and a message, which is encrypted; all of it is hashed. */
static void use_secret(const u8 *secret)
{
	static u8 out[SECRET_SIZE - PANAMA_KEY_SIZE - PANAMA_IV_SIZE];
	static struct panama_ctx ctx;

	__panama_cipher_init(impl, &ctx, secret, secret + PANAMA_KEY_SIZE);
	__panama_crypt(impl, &ctx, out, secret + SECRET_SIZE - sizeof(out), sizeof(out));
	panama_hash_init(&ctx);
	__panama_hash_update(impl, &ctx, secret, SECRET_SIZE);
	__panama_hash_final(impl, &ctx, out);
}

DEFINE_PROGRAM("panama-", panama_impls, SECRET_SIZE, NULL);
