// SPDX-License-Identifier: GPL-2.0-or-later
/* The cores of Auth256: the portable one, and the x86 ones against it. */
#include <linux/string.h>
#include <linux/unaligned.h>

#include "harness.h"
#include "selftests/load/auth256-vectors.h"
#include "tools/userspace/hash256-cores.h"

#define PAIR HASH256_PAIR_SIZE
#define DIGEST HASH256_DIGEST_SIZE
#define MAX_LEN (40 * PAIR)
#define ROUND_KEYS_SIZE (15 * 16)

static void hash_generic(u8 sum[DIGEST], const u8 *m, size_t len, const u8 *last, const u8 *r)
{
	u64 points[8] = {};

	hash256_add_points(points, m, r, len);
	if (last)
		hash256_add_points(points, last, r + len, PAIR);
	hash256_interpolate(sum, points);
}

#ifdef __x86_64__
#include <immintrin.h>

/* One block at a time, and under any round keys: the cores do not expand keys. */
static __attribute__((target("aes")))
void key_stream(u8 *out, size_t len, const void *round_keys, u64 counter)
{
	const __m128i *keys = round_keys;

	for (size_t i = 0; i < len; i += 16) {
		__m128i x = _mm_set_epi64x(htobe64(counter++), 0) ^ _mm_loadu_si128(&keys[0]);

		for (int round = 1; round < 14; round++)
			x = _mm_aesenc_si128(x, _mm_loadu_si128(&keys[round]));
		_mm_storeu_si128((void *)&out[i],
				 _mm_aesenclast_si128(x, _mm_loadu_si128(&keys[14])));
	}
}

static void check_ctr(const struct hash256_core *core, const u8 *m, size_t len, const u8 *last)
{
	u8 *keys = guarded(2, ROUND_KEYS_SIZE), *cache = guarded(3, len + PAIR);
	/* Just below a power of two, so that the count carries. */
	u64 counter = (1024ULL << random_below(51)) - 4 * random_below(MAX_LEN / PAIR);
	u8 r[MAX_LEN + PAIR], expected[DIGEST] = {}, sum[DIGEST] = {};

	random_bytes(keys, ROUND_KEYS_SIZE);
	key_stream(r, len + PAIR, keys, counter);
	hash_generic(expected, m, len, last, r);
	core->hash_ctr(sum, m, len, last, (u32 *)keys, counter);
	CHECK(!memcmp(sum, expected, DIGEST));

	key_stream(r, len + PAIR, keys, 0);
	hash256_key_stream_aesni(cache, len + PAIR, (u32 *)keys);
	CHECK(!memcmp(cache, r, len + PAIR));
}
#endif

static void with_each_core(void (*check)(const struct hash256_core *core))
{
	static const struct hash256_core generic = {
		.name = "generic", .hash = hash_generic, .prf = auth256_prf,
	};

	if (announce(generic.name, true))
		check(&generic);
	for (const struct hash256_core *core = hash256_cores; core->name; core++) {
		if (announce(core->name, core->usable()))
			check(core);
	}
}

static void vectors(const struct hash256_core *core)
{
	static u8 pattern[AUTH256_PATTERN_SIZE];

	for (size_t i = 0; i < sizeof(pattern); i++)
		pattern[i] = AUTH256_PATTERN(i);
	for (size_t i = 0; i < ARRAY_SIZE(auth256_vectors); i++) {
		const struct auth256_vector *v = &auth256_vectors[i];
		size_t whole = round_down(v->len, PAIR);
		u8 last[PAIR] = {}, sum[DIGEST];

		memcpy(last, &pattern[whole], v->len - whole);
		last[v->len - whole] = 1;
		memcpy(sum, &pattern[AUTH256_PAD_AT], DIGEST);
		core->hash(sum, pattern, whole, last, &pattern[AUTH256_R_AT]);
		CHECK(!memcmp(sum, v->tag, DIGEST));
	}
}

void check_vectors(void)
{
	with_each_core(vectors);
}

