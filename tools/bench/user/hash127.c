// SPDX-License-Identifier: GPL-2.0-or-later
/* hash127() on the best x86 core. */
#include "arch/x86/hash127-core.h"
#include "contender.h"
#include "lib/hash127.h"

#define STRIDE_WORDS 64

static void *create(const char *driver)
{
	return __builtin_cpu_supports("avx2") ? bench_alloc(sizeof(struct hash127_key)) : NULL;
}

static int setkey(void *ctx, const u8 *r, unsigned int len)
{
	struct hash127_key *key = ctx;

	p127_powers(key->powers, P127_STRIDE, hash127_load(r));
	if (__builtin_cpu_supports("avx512ifma"))
		hash127_fill_ifma((void *)key->table, STRIDE_WORDS, key->powers);
	else
		hash127_fill_avx2((void *)key->table, STRIDE_WORDS, key->powers);
	return 0;
}

static int digest(void *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	size_t done = round_down(len, 4 * STRIDE_WORDS);
	const struct hash127_key *key = ctx;
	struct p127 h = key->powers[0];

	if (done && __builtin_cpu_supports("avx512ifma"))
		h = hash127_ifma((const void *)key->table, src, done, h);
	else if (done)
		h = hash127_avx2((const void *)key->table, src, done, h);
	h = hash127_generic(key->powers, src + done, len - done, h);
	hash127_store(dst + len, h, hash127_load(bench_iv));
	return 0;
}

CONTENDER(hash127, "hash127", create, free, setkey, digest);
