/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Tests of the implementations in user space, where sanitizers, Valgrind and other
 * architectures can reach them.  The harness runs the check that is named on the
 * command line, on every implementation that this CPU has.
 */
#ifndef _CWC_IMPLS_HARNESS_H
#define _CWC_IMPLS_HARNESS_H

#include "lib/impl.h"

extern const struct program {
	const char *prefix;
	/* The table of implementations, and the program's pointer to the row under test. */
	const void *table;
	size_t row_size;
	const void **impl;
	/* The generated vectors. */
	void (*vectors)(void);
	/* Seeded properties, with buffers from guarded(). */
	void (*properties)(void);
	/* Calls each entry point on @secret_size secret bytes. */
	void (*use_secret)(const u8 *secret);
	size_t secret_size;
	/* The same for those that check a tag, whose verdict is public; or NULL. */
	void (*verify)(const u8 *secret);
} program;

#define DEFINE_PROGRAM(prefix, table, secret_size, verify)		\
const struct program program = {					\
	prefix, table, sizeof(*impl), (const void **)&impl,		\
	vectors, properties, use_secret, secret_size, verify,		\
}

#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
void fail(const char *file, int line, const char *what) __attribute__((noreturn));

/* Takes the FPU away one time in four, and gives it back. */
void sometimes_forbid_simd(void);
void allow_simd(void);

/* Spoils the first byte of a tag or the last, as the first bit of @secret says. */
void forge(u8 *tag, size_t len, const u8 *secret);

void random_bytes(void *buf, size_t len);
size_t random_below(size_t bound);

/*
 * Returns @len bytes that begin or end, at random, at an unmapped page.  They
 * last until the next call with the same @slot.
 */
#define GUARDED_SLOTS 4
#define GUARDED_MAX (1 << 20)
u8 *guarded(unsigned int slot, size_t len);

#endif /* _CWC_IMPLS_HARNESS_H */
