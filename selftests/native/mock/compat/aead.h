/* SPDX-License-Identifier: GPL-2.0-or-later */
/* As much of the AEAD API as crypto/cwc-request.c uses, for the prover and the fuzzer. */
#pragma once
#include <errno.h>
#include <linux/kernel.h>

#define U32_MAX UINT32_MAX
#define CRYPTO_TFM_REQ_MAY_SLEEP 1
#define pr_warn_ratelimited(...) ((void)0)

struct aead_alg;
struct crypto_template;
struct rtattr;

struct crypto_aead {
	unsigned int authsize;
};

struct aead_request {
	struct {
		u32 flags;
		struct crypto_aead tfm;
	} base;
	unsigned int assoclen, cryptlen;
	struct scatterlist *src, *dst;
};

#define crypto_aead_reqtfm(req) (&(req)->base.tfm)
#define crypto_aead_authsize(tfm) ((tfm)->authsize)
