/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The portable core of Hash256. */
#ifndef _CWC_LIB_HASH256_H
#define _CWC_LIB_HASH256_H

#include <linux/types.h>

/* One element of GF(2^256). */
#define HASH256_DIGEST_SIZE 32
/* The two elements that make one product. */
#define HASH256_PAIR_SIZE 64
/* The key stream that setkey stores: as much as leaves a tfm within 16 KiB. */
#define HASH256_CACHE_SIZE (15 * 1024)

/*
 * Adds to @points, a sum in the FFT domain that starts as zero, the products of
 * the pairs in @m + @r.  @len is a multiple of HASH256_PAIR_SIZE.
 */
void hash256_add_points(u64 points[8], const u8 *m, const u8 *r, size_t len);

/* Adds to @sum the element of GF(2^256) that @points stands for, and destroys @points. */
void hash256_interpolate(u8 sum[HASH256_DIGEST_SIZE], u64 points[8]);

#endif /* _CWC_LIB_HASH256_H */
