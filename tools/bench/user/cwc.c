// SPDX-License-Identifier: GPL-2.0-or-later
/* Our CWC-AES cores, and their counter mode alone. */
#include "contender.h"
#include "tools/userspace/cwc-cores.h"

static void *create(const char *driver)
{
	for (enum cwc_isa isa = 0; isa < CWC_ISAS; isa++) {
		if (!strcmp(driver, cwc_isa_names[isa]) && cwc_isa_usable(isa)) {
			struct cwc_x86_key *key = bench_alloc(CWC_X86_KEY_SIZE(isa));

			key->isa = isa;
			return key;
		}
	}
	return NULL;
}

static int setkey(void *ctx, const u8 *raw, unsigned int len)
{
	struct cwc_x86_key *key = ctx;

	return cwc_x86_setkey(key, key->isa, raw, len);
}

static int encrypt(void *key, const u8 *src, u8 *dst, unsigned int len)
{
	return !cwc_x86_crypt(key, true, cwc_counter(bench_iv, bench_iv + CWC_ESP_SALT_SIZE),
			      bench_assoc, sizeof(bench_assoc), src, dst, len, BENCH_TAG_SIZE);
}

static int decrypt(void *key, const u8 *src, u8 *dst, unsigned int len)
{
	return !cwc_x86_crypt(key, false, cwc_counter(bench_iv, bench_iv + CWC_ESP_SALT_SIZE),
			      bench_assoc, sizeof(bench_assoc), src, dst, len, BENCH_TAG_SIZE);
}

static int ctr(void *key, const u8 *src, u8 *dst, unsigned int len)
{
	struct cwc_counter counter = {
		get_unaligned_be64(bench_iv + 8), get_unaligned_be64(bench_iv),
	};

	cwc_x86_ctr(key, &counter, src, dst, len);
	return 0;
}

CONTENDER(cwc, "cwc", create, free, setkey, encrypt, decrypt);
CONTENDER(ctr, "ctr", create, free, setkey, ctr);
