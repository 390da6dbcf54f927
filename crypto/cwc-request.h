/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What CWC's driver and templates share: the layout of a request, and walking it. */
#ifndef _CRYPTO_CWC_REQUEST_H
#define _CRYPTO_CWC_REQUEST_H

#include <compat/aead.h>
#include <compat/scatterwalk.h>

#include "../lib/cwc.h"

/*
 * In ESP, CWC is laid out as RFC 4309 lays out CCM.  The key ends with a salt, which
 * begins each nonce, and the packet's IV is the rest.  A request's associated data is the
 * header (the SPI and a 32- or 64-bit sequence number) and then the IV, which is not hashed.
 * An IV generator gets the same lists, but with the IV counted as text.
 */
enum cwc_layout { CWC_BARE, CWC_ESP, CWC_GENIV };

#define CWC_ESP_SALT_SIZE	3
#define CWC_ESP_IV_SIZE		8
#define CWC_ESP_HEADER_MAX	12

static inline bool cwc_is_esp_header(size_t len)
{
	return len == 8 || len == CWC_ESP_HEADER_MAX;
}

/* Moves the salt from the end of the key to @salt. */
static inline int cwc_take_salt(u8 salt[CWC_ESP_SALT_SIZE], const u8 *key, unsigned int *keylen)
{
	if (*keylen < CWC_ESP_SALT_SIZE)
		return -EINVAL;
	*keylen -= CWC_ESP_SALT_SIZE;
	memcpy(salt, key + *keylen, CWC_ESP_SALT_SIZE);
	return 0;
}

/* Returns the offset of the text, which is the same in both lists.  The tag follows the text. */
static inline u32 cwc_text_offset(const struct aead_request *req, enum cwc_layout layout)
{
	return req->assoclen + (layout == CWC_GENIV ? CWC_ESP_IV_SIZE : 0);
}

/* Fills in all of @msg but its pointers.  A bare request has no @salt. */
static __always_inline int cwc_parse(struct cwc_message *msg, struct aead_request *req, bool seal,
				     enum cwc_layout layout, const u8 *salt, const u8 *iv)
{
	u32 tag_len = crypto_aead_authsize(crypto_aead_reqtfm(req));
	u32 overhead = (seal ? 0 : tag_len) + (layout == CWC_GENIV ? CWC_ESP_IV_SIZE : 0);
	u32 ad_len = req->assoclen - (layout == CWC_ESP ? CWC_ESP_IV_SIZE : 0);

	if (unlikely(req->cryptlen < overhead ||
		     (u64)req->assoclen + req->cryptlen + (seal ? tag_len : 0) > U32_MAX ||
		     (layout != CWC_BARE && !cwc_is_esp_header(ad_len))))
		return -EINVAL;
	msg->counter = layout == CWC_BARE ? cwc_counter(iv, iv + CWC_ESP_SALT_SIZE) :
					    cwc_counter(salt, iv);
	msg->ad_len = ad_len;
	msg->len = req->cryptlen - overhead;
	msg->tag_len = tag_len;
	return 0;
}

/* Whether a segment can be used at its address, with no page to map. */
#define PAGES_ARE_FLAT (!IS_ENABLED(CONFIG_HIGHMEM))

/* Whether the first @len bytes of a list are at sg_virt(). */
static inline bool cwc_is_flat(const struct scatterlist *sg, u32 len)
{
	return PAGES_ARE_FLAT && sg->length >= len;
}

/* The position of a byte in a scatterlist. */
struct cwc_cursor {
	struct scatterlist *sg;
	u32 at;		/* from the start of @sg, and perhaps past its end */
};

/* Steps to the segment that has the byte, and returns how many it has from there on. */
static __always_inline u32 cwc_seek(struct cwc_cursor *c)
{
	for (; unlikely(c->at >= c->sg->length); c->sg = sg_next(c->sg))
		c->at -= c->sg->length;
	return c->sg->length - c->at;
}

