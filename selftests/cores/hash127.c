// SPDX-License-Identifier: GPL-2.0-or-later
/* The hash127 cores. */
#include <string.h>

#include "harness.h"
#include "lib/hash127.h"

#include "selftests/load/hash127-vectors.h"

#define SECRET_WORDS 300

static const struct core {
	const char *name;
	unsigned int stride;
	bool ifma;
} *core, cores[] = {
	{ "hash127-generic" },
#ifdef __x86_64__
	{ "hash127-avx2/32", 32 }, { "hash127-avx2/64", 64 },
	{ "hash127-ifma-avx512/32", 32, true }, { "hash127-ifma-avx512/64", 64, true },
#endif
};

#ifdef __x86_64__
#include "arch/x86/hash127-core.h"

static bool usable(void)
{
	return !core->stride ||
	       (core->ifma ? __builtin_cpu_supports("avx512ifma") : __builtin_cpu_supports("avx2"));
}

static size_t hash_strides(struct hash127_key *key, const u8 *words, size_t len, struct p127 *h)
{
	struct hash127_table *table = (void *)key->table;

	if (!core->stride || len < 4 * core->stride)
		return 0;
	(core->ifma ? hash127_fill_ifma : hash127_fill_avx2)(table, core->stride, key->powers);
	len -= len % table->stride;
	*h = (core->ifma ? hash127_ifma : hash127_avx2)(table, words, len, *h);
	return len;
}
#else
#define usable() true
#define hash_strides(key, words, len, h) 0
#endif

/* @input is r, x and @count words.  The portable core alone hashes the first @cut of them. */
static void digest_of(u8 *digest, const u8 *input, size_t count, size_t cut)
{
	const u8 *words = input + 2 * HASH127_KEY_SIZE;
	static struct hash127_key key;
	struct p127 h;

	p127_powers(key.powers, P127_STRIDE, hash127_load(input));
	h = hash127_generic(key.powers, words, 4 * cut, key.powers[0]);
	cut += hash_strides(&key, words + 4 * cut, 4 * (count - cut), &h) / 4;
	h = hash127_generic(key.powers, words + 4 * cut, 4 * (count - cut), h);
	hash127_store(digest, h, hash127_load(input + HASH127_KEY_SIZE));
}

#define for_each_core()							\
	for (core = cores; core < cores + ARRAY_SIZE(cores); core++)	\
		if (announce(core->name, usable()))

void check_vectors(void)
{
	for_each_core() {
		for (size_t i = 0; i < ARRAY_SIZE(hash127_vectors); i++) {
			static u8 input[HASH127_VECTOR_MAX_INPUT];
			u8 digest[HASH127_DIGEST_SIZE];

			hash127_vector_input(input, &hash127_vectors[i]);
			digest_of(digest, input, hash127_vectors[i].len / 4 + 1, 0);
			CHECK(!memcmp(digest, hash127_vectors[i].digest, sizeof(digest)));
		}
	}
}

void check_properties(void)
{
	for_each_core() {
		for (size_t count = 0; count < 600; count++) {
			size_t size = 2 * HASH127_KEY_SIZE + 4 * count;
			u8 *input = guarded(0, size), expected[16], digest[16];

			random_bytes(input, size);
			digest_of(expected, input, count, count);
			digest_of(digest, input, count, 0);
			CHECK(!memcmp(digest, expected, sizeof(digest)));
			digest_of(digest, input, count, random_below(count + 1));
			CHECK(!memcmp(digest, expected, sizeof(digest)));

			input[random_below(size)] ^= 1 << random_below(8);
			digest_of(digest, input, count, 0);
			CHECK(memcmp(digest, expected, sizeof(digest)));
		}
	}
}

static void run(const u8 *secret)
{
	static u8 digest[HASH127_DIGEST_SIZE];

	digest_of(digest, secret, SECRET_WORDS - 8, 0);
}

void check_taint(void)
{
	u8 secret[4 * SECRET_WORDS];

	random_bytes(secret, sizeof(secret));
	mark_secret(secret, sizeof(secret));
	for_each_core()
		run(secret);
}

void check_timing(void)
{
	for_each_core()
		time_classes(core->name, run, 4 * SECRET_WORDS);
}
