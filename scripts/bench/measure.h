/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The timing loop, which is the same in the kernel and in user space. */
#ifndef _CWC_BENCH_MEASURE_H
#define _CWC_BENCH_MEASURE_H

#include <linux/types.h>

/* Every contender takes its nonce and its 8 bytes of associated data from these. */
extern const u8 bench_iv[32], bench_assoc[8];

#define BENCH_TAG_SIZE 16
/* Before a message there is room for ESP's header, and after it for a tag or a digest. */
#define BENCH_MARGIN 64

/* A contender is named NAME, or NAME:DRIVER where create() takes a driver. */
struct bench_ops {
	const char *name;
	/* Returns the context for one key, or NULL if this machine cannot run it. */
	void *(*create)(const char *driver);
	void (*destroy)(void *ctx);
	/* These return 0 for success.  A tag or a digest goes at @dst + @len. */
	int (*setkey)(void *ctx, const u8 *key, unsigned int len);
	int (*encrypt)(void *ctx, const u8 *src, u8 *dst, unsigned int len);
	/* Only an AEAD has this.  The tag is at @src + @len. */
	int (*decrypt)(void *ctx, const u8 *src, u8 *dst, unsigned int len);
};

/* The kernel module and the program each provide these. */
const struct bench_ops *bench_find(const char *name);
void *bench_alloc(size_t size);		/* zeroed, contiguous and aligned */
void bench_free(void *p);
void bench_yield(void);
void bench_print(const char *format, ...) __attribute__((format(printf, 1, 2)));

/*
 * Runs "OPERATION SIZE KEYS ROUNDS CONTENDER/KEYLEN ..." and prints a line for each
 * contender: "absent", "wrong", or what it has timed,
 *
 *	CALLS BYTES OUTPUT TICKS ...
 *
 * OPERATION is setkey, encrypt, decrypt, forged, or both (setkey, then encrypt).
 * A SIZE of 0 means IMIX.  OUTPUT is the 48 bytes from 16 before the end of the
 * first message, in hex.  Returns false for a bad line or a lack of memory.
 */
bool bench_case(char *line);

#endif /* _CWC_BENCH_MEASURE_H */
