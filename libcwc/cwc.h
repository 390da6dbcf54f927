/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * libcwc: AES-CWC, Auth256, hash127 and PANAMA, with the same bytes as linux-cwc's
 * kernel modules.  Nobody has audited it.  See libcwc(3).
 *
 * A function that returns an int returns 0 or a negative errno.  One that returns a new object
 * returns NULL and sets errno if it fails.
 *
 *	EBADMSG	The tag is wrong.
 *	EINVAL	A size is wrong, buffers overlap, or a stream's calls are out of order.
 *		Nothing was written, and a stream is as it was before the call.
 *	ENOMEM	There is no memory for a new object, or for a self-test.
 *	ELIBBAD	Every implementation failed its self-test on this machine.
 *
 * The last two come only from *_new(), and from the calls that take no object.
 *
 * Threads may share a key, but not a stream.  A key must outlast its streams.  Each *_free()
 * wipes its object, and accepts NULL.  Any other pointer may be NULL if its length is 0.
 * A buffer named out never overlaps ad or tag.  It is the same as in, or does not overlap it.
 */
#ifndef LIBCWC_H
#define LIBCWC_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define CWC_MUST_CHECK __attribute__((__warn_unused_result__))
#else
#define CWC_MUST_CHECK
#endif

/* The version of this header.  The number is 0xMMmmpp, for use in #if. */
#define CWC_VERSION		"0.3.0"
#define CWC_VERSION_NUMBER	0x000300
/* Returns the version of the library that is running, in the form of CWC_VERSION. */
const char *cwc_version(void);

/* No call needs more than this many bytes of its thread's stack. */
#define CWC_MAX_STACK		8192

/* AES-CWC.  Never use a nonce twice with one key. */

/* This is one byte less than AES-GCM's, and is the only nonce_len that is accepted. */
#define CWC_NONCE_SIZE		11
#define CWC_MIN_TAG_SIZE	4
#define CWC_TAG_SIZE		16
/* The text and the associated data may each have this many bytes, which is nearly 64 GiB. */
#define CWC_MAX_LEN		(16 * 0xffffffffULL)

struct cwc_key;
struct cwc_stream;

/* len is 16, 24 or 32. */
CWC_MUST_CHECK
struct cwc_key *cwc_key_new(const uint8_t *key, size_t len);
void cwc_key_free(struct cwc_key *key);
/* Names the implementation that the key uses, such as "vaes-avx2" or "generic". */
const char *cwc_key_driver(const struct cwc_key *key);

CWC_MUST_CHECK
int cwc_seal(const struct cwc_key *key, const uint8_t *nonce, size_t nonce_len,
	     const uint8_t *ad, size_t ad_len, const uint8_t *in, size_t len, uint8_t *out,
	     uint8_t *tag, size_t tag_len);
/* After a forgery, out is untouched or zeroed.  Never let the message choose tag_len. */
CWC_MUST_CHECK
int cwc_open(const struct cwc_key *key, const uint8_t *nonce, size_t nonce_len,
	     const uint8_t *ad, size_t ad_len, const uint8_t *in, size_t len, uint8_t *out,
	     const uint8_t *tag, size_t tag_len);

/*
 * A stream does the same in parts of any length.  Call cwc_stream_init(), and give it all the
 * associated data.  Then either seal the text and end with cwc_stream_tag(), or open it and end
 * with cwc_stream_verify(): a mixture gets -EINVAL.  cwc_stream_init() begins another message.
 */
CWC_MUST_CHECK
struct cwc_stream *cwc_stream_new(void);
void cwc_stream_free(struct cwc_stream *stream);
CWC_MUST_CHECK
int cwc_stream_init(struct cwc_stream *stream, const struct cwc_key *key, const uint8_t *nonce,
		    size_t nonce_len);
CWC_MUST_CHECK
int cwc_stream_ad(struct cwc_stream *stream, const uint8_t *ad, size_t len);
CWC_MUST_CHECK
int cwc_stream_seal(struct cwc_stream *stream, const uint8_t *in, size_t len, uint8_t *out);
CWC_MUST_CHECK
int cwc_stream_tag(struct cwc_stream *stream, uint8_t *tag, size_t tag_len);
/* An attacker may have chosen this output.  Use none until cwc_stream_verify() returns 0. */
CWC_MUST_CHECK
int cwc_stream_open_unverified(struct cwc_stream *stream, const uint8_t *in, size_t len,
			       uint8_t *out);
CWC_MUST_CHECK
int cwc_stream_verify(struct cwc_stream *stream, const uint8_t *tag, size_t tag_len);

/* MACs with a reusable key, which has 32 secret and uniform bytes. */

#define CWC_MAC_KEY_SIZE	32
/* A tag may be cut to its first 16 bytes or more.  hash127's has 16. */
#define CWC_MAC_SIZE		32
#define CWC_MIN_MAC_SIZE	16
#define CWC_AUTH256WC_NONCE_SIZE 16

