// SPDX-License-Identifier: GPL-2.0-or-later
/* hash127's x86-64 drivers. */
#include <linux/sizes.h>

#include "../../crypto/hash127.h"
#include "features.h"
#include "hash127-core.h"

/* Strides, in words.  A table for one use is on the stack, and so is smaller. */
#define PREPARED_WORDS	64
#define ONCE_WORDS	32

/* Below this many bytes, making a table costs more than it saves. */
#define ONCE_MIN_LEN	SZ_1K

static_assert(sizeof_field(struct hash127_key, table) >= HASH127_TABLE_SIZE(PREPARED_WORDS));

static size_t hash_strides(const struct hash127_table *table, bool ifma, const u8 *words,
			   size_t len, struct p127 *h)
{
	size_t done, n;

	len = crypto_simd_usable() ? round_down(len, table->stride) : 0;
	for (done = 0; done < len; done += n) {
		n = min_t(size_t, len - done, SZ_4K);
		kernel_fpu_begin();
		*h = ifma ? hash127_ifma(table, words + done, n, *h) :
			    hash127_avx2(table, words + done, n, *h);
		kernel_fpu_end();
	}
	return len;
}

static size_t hash_once(bool ifma, const struct p127 *powers, const u8 *words, size_t len,
			struct p127 *h)
{
	u8 space[HASH127_TABLE_SIZE(ONCE_WORDS) + __alignof__(struct hash127_table) - 1];
	struct hash127_table *table = (void *)PTR_ALIGN(&space[0], __alignof__(*table));

	if (ifma)
		hash127_fill_ifma(table, ONCE_WORDS, powers);
	else
		hash127_fill_avx2(table, ONCE_WORDS, powers);
	len = hash_strides(table, ifma, words, len, h);
	memzero_explicit(space, sizeof(space));
	return len;
}

#define DEFINE_DRIVER(isa, is_ifma, _name, _priority)						\
static void prepare_##isa(struct hash127_key *key)						\
{												\
	hash127_fill_##isa((void *)key->table, PREPARED_WORDS, key->powers);			\
}												\
static size_t hash_prepared_##isa(const struct hash127_key *key, const u8 *words, size_t len,	\
				  struct p127 *h)						\
{												\
	return hash_strides((const void *)key->table, is_ifma, words, len, h);			\
}												\
static size_t hash_once_##isa(const struct p127 *powers, const u8 *words, size_t len,		\
			      struct p127 *h)							\
{												\
	return len < ONCE_MIN_LEN ? 0 : hash_once(is_ifma, powers, words, len, h);		\
}												\
static struct hash127_driver isa##_driver = {							\
	.name = _name,										\
	.priority = _priority,									\
	.prepare = prepare_##isa,								\
	.hash_prepared = hash_prepared_##isa,							\
	.hash_once = hash_once_##isa,								\
}

DEFINE_DRIVER(avx2, false, "hash127-avx2", 300);
DEFINE_DRIVER(ifma, true, "hash127-ifma-avx512", 400);

void __init hash127_add_arch_drivers(void)
{
	if (x86_has_avx512() && boot_cpu_has(X86_FEATURE_AVX512IFMA)) {
		ifma_driver.priority = x86_zmm_priority(ifma_driver.priority);
		hash127_add_driver(&ifma_driver);
	}
	if (x86_has_avx2())
		hash127_add_driver(&avx2_driver);
}
