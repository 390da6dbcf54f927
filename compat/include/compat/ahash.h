/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Before 6.16 an ahash gives its request size only from ->init_tfm(). */
#ifndef _CWC_COMPAT_AHASH_H
#define _CWC_COMPAT_AHASH_H

#include <crypto/internal/hash.h>

/* AHASH_REQSIZE() wraps the initialiser of .cra_reqsize. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 16, 0)
#define AHASH_REQSIZE(...)
#else
#define AHASH_REQSIZE(...) __VA_ARGS__
#endif

#endif /* _CWC_COMPAT_AHASH_H */
