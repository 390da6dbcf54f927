// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * CWC-AES on a named implementation or the best one, and that implementation's counter mode alone.
 */
#include "contender.h"
#include "lib/cwc.h"
#include "libcwc/choice.h"

static void *create(const char *driver)
{
	const struct cwc_impl *impl;

	driver = driver ? driver + strlen("cwc-aes-") : CHOOSE(cwc)->id.name;
	for_each_impl(impl, cwc_impls) {
		if (!strcmp(driver, impl->id.name) && impl_usable(&impl->id)) {
			struct cwc_key *key = bench_alloc(cwc_key_size(impl));

			key->impl = impl;
			return key;
		}
	}
	return NULL;
}

static int setkey(void *ctx, const u8 *raw, unsigned int len)
{
	struct cwc_key *key = ctx;

	return cwc_prepare_aes(key, key->impl, raw, len);
}

static inline int crypt(const struct cwc_key *key, bool seal, const u8 *src, u8 *dst, size_t len)
{
	const struct cwc_message msg = {
		cwc_counter(bench_iv, bench_iv + 3), bench_assoc, src, dst,
		(seal ? dst : (u8 *)src) + len, sizeof(bench_assoc), len, BENCH_TAG_SIZE,
	};

	return cwc_crypt(seal, key->impl, key, NULL, &msg);
}

static int encrypt(void *key, const u8 *src, u8 *dst, unsigned int len)
{
	return crypt(key, true, src, dst, len);
}

static int decrypt(void *key, const u8 *src, u8 *dst, unsigned int len)
{
	return crypt(key, false, src, dst, len);
}

static int ctr(void *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	const struct cwc_key *key = ctx;
	struct cwc_counter counter = {
		get_unaligned_be64(bench_iv + 8), get_unaligned_be64(bench_iv),
	};

	key->impl->ctr(key, &counter, src, dst, len);
	return 0;
}

CONTENDER(cwc, "cwc", create, free, setkey, encrypt, decrypt);
CONTENDER(ctr, "ctr", create, free, setkey, ctr);