enum cwc_mac_type {
	CWC_AUTH256 = 1,	/* the one to choose */
	CWC_AUTH256WC = 2,	/* its message begins with 16 bytes of nonce, never to repeat */
	CWC_HASH256 = 3		/* only a universal hash: keep its results secret */
};

struct cwc_mac_key;
struct cwc_mac_stream;

CWC_MUST_CHECK
struct cwc_mac_key *cwc_mac_key_new(enum cwc_mac_type type, const uint8_t *key, size_t len);
void cwc_mac_key_free(struct cwc_mac_key *key);
const char *cwc_mac_key_driver(const struct cwc_mac_key *key);

CWC_MUST_CHECK
int cwc_mac(const struct cwc_mac_key *key, const uint8_t *message, size_t len, uint8_t *tag,
	    size_t tag_len);
CWC_MUST_CHECK
int cwc_mac_verify(const struct cwc_mac_key *key, const uint8_t *message, size_t len,
		   const uint8_t *tag, size_t tag_len);

/*
 * A MAC stream takes one message in parts, for a key of this kind or for any MAC or hash below.
 * It ends when it has given a tag or checked one.
 */
CWC_MUST_CHECK
struct cwc_mac_stream *cwc_mac_stream_new(const struct cwc_mac_key *key);
void cwc_mac_stream_free(struct cwc_mac_stream *stream);
CWC_MUST_CHECK
int cwc_mac_stream_update(struct cwc_mac_stream *stream, const uint8_t *data, size_t len);
CWC_MUST_CHECK
int cwc_mac_stream_tag(struct cwc_mac_stream *stream, uint8_t *tag, size_t tag_len);
CWC_MUST_CHECK
int cwc_mac_stream_verify(struct cwc_mac_stream *stream, const uint8_t *tag, size_t tag_len);

/*
 * Bernstein and Chou's own Auth256.  b is a power of two up to 256, and one r serves one b.
 * r is secret, uniform and reusable, and has at least len + 1 bytes, rounded up to a multiple
 * of 64 b.  pad is secret and uniform, and is for this message alone.  If b is more than 1,
 * each call allocates 113 KiB to work in.
 */
CWC_MUST_CHECK
int cwc_auth256_mac(unsigned int b, const uint8_t *r, size_t r_len, const uint8_t pad[32],
		    const uint8_t *message, size_t len, uint8_t tag[32]);
CWC_MUST_CHECK
int cwc_auth256_verify(unsigned int b, const uint8_t *r, size_t r_len, const uint8_t pad[32],
		       const uint8_t *message, size_t len, const uint8_t tag[32]);
/* r must outlast the stream. */
CWC_MUST_CHECK
struct cwc_mac_stream *cwc_auth256_stream_new(unsigned int b, const uint8_t *r, size_t r_len,
					      const uint8_t pad[32]);

/* hash127.  key is r and then x, and is for this message alone. */
CWC_MUST_CHECK
int cwc_hash127(const uint8_t key[32], const uint8_t *message, size_t len, uint8_t tag[16]);
CWC_MUST_CHECK
int cwc_hash127_verify(const uint8_t key[32], const uint8_t *message, size_t len,
		       const uint8_t tag[16]);
CWC_MUST_CHECK
struct cwc_mac_stream *cwc_hash127_stream_new(const uint8_t key[32]);

/* Bernstein's own form: a reusable r, a fresh x, and a multiple of 4 bytes with no padding. */
struct cwc_hash127_key;

CWC_MUST_CHECK
struct cwc_hash127_key *cwc_hash127_key_new(const uint8_t r[16]);
void cwc_hash127_key_free(struct cwc_hash127_key *key);
CWC_MUST_CHECK
int cwc_hash127_words(const struct cwc_hash127_key *key, const uint8_t x[16],
		      const uint8_t *message, size_t len, uint8_t tag[16]);
CWC_MUST_CHECK
int cwc_hash127_words_verify(const struct cwc_hash127_key *key, const uint8_t x[16],
			     const uint8_t *message, size_t len, const uint8_t tag[16]);

/* PANAMA's stream cipher, which authenticates nothing.  Never use a key and an IV twice. */
#define CWC_PANAMA_KEY_SIZE	32
#define CWC_PANAMA_IV_SIZE	32

struct cwc_panama;

CWC_MUST_CHECK
struct cwc_panama *cwc_panama_new(const uint8_t *key, size_t key_len, const uint8_t *iv,
				  size_t iv_len);
void cwc_panama_free(struct cwc_panama *stream);
CWC_MUST_CHECK
int cwc_panama_crypt(struct cwc_panama *stream, const uint8_t *in, size_t len, uint8_t *out);

/* PANAMA's hash is broken.  Use it only to read existing data. */
CWC_MUST_CHECK
int cwc_panama_hash(const uint8_t *message, size_t len, uint8_t digest[32]);
CWC_MUST_CHECK
struct cwc_mac_stream *cwc_panama_hash_stream_new(void);

#ifdef __cplusplus
}
#endif

#endif /* LIBCWC_H */
