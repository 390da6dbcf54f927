/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What auth256.c shares with the SIMD drivers and the load-time tests. */
#ifndef _CWC_CRYPTO_AUTH256_H
#define _CWC_CRYPTO_AUTH256_H

#include <compat/aes.h>
#include <crypto/hash.h>

#include "../lib/auth256-prf.h"
#include "../lib/hash256.h"

#define AUTH256_NONCE_SIZE 16

enum auth256_variant { HASH256, AUTH256, AUTH256WC, AUTH256_VARIANTS };

extern const char * const auth256_names[AUTH256_VARIANTS];

/* A stretch of the padded message, and its part of the key r. */
struct hash256_span {
	const u8 *m;
	/* A multiple of HASH256_PAIR_SIZE. */
	size_t len;
	/* One more pair that follows @m, or NULL. */
	const u8 *last;
	/* Or NULL, for the AES-256 key stream from block number @counter. */
	const u8 *r;
	const struct aes_enckey *aes;
	u64 counter;
};

/*
 * The generic driver has no functions.  Another's return false, having done
 * nothing, where the FPU is unusable; the portable code then does the work.
 */
struct auth256_driver {
	const char *name;
	int priority;
	/* Adds the span's hash to @sum. */
	bool (*hash)(u8 sum[HASH256_DIGEST_SIZE], const struct hash256_span *span);
	/* Writes the start of the key stream. */
	bool (*fill_cache)(u8 cache[HASH256_CACHE_SIZE], const struct aes_enckey *aes);
	/* As auth256_prf(), where @len is 16 or 32. */
	bool (*prf)(const struct auth256_prf *prf, u8 first, const u8 *in, size_t len, u8 *out);
	struct auth256_alg {
		struct shash_alg shash;
		const struct auth256_driver *driver;
	} algs[AUTH256_VARIANTS];
	struct auth256_driver *next;
};

/* The paper's r: @len bytes in memory, and then the key stream of @aes. */
struct hash256_key {
	const struct auth256_driver *driver;
	const u8 *r;
	size_t len;
	const struct aes_enckey *aes;
};

struct auth256_tfm_ctx {
	struct hash256_key key;
	enum auth256_variant variant;
	struct auth256_prf prf;
	struct aes_enckey aes;
	/* With room to start on a cache line. */
	u8 cache[HASH256_CACHE_SIZE + 63];
};

/*
 * The hash so far is @sum plus @points.  The SIMD cores add to one and the
 * portable core to the other, so they can take turns within a message.
 */
struct hash256_state {
	u64 points[8];
	u8 sum[HASH256_DIGEST_SIZE];
	u64 len;
	bool has_points;
	u8 partial[HASH256_PAIR_SIZE];
};

struct auth256_desc_ctx {
	struct hash256_state hash;
	u8 nonce[AUTH256_NONCE_SIZE];
	unsigned int nonce_len;
};

int auth256_driver_mac(const struct auth256_driver *driver, const u8 *r, size_t r_len,
		       const u8 *pad, const u8 *message, size_t len, u8 *tag);
void auth256_prepare(struct auth256_tfm_ctx *ctx, const struct auth256_driver *driver,
		     enum auth256_variant variant, const u8 key[AUTH256_KEY_SIZE]);
/* @state starts as zeros.  With an @out, this finishes the message and wipes @state. */
int auth256_process(const struct auth256_tfm_ctx *ctx, struct auth256_desc_ctx *state,
		    const u8 *data, size_t len, u8 *out);

/* Tests @driver and registers it, or logs why not. */
int auth256_add_driver(struct auth256_driver *driver);
int auth256_selftest(const struct auth256_driver *driver);

#ifdef CONFIG_X86_64
void auth256_add_arch_drivers(void);
#else
static inline void auth256_add_arch_drivers(void)
{
}
#endif

#endif /* _CWC_CRYPTO_AUTH256_H */
