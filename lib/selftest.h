/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The tests that an implementation passes before its drivers are registered.  They call only lib/.
 */
#ifndef _CWC_SELFTEST_H
#define _CWC_SELFTEST_H

#include <linux/init.h>

#include "impl.h"

#define SELFTEST_PASSED		(-1)
/* A power of two, so that the allocator aligns it for any key. */
#define SELFTEST_SCRATCH_SIZE	262144

/* Returns SELFTEST_PASSED, or the number of a vector that the row @id gets wrong. */
typedef int selftest_fn(const struct impl *id, void *scratch);

selftest_fn auth256_selftest, cwc_selftest, hash127_selftest, panama_selftest;

#endif /* _CWC_SELFTEST_H */
