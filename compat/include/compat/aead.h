/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What an AEAD template needs from the crypto API. */
#ifndef _CWC_COMPAT_AEAD_H
#define _CWC_COMPAT_AEAD_H

#include <crypto/internal/aead.h>
#include <crypto/internal/skcipher.h>

/* A completion function got the request, and not its data, before 6.3. */
#if !HAS_COMPLETION_DATA
#define crypto_completion_arg_t struct crypto_async_request *
#define crypto_completion_data(arg) ((arg)->data)
#else
#define crypto_completion_arg_t void *
#define crypto_completion_data(arg) (arg)
#endif

#if !HAS_SKCIPHER_ALG_COMMON
#define skcipher_alg_common skcipher_alg
#define crypto_spawn_skcipher_alg_common crypto_spawn_skcipher_alg
#endif

#endif /* _CWC_COMPAT_AEAD_H */
