// SPDX-License-Identifier: GPL-2.0-or-later
/* hash127() on the best core. */
#include "contender.h"
#include "lib/hash127.h"

static void *create(const char *driver)
{
	const struct hash127_core *core;

	for_each_core(core, hash127_cores)
		if (core_usable(&core->id))
			hash127_preferred = &core->id;
	return bench_alloc(sizeof(struct hash127_key));
}

static int setkey(void *key, const u8 *r, unsigned int len)
{
	hash127_prepare(key, r);
	return 0;
}

static int digest(void *key, const u8 *src, u8 *dst, unsigned int len)
{
	hash127(key, bench_iv, src, len / HASH127_WORD_SIZE, dst + len);
	return 0;
}

CONTENDER(hash127, "hash127", create, free, setkey, digest);