/* In one call or two, a core agrees with the portable one, and any flipped bit shows. */
static void check_length(const struct hash256_core *core, size_t len, bool with_last)
{
	size_t r_len = len + (with_last ? PAIR : 0), split = PAIR * random_below(r_len / PAIR);
	u8 *m = guarded(0, len), *r = guarded(2, r_len), *sum = guarded(3, DIGEST);
	u8 *last = with_last ? guarded(1, PAIR) : NULL;
	u8 expected[DIGEST] = {};

	random_bytes(m, len);
	random_bytes(r, r_len);
	if (last)
		random_bytes(last, PAIR);
	hash_generic(expected, m, len, last, r);

	memset(sum, 0, DIGEST);
	core->hash(sum, m, len, last, r);
	CHECK(!memcmp(sum, expected, DIGEST));

	memset(sum, 0, DIGEST);
	if (split)
		core->hash(sum, m, split, NULL, r);
	core->hash(sum, m + split, len - split, last, r + split);
	CHECK(!memcmp(sum, expected, DIGEST));

	(split < len ? m + split : last)[random_below(PAIR)] ^= BIT(random_below(8));
	memset(sum, 0, DIGEST);
	core->hash(sum, m, len, last, r);
	CHECK(memcmp(sum, expected, DIGEST));
#ifdef __x86_64__
	if (core->hash_ctr)
		check_ctr(core, m, len, last);
#endif
}

/* Single coefficients in every two places reach each degree that the reduction folds. */
static void check_sparse_products(const struct hash256_core *core)
{
	for (int i = 0; i < 32 * 32; i++) {
		u8 m[PAIR] = {}, r[PAIR] = {}, expected[DIGEST] = {}, sum[DIGEST] = {};

		m[i / 32] = 1 + random_below(255);
		m[32 + i % 32] = 1 + random_below(255);
		hash_generic(expected, m, PAIR, NULL, r);
		core->hash(sum, m, PAIR, NULL, r);
		CHECK(!memcmp(sum, expected, DIGEST));
	}
}

static void check_prf(const struct hash256_core *core, size_t len)
{
	u8 *in = guarded(0, len), *out = guarded(1, AUTH256_PRF_SIZE), first = random_below(256);
	u8 expected[AUTH256_PRF_SIZE];
	struct auth256_prf prf;

	random_bytes(&prf, sizeof(prf));
	random_bytes(in, len);
	auth256_prf(&prf, first, in, len, expected);
	core->prf(&prf, first, in, len, out);
	CHECK(!memcmp(out, expected, sizeof(expected)));
}

static void properties(const struct hash256_core *core)
{
	for (size_t len = 0; len < MAX_LEN; len += PAIR) {
		check_length(core, len, true);
		check_length(core, len + PAIR, false);
		check_prf(core, 16);
		check_prf(core, 32);
	}
	if (core->hash != hash_generic)
		check_sparse_products(core);
}

void check_properties(void)
{
	with_each_core(properties);
}

/* The message, r and the round keys are all cut from one secret. */
#define SECRET_SIZE (8 * PAIR)

static const struct hash256_core *current_core;

static void hash_secret(const u8 *secret)
{
	const u8 *last = secret + 3 * PAIR, *key = secret + 4 * PAIR;
	struct auth256_prf prf;
	u8 sum[DIGEST] = {};

	current_core->hash(sum, secret, 3 * PAIR, last, key);
	if (current_core->hash_ctr)
		current_core->hash_ctr(sum, secret, 3 * PAIR, last, (const u32 *)key, 0);
	auth256_prf_setkey(&prf, key);
	current_core->prf(&prf, 1, sum, DIGEST, sum);
}

static void taint(const struct hash256_core *core)
{
	u8 secret[SECRET_SIZE] __aligned(4);

	random_bytes(secret, sizeof(secret));
	mark_secret(secret, sizeof(secret));
	current_core = core;
	hash_secret(secret);
}

void check_taint(void)
{
	with_each_core(taint);
}

static void timing(const struct hash256_core *core)
{
	current_core = core;
	time_classes(core->name, hash_secret, SECRET_SIZE);
}

void check_timing(void)
{
	with_each_core(timing);
}
