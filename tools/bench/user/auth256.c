// SPDX-License-Identifier: GPL-2.0-or-later
/* hash256 on a named core, and auth256 on the best one. */
#include "contender.h"
#include "lib/auth256.h"

static void *create(const char *driver)
{
	const struct auth256_core *core, *found = NULL;
	struct auth256_key *key;

	for_each_core(core, auth256_cores)
		if (core_usable(&core->id) && (!driver || !strcmp(driver, core->id.name)))
			found = core;
	key = found ? bench_alloc(sizeof(*key)) : NULL;
	if (key)
		key->hash.core = found;
	return key;
}

static int setkey(struct auth256_key *key, enum auth256_variant variant, const u8 *raw)
{
	auth256_prepare(key->hash.core, key, variant, raw);
	return 0;
}

static int hash256_setkey(void *key, const u8 *raw, unsigned int len)
{
	return setkey(key, HASH256, raw);
}

static int auth256_setkey(void *key, const u8 *raw, unsigned int len)
{
	return setkey(key, AUTH256, raw);
}

static int digest(void *key, const u8 *src, u8 *dst, unsigned int len)
{
	/* Each message leaves this zero, as the next needs it. */
	static struct auth256_stream stream;

	return auth256_process(key, &stream, src, len, dst + len);
}

CONTENDER(hash256, "hash256", create, free, hash256_setkey, digest);
CONTENDER(auth256, "auth256", create, free, auth256_setkey, digest);
