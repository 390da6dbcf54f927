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
 */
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

/*
 * Fills in all of @msg but its pointers.  The text is at req->assoclen in both lists, and
 * the tag follows the ciphertext.  Only ESP has a @salt.
 */
static __always_inline int cwc_parse(struct cwc_message *msg, struct aead_request *req, bool seal,
				     bool esp, const u8 *salt)
{
	u32 tag_len = crypto_aead_authsize(crypto_aead_reqtfm(req));
	/* The API has refused a ciphertext that is shorter than its tag. */
	u32 len = req->cryptlen - (seal ? 0 : tag_len);
	u32 ad_len = req->assoclen - (esp ? CWC_ESP_IV_SIZE : 0);

	if (unlikely((u64)req->assoclen + len + tag_len > U32_MAX ||
		     (esp && !cwc_is_esp_header(ad_len))))
		return -EINVAL;
	msg->counter = esp ? cwc_counter(salt, req->iv) :
			     cwc_counter(req->iv, req->iv + CWC_ESP_SALT_SIZE);
	msg->ad_len = ad_len;
	msg->len = len;
	msg->tag_len = tag_len;
	msg->may_sleep = req->base.flags & CRYPTO_TFM_REQ_MAY_SLEEP;
	return 0;
}

/*
 * Serves a parsed request on any scatterlists, and writes or checks its tag.  @pass is
 * CWC_SEAL or CWC_OPEN, or CWC_HASH_TEXT if counter mode is the caller's.
 */
int cwc_walk(const struct cwc_key *key, struct aead_request *req, const struct cwc_message *msg,
	     bool seal, enum cwc_pass pass);

int cwc_setauthsize(struct crypto_aead *tfm, unsigned int authsize);
int cwcesp_setauthsize(struct crypto_aead *tfm, unsigned int authsize);

/* Every driver outranks this, and no instance of a template does. */
#define CWC_TEMPLATE_MAX_PRIORITY 399

int cwcesp_create(struct crypto_template *tmpl, struct rtattr **tb);
int cwciv_create(struct crypto_template *tmpl, struct rtattr **tb);
int cwc_add_drivers(void);
void cwc_remove_drivers(void);

#endif /* _CRYPTO_CWC_REQUEST_H */
