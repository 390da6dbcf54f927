/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What an AEAD template needs from the crypto API. */
#ifndef _CWC_COMPAT_AEAD_H
#define _CWC_COMPAT_AEAD_H

#include <crypto/internal/aead.h>
#include <crypto/internal/skcipher.h>
#include <linux/module.h>

#if !HAS_QUOTED_NAMESPACES
/* Before 6.13, this macro would put a second pair of quotes around the name. */
#undef MODULE_IMPORT_NS
#define MODULE_IMPORT_NS(ns) MODULE_INFO(import_ns, ns)
#endif

#if !HAS_COMPLETION_DATA
/*
 * Before 6.3, a completion function got the request, and not its data.  This renames one of
 * ours where it is defined, and gives its name to a function of the old type that calls it.
 */
#define COMPAT_COMPLETION(name, ...)					\
name##_with_data(__VA_ARGS__);						\
static void name(struct crypto_async_request *req, int err)		\
{									\
	name##_with_data(req->data, err);				\
}									\
static void name##_with_data(__VA_ARGS__)

#define cwc_ctr_done(...) COMPAT_COMPLETION(cwc_ctr_done, __VA_ARGS__)
#define cwcesp_done(...) COMPAT_COMPLETION(cwcesp_done, __VA_ARGS__)
#endif

#if !HAS_SKCIPHER_ALG_COMMON
#define crypto_spawn_skcipher_alg_common crypto_spawn_skcipher_alg
#endif

#endif /* _CWC_COMPAT_AEAD_H */
