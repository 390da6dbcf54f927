/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The sizes of a synchronous ahash. */
#ifndef _CWC_COMPAT_AHASH_H
#define _CWC_COMPAT_AHASH_H

#include <crypto/internal/hash.h>

#ifndef MAX_SYNC_HASH_REQSIZE
/* This limit came in 6.16.  Until 6.4 the state had one of its own, and in between none. */
#ifdef HASH_MAX_STATESIZE
#define MAX_SYNC_HASH_REQSIZE HASH_MAX_STATESIZE
#else
#define MAX_SYNC_HASH_REQSIZE UINT_MAX
#endif
#endif

#endif /* _CWC_COMPAT_AHASH_H */
