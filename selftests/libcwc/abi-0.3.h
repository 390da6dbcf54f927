/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What programs built against LIBCWC_0.3 rely on.  Never edit it: a change to <cwc.h> that
 * breaks them then fails to compile.  A new version node gets a file of its own.
 */
#include <cwc.h>

_Static_assert(CWC_NONCE_SIZE == 11, "CWC_NONCE_SIZE");
_Static_assert(CWC_MIN_TAG_SIZE == 4, "CWC_MIN_TAG_SIZE");
_Static_assert(CWC_TAG_SIZE == 16, "CWC_TAG_SIZE");
_Static_assert(CWC_MAX_LEN == 68719476720ULL, "CWC_MAX_LEN");
_Static_assert(CWC_MAC_KEY_SIZE == 32, "CWC_MAC_KEY_SIZE");
_Static_assert(CWC_MAC_SIZE == 32, "CWC_MAC_SIZE");
_Static_assert(CWC_MIN_MAC_SIZE == 16, "CWC_MIN_MAC_SIZE");
_Static_assert(CWC_AUTH256 == 1, "CWC_AUTH256");
_Static_assert(CWC_AUTH256WC == 2, "CWC_AUTH256WC");
_Static_assert(CWC_HASH256 == 3, "CWC_HASH256");
_Static_assert(CWC_AUTH256WC_NONCE_SIZE == 16, "CWC_AUTH256WC_NONCE_SIZE");
_Static_assert(CWC_PANAMA_KEY_SIZE == 32, "CWC_PANAMA_KEY_SIZE");
_Static_assert(CWC_PANAMA_IV_SIZE == 32, "CWC_PANAMA_IV_SIZE");
_Static_assert(CWC_MAX_STACK <= 8192, "CWC_MAX_STACK");

const char *cwc_version(void);
struct cwc_key *cwc_key_new(const uint8_t *key, size_t len);
void cwc_key_free(struct cwc_key *key);
const char *cwc_key_driver(const struct cwc_key *key);
int cwc_seal(const struct cwc_key *key, const uint8_t *nonce, size_t nonce_len,
	     const uint8_t *ad, size_t ad_len, const uint8_t *in, size_t len, uint8_t *out,
	     uint8_t *tag, size_t tag_len);
int cwc_open(const struct cwc_key *key, const uint8_t *nonce, size_t nonce_len,
	     const uint8_t *ad, size_t ad_len, const uint8_t *in, size_t len, uint8_t *out,
	     const uint8_t *tag, size_t tag_len);
struct cwc_stream *cwc_stream_new(void);
void cwc_stream_free(struct cwc_stream *stream);
int cwc_stream_init(struct cwc_stream *stream, const struct cwc_key *key, const uint8_t *nonce,
		    size_t nonce_len);
int cwc_stream_ad(struct cwc_stream *stream, const uint8_t *ad, size_t len);
int cwc_stream_seal(struct cwc_stream *stream, const uint8_t *in, size_t len, uint8_t *out);
int cwc_stream_tag(struct cwc_stream *stream, uint8_t *tag, size_t tag_len);
int cwc_stream_open_unverified(struct cwc_stream *stream, const uint8_t *in, size_t len,
			       uint8_t *out);
int cwc_stream_verify(struct cwc_stream *stream, const uint8_t *tag, size_t tag_len);
struct cwc_mac_key *cwc_mac_key_new(enum cwc_mac_type type, const uint8_t *key, size_t len);
void cwc_mac_key_free(struct cwc_mac_key *key);
const char *cwc_mac_key_driver(const struct cwc_mac_key *key);
int cwc_mac(const struct cwc_mac_key *key, const uint8_t *message, size_t len, uint8_t *tag,
	    size_t tag_len);
int cwc_mac_verify(const struct cwc_mac_key *key, const uint8_t *message, size_t len,
		   const uint8_t *tag, size_t tag_len);
struct cwc_mac_stream *cwc_mac_stream_new(const struct cwc_mac_key *key);
void cwc_mac_stream_free(struct cwc_mac_stream *stream);
int cwc_mac_stream_update(struct cwc_mac_stream *stream, const uint8_t *data, size_t len);
int cwc_mac_stream_tag(struct cwc_mac_stream *stream, uint8_t *tag, size_t tag_len);
int cwc_mac_stream_verify(struct cwc_mac_stream *stream, const uint8_t *tag, size_t tag_len);
int cwc_auth256_mac(unsigned int b, const uint8_t *r, size_t r_len, const uint8_t pad[32],
		    const uint8_t *message, size_t len, uint8_t tag[32]);
int cwc_auth256_verify(unsigned int b, const uint8_t *r, size_t r_len, const uint8_t pad[32],
		       const uint8_t *message, size_t len, const uint8_t tag[32]);
struct cwc_mac_stream *cwc_auth256_stream_new(unsigned int b, const uint8_t *r, size_t r_len,
					      const uint8_t pad[32]);
int cwc_hash127(const uint8_t key[32], const uint8_t *message, size_t len, uint8_t tag[16]);
int cwc_hash127_verify(const uint8_t key[32], const uint8_t *message, size_t len,
		       const uint8_t tag[16]);
struct cwc_mac_stream *cwc_hash127_stream_new(const uint8_t key[32]);
struct cwc_hash127_key *cwc_hash127_key_new(const uint8_t r[16]);
void cwc_hash127_key_free(struct cwc_hash127_key *key);
int cwc_hash127_words(const struct cwc_hash127_key *key, const uint8_t x[16],
		      const uint8_t *message, size_t len, uint8_t tag[16]);
int cwc_hash127_words_verify(const struct cwc_hash127_key *key, const uint8_t x[16],
			     const uint8_t *message, size_t len, const uint8_t tag[16]);
struct cwc_panama *cwc_panama_new(const uint8_t *key, size_t key_len, const uint8_t *iv,
				  size_t iv_len);
void cwc_panama_free(struct cwc_panama *stream);
int cwc_panama_crypt(struct cwc_panama *stream, const uint8_t *in, size_t len, uint8_t *out);
int cwc_panama_hash(const uint8_t *message, size_t len, uint8_t digest[32]);
struct cwc_mac_stream *cwc_panama_hash_stream_new(void);
