/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Between hash127's shash, its drivers and its self-test. */
#ifndef _CRYPTO_HASH127_DRIVER_H
#define _CRYPTO_HASH127_DRIVER_H

#include <crypto/internal/hash.h>

#include "../lib/hash127.h"

/*
 * A driver hashes as many leading bytes as it finds worthwhile and returns their
 * number, which may be 0.  The portable code does the rest.
 */
struct hash127_driver {
	const char *name;
	int priority;
	/* Fills key->table from key->powers. */
	void (*prepare)(struct hash127_key *key);
	size_t (*hash_prepared)(const struct hash127_key *key, const u8 *words, size_t len,
				struct p127 *h);
	size_t (*hash_once)(const struct p127 *powers, const u8 *words, size_t len,
			    struct p127 *h);

	struct shash_alg shash;
	struct hash127_driver *next;
};

struct hash127_desc_ctx {
	struct p127 powers[P127_STRIDE];
	struct p127 h, x;
	u8 buf[2 * HASH127_KEY_SIZE];	/* r and x, and later a part of a word */
	u8 buffered;
	bool keyed;
};

/* The shash's update, and with a @digest its finup. */
int hash127_process(const struct hash127_driver *driver, struct hash127_desc_ctx *ctx,
		    const u8 *data, size_t len, u8 *digest);
void hash127_driver_prepare(const struct hash127_driver *driver, struct hash127_key *key,
			    const u8 r[HASH127_KEY_SIZE]);
void hash127_driver_hash(const struct hash127_driver *driver, const struct hash127_key *key,
			 const u8 x[HASH127_KEY_SIZE], const u8 *words, size_t count,
			 u8 digest[HASH127_DIGEST_SIZE]);

int hash127_selftest(const struct hash127_driver *driver);

/* Tests @driver and registers it, or logs why not. */
int hash127_add_driver(struct hash127_driver *driver);

#ifdef CONFIG_X86_64
void hash127_add_arch_drivers(void);
#else
static inline void hash127_add_arch_drivers(void)
{
}
#endif

#endif /* _CRYPTO_HASH127_DRIVER_H */
