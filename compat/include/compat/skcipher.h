/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Before 6.8 only the IV passes from one skcipher request to the next. */
#ifndef _CWC_COMPAT_SKCIPHER_H
#define _CWC_COMPAT_SKCIPHER_H

#include <crypto/internal/skcipher.h>

#ifndef CRYPTO_ALG_SKCIPHER_REQSIZE_LARGE
#define CRYPTO_ALG_SKCIPHER_REQSIZE_LARGE 0
#endif

#if !HAS_SKCIPHER_STATE
#define CRYPTO_SKCIPHER_REQ_CONT	0
#define CRYPTO_SKCIPHER_REQ_NOTFINAL	0

static inline unsigned int crypto_skcipher_statesize(struct crypto_skcipher *tfm)
{
	return 0;
}

static inline int crypto_skcipher_export(struct skcipher_request *req, void *out)
{
	return -EOPNOTSUPP;
}

static inline int crypto_skcipher_import(struct skcipher_request *req, const void *in)
{
	return -EOPNOTSUPP;
}
#endif

#endif /* _CWC_COMPAT_SKCIPHER_H */
