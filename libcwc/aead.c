// SPDX-License-Identifier: GPL-2.0-or-later
/* AES-CWC: the kernel's calls, with a length for each nonce, and with objects on the heap. */

/* This is compiled here, so that its checks can be inlined. */
#include "../lib/cwc-api.c"
#include "object.h"

DEFINE_CHOICE(cwc);

struct cwc_key *cwc_key_new(const uint8_t *raw, size_t len)
{
	const struct cwc_impl *impl = CHOOSE(cwc);
	struct cwc_key *key = impl ? NEW(cwc_key) : NULL;

	if (!key || !clear_registers(cwc_prepare_aes(key, impl, raw, len)))
		return key;
	FREE(key);
	return invalid();
}

void cwc_key_free(struct cwc_key *key)
{
	FREE(key);
}

const char *cwc_key_driver(const struct cwc_key *key)
{
	return key->impl->id.name;
}

/* Serves a message whose arguments are right, on any implementation. */
static noinline int any_message(const struct cwc_key *key, bool seal, const struct cwc_message *msg)
{
	int err = cwc_crypt(seal, key->impl, key, NULL, msg);

	return key->impl->id.needs && !err ? clear_cwc_registers(err) : clear_registers(err);
}

static __always_inline int seal_or_open(const struct cwc_key *key, bool seal, const u8 *nonce,
					size_t nonce_len, const u8 *ad, size_t ad_len, const u8 *in,
					size_t len, u8 *out, u8 *tag, size_t tag_len)
{
	struct cwc_message msg __uninitialized;
	int err;

	if (unlikely(nonce_len != CWC_NONCE_SIZE))
		return -EINVAL;
	msg = (struct cwc_message){
		cwc_counter_of(nonce), ad, in, out, tag, ad_len, len, tag_len,
	};
	/*
	 * The checks and the clearing would add a tenth to a packet's time.  So a packet has a copy
	 * of the checks, which its known lengths shorten, and goes straight to its routine.
	 */
	if (likely(cwc_is_header_len(ad_len) && len - 1 < CWC_REGION_SIZE && key->impl->packet)) {
		if (unlikely(!whole_ok(ad, ad_len, in, len, out, tag, tag_len)))
			return -EINVAL;
		err = key->impl->packet(key, NULL, seal, &msg);
		if (likely(!err))
			return clear_cwc_registers(0);
		if (err != -EAGAIN)
			return clear_registers(err);
	} else if (!whole_ok(ad, ad_len, in, len, out, tag, tag_len)) {
		return -EINVAL;
	}
	return any_message(key, seal, &msg);
}

int cwc_seal(const struct cwc_key *key, const uint8_t *nonce, size_t nonce_len,
	     const uint8_t *ad, size_t ad_len, const uint8_t *in, size_t len, uint8_t *out,
	     uint8_t *tag, size_t tag_len)
{
	return seal_or_open(key, true, nonce, nonce_len, ad, ad_len, in, len, out, tag, tag_len);
}

int cwc_open(const struct cwc_key *key, const uint8_t *nonce, size_t nonce_len,
	     const uint8_t *ad, size_t ad_len, const uint8_t *in, size_t len, uint8_t *out,
	     const uint8_t *tag, size_t tag_len)
{
	return seal_or_open(key, false, nonce, nonce_len, ad, ad_len, in, len, out, (u8 *)tag,
			    tag_len);
}

struct cwc_stream *cwc_stream_new(void)
{
	return NEW(cwc_stream);
}

void cwc_stream_free(struct cwc_stream *stream)
{
	FREE(stream);
}

int cwc_stream_init(struct cwc_stream *stream, const struct cwc_key *key, const uint8_t *nonce,
		    size_t nonce_len)
{
	if (nonce_len != CWC_NONCE_SIZE)
		return -EINVAL;
	/* An abandoned message may have left key stream here. */
	memzero_explicit(stream, sizeof(*stream));
	kernel_cwc_stream_init(stream, key, nonce);
	return 0;
}

int cwc_stream_ad(struct cwc_stream *stream, const uint8_t *ad, size_t len)
{
	return clear_registers(kernel_cwc_stream_ad(stream, ad, len));
}

int cwc_stream_seal(struct cwc_stream *stream, const uint8_t *in, size_t len, uint8_t *out)
{
	return clear_registers(kernel_cwc_stream_seal(stream, in, len, out));
}

int cwc_stream_tag(struct cwc_stream *stream, uint8_t *tag, size_t tag_len)
{
	return clear_registers(kernel_cwc_stream_tag(stream, tag, tag_len));
}

int cwc_stream_open_unverified(struct cwc_stream *stream, const uint8_t *in, size_t len,
			       uint8_t *out)
{
	return clear_registers(cwc_stream_open(stream, in, len, out));
}

int cwc_stream_verify(struct cwc_stream *stream, const uint8_t *tag, size_t tag_len)
{
	return clear_registers(kernel_cwc_stream_verify(stream, tag, tag_len));
}
