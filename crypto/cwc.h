/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the CWC templates and drivers share: the layout of a request, and walking it. */
#ifndef _CRYPTO_CWC_H
#define _CRYPTO_CWC_H

#include <compat/aead.h>
#include <compat/scatterwalk.h>

#include "../lib/cwc.h"

/* A request, whether it came as cwc() or as cwcesp(). */
struct cwc_message {
	struct scatterlist *src, *dst;
	struct cwc_counter counter;	/* number 0 */
	u32 assoclen;			/* bytes to authenticate, at the start of @src */
	u32 offset;			/* of the text, in @src and @dst */
	u32 len;			/* of the text */
	u32 taglen;			/* the tag follows the ciphertext */
};

static inline bool cwc_is_esp_header(u32 len)
{
	return len == 8 || len == 12;
}

/* ESP's associated data is the SPI, a 32- or 64-bit sequence number, and the IV. */
static inline bool cwc_esp_assoclen_ok(const struct aead_request *req)
{
	return req->assoclen == 8 + CWC_ESP_IV_SIZE || req->assoclen == 12 + CWC_ESP_IV_SIZE;
}

/* Fills in @msg.  @esp_salt is NULL for plain CWC. */
static __always_inline int cwc_parse(struct cwc_message *msg, struct aead_request *req,
				     bool encrypt, const u8 *esp_salt)
{
	msg->src = req->src;
	msg->dst = req->dst;
	msg->offset = req->assoclen;
	msg->taglen = crypto_aead_authsize(crypto_aead_reqtfm(req));
	/* The API has refused a ciphertext that is shorter than its tag. */
	msg->len = req->cryptlen - (encrypt ? 0 : msg->taglen);
	if (unlikely((u64)msg->offset + msg->len + msg->taglen > U32_MAX))
		return -EINVAL;

	if (esp_salt) {
		if (unlikely(!cwc_esp_assoclen_ok(req)))
			return -EINVAL;
		msg->assoclen = req->assoclen - CWC_ESP_IV_SIZE;
		msg->counter = cwc_counter(esp_salt, req->iv);
	} else {
		msg->assoclen = req->assoclen;
		msg->counter = cwc_counter(req->iv, req->iv + CWC_ESP_SALT_SIZE);
	}
	return 0;
}

/* Continues a hash as cwc_hash_generic() does. */
typedef struct p127 (*cwc_hash_fn)(void *ctx, const u8 *data, size_t len, struct p127 h);

/* The most that one call hashes: under a page, and whole strides for every core. */
#define CWC_HASH_CHUNK 3840U

static __always_inline struct p127 cwc_hash_sg(cwc_hash_fn hash, void *ctx, struct scatterlist *sg,
					       u32 offset, u32 len, struct p127 h)
{
	u8 piece[CWC_PIECE_SIZE];	/* one that straddles segments */
	unsigned int filled = 0;
	struct scatter_walk walk;

	if (len)
		scatterwalk_start_at_pos(&walk, sg, offset);
	while (len) {
		unsigned int n = min(len, filled ? CWC_PIECE_SIZE - filled : CWC_HASH_CHUNK);

		n = scatterwalk_next(&walk, n);
		if (!filled && (n >= CWC_PIECE_SIZE || n == len)) {
			if (n < len)
				n -= n % CWC_PIECE_SIZE;
			h = hash(ctx, walk.addr, n, h);
		} else {
			memcpy(piece + filled, walk.addr, n);
			filled += n;
			if (filled == CWC_PIECE_SIZE || n == len) {
				h = hash(ctx, piece, filled, h);
				filled = 0;
			}
		}
		scatterwalk_done_src(&walk, n);
		len -= n;
	}
	return h;
}

int cwc_finish_tag(const struct cwc_message *msg, bool encrypt, u8 tag[CWC_BLOCK_SIZE]);
int cwc_setauthsize(struct crypto_aead *tfm, unsigned int authsize);
int cwcesp_setauthsize(struct crypto_aead *tfm, unsigned int authsize);
int cwcesp_create(struct crypto_template *tmpl, struct rtattr **tb);
int cwciv_create(struct crypto_template *tmpl, struct rtattr **tb);

/* The accelerated drivers outrank this, and no instance of the template does. */
#define CWC_TEMPLATE_MAX_PRIORITY 399

#ifdef CONFIG_X86_64
int cwc_arch_register(void);
void cwc_arch_unregister(void);
#else
static inline int cwc_arch_register(void)
{
	return 0;
}

static inline void cwc_arch_unregister(void)
{
}
#endif

/* Each returns -ELIBBAD for a wrong result, and logs why it failed. */
int cwc_selftest_driver(struct aead_alg *alg);
int cwc_selftest_templates(void);

#endif /* _CRYPTO_CWC_H */
