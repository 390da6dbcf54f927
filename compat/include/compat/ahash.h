/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The sizes of a synchronous ahash. */
#ifndef _CWC_COMPAT_AHASH_H
#define _CWC_COMPAT_AHASH_H

#include <crypto/internal/hash.h>

/* The state had a limit until 6.4.  From 6.16 on, the request that holds it has one. */
#if defined(MAX_SYNC_HASH_REQSIZE)
#define AHASH_MAX_STATESIZE MAX_SYNC_HASH_REQSIZE
#elif defined(HASH_MAX_STATESIZE)
#define AHASH_MAX_STATESIZE HASH_MAX_STATESIZE
#else
#define AHASH_MAX_STATESIZE UINT_MAX
#endif

/* This wraps the initialiser of .cra_reqsize.  Before 6.16, only ->init_tfm() gives that size. */
#if !HAS_CRA_REQSIZE
#define AHASH_REQSIZE(...)
#else
#define AHASH_REQSIZE(...) __VA_ARGS__
#endif

#endif /* _CWC_COMPAT_AHASH_H */