/*
 * Returns the address of the next @len bytes, and steps past them.  Returns NULL instead if they
 * are not contiguous, or need mapping.  @len is not 0.
 */
static __always_inline u8 *cwc_flat(struct cwc_cursor *c, u32 len)
{
	if (!PAGES_ARE_FLAT || cwc_seek(c) < len)
		return NULL;
	c->at += len;
	return sg_virt(c->sg) + (c->at - len);
}

/* Flushes @len bytes of a list after a write, on machines whose caches need that. */
void cwc_flush_pages(struct scatterlist *sg, u32 at, u32 len);

static inline void cwc_written(struct scatterlist *sg, u32 at, u32 len)
{
	if (ARCH_IMPLEMENTS_FLUSH_DCACHE_PAGE)
		cwc_flush_pages(sg, at, len);
}

/*
 * Serves a parsed request on any scatterlists, and writes or checks its tag.  @pass is
 * CWC_SEAL or CWC_OPEN, or CWC_HASH_TEXT if counter mode is the caller's.  With
 * @may_sleep, a long request lets other tasks run between its parts.
 */
int cwc_walk(const struct cwc_key *key, struct aead_request *req, u32 text_offset,
	     struct cwc_message *msg, bool seal, enum cwc_pass pass, bool may_sleep);

/* Parses a request and serves it: in one step if it is flat and short, and otherwise by a walk. */
static __always_inline int cwc_serve(const struct cwc_impl *impl, const struct cwc_key *key,
				     const void *packet_key, struct aead_request *req, bool seal,
				     enum cwc_layout layout, const u8 *salt, const u8 *iv)
{
	u32 offset = cwc_text_offset(req, layout);
	struct cwc_cursor from = { req->src, offset }, to = { req->dst, offset };
	struct cwc_message msg __uninitialized;
	int err;

	err = cwc_parse(&msg, req, seal, layout, salt, iv);
	if (err)
		return err;

	/* Without text, one of the lists may be absent. */
	if (unlikely(!msg.len || msg.ad_len + msg.len > CWC_REGION_SIZE) ||
	    !cwc_is_flat(req->src, msg.ad_len))
		goto scattered;
	msg.ad = sg_virt(req->src);
	msg.in = cwc_flat(&from, msg.len + (seal ? 0 : msg.tag_len));
	msg.out = cwc_flat(&to, msg.len + (seal ? msg.tag_len : 0));
	if (!msg.in || !msg.out)
		goto scattered;
	msg.tag = (seal ? msg.out : (u8 *)msg.in) + msg.len;
	err = cwc_crypt(seal, impl, key, packet_key, &msg);
	cwc_written(req->dst, offset, msg.len + (seal ? msg.tag_len : 0));
	return err;
scattered:
	return cwc_walk(key, req, offset, &msg, seal, seal ? CWC_SEAL : CWC_OPEN,
			req->base.flags & CRYPTO_TFM_REQ_MAY_SLEEP);
}

/* If @alg is our driver of cwcesp(cwc(aes)), these serve cwciv's @req with its @tfm. */
bool cwcesp_is_aes_driver(const struct aead_alg *alg);
int cwcesp_aes_seal(struct crypto_aead *tfm, struct aead_request *req, const u8 *iv);
int cwcesp_aes_open(struct crypto_aead *tfm, struct aead_request *req, const u8 *iv);

int cwc_setauthsize(struct crypto_aead *tfm, unsigned int authsize);
int cwcesp_setauthsize(struct crypto_aead *tfm, unsigned int authsize);

/* An instance of a template has at most this priority, so that every driver outranks it. */
#define CWC_TEMPLATE_MAX_PRIORITY 399

int cwcesp_create(struct crypto_template *tmpl, struct rtattr **tb);
int cwciv_create(struct crypto_template *tmpl, struct rtattr **tb);
int cwc_add_drivers(void);
void cwc_remove_drivers(void);

#endif /* _CRYPTO_CWC_REQUEST_H */
