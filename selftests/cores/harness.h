/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Tests of the cores in user space, where sanitizers, Valgrind and other
 * architectures can reach them.  Each program defines the four check_*()
 * functions; the harness runs the one named on the command line.
 */
#ifndef _CWC_CORES_HARNESS_H
#define _CWC_CORES_HARNESS_H

#include <linux/kernel.h>

/* The generated vectors, on every core that this CPU runs. */
void check_vectors(void);
/* Seeded properties, with buffers from guarded(). */
void check_properties(void);
/* Every core, on inputs marked with mark_secret(), for Valgrind to watch. */
void check_taint(void);
/* time_classes() on every core. */
void check_timing(void);

#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
void fail(const char *file, int line, const char *what) __attribute__((noreturn));

/*
 * Returns whether to run a core: if it is @usable, and its name has $ONLY in it.
 * Prints "ran NAME" or "skipped NAME" for the test report.
 */
bool announce(const char *core, bool usable);

void random_bytes(void *buf, size_t len);
size_t random_below(size_t bound);

/*
 * Returns @len bytes that begin or end, at random, at an unmapped page.  They
 * last until the next call with the same @slot.
 */
#define GUARDED_SLOTS 4
#define GUARDED_MAX (1 << 20)
u8 *guarded(unsigned int slot, size_t len);

void mark_secret(const void *buf, size_t len);
void mark_public(const void *buf, size_t len);

/*
 * Fails if @run takes a measurably different time on a fixed @len-byte secret
 * than on random ones.
 */
void time_classes(const char *core, void (*run)(const u8 *secret), size_t len);

#endif /* _CWC_CORES_HARNESS_H */
