// SPDX-License-Identifier: GPL-2.0-or-later
/* The functions of <crypto/cwc.h>: the mode, behind checks of its callers' arguments. */
#include <linux/export.h>

#include "buffers.h"
#include "cwc.h"

int cwc_prepare(struct cwc_key *key, const u8 *raw, size_t len)
{
	return cwc_prepare_aes(key, container_of(cwc_preferred, struct cwc_impl, id), raw, len);
}
EXPORT_SYMBOL_GPL(cwc_prepare);

static bool tag_len_ok(size_t len)
{
	return len >= CWC_MIN_TAG_SIZE && len <= CWC_TAG_SIZE;
}

static bool len_ok(u64 done, u64 len)
{
	return len <= CWC_MAX_LEN - done;
}

static __always_inline bool whole_ok(const u8 *ad, size_t ad_len, const u8 *in, size_t len,
				     const u8 *out, const u8 *tag, size_t tag_len)
{
	/* One test passes both of a packet's lengths. */
	if (unlikely(!len_ok(0, ad_len | len)) && (!len_ok(0, ad_len) || !len_ok(0, len)))
		return false;
	return likely(tag_len_ok(tag_len)) && likely(!overlap_partly(in, out, len)) &&
	       likely(!overlap(out, len, ad, ad_len)) && likely(!overlap(out, len, tag, tag_len));
}

static __always_inline int whole(const struct cwc_key *key, bool seal, const u8 *nonce,
				 const u8 *ad, size_t ad_len, const u8 *in, size_t len, u8 *out,
				 u8 *tag, size_t tag_len)
{
	const struct cwc_message msg = {
		cwc_counter_of(nonce), ad, in, out, tag, ad_len, len, tag_len,
	};

	if (unlikely(!whole_ok(ad, ad_len, in, len, out, tag, tag_len)))
		return -EINVAL;
	return cwc_crypt(seal, key->impl, key, NULL, &msg);
}

int cwc_seal(const struct cwc_key *key, const u8 nonce[CWC_NONCE_SIZE], const u8 *ad, size_t ad_len,
	     const u8 *in, size_t len, u8 *out, u8 *tag, size_t tag_len)
{
	return whole(key, true, nonce, ad, ad_len, in, len, out, tag, tag_len);
}
EXPORT_SYMBOL_GPL(cwc_seal);

int cwc_open(const struct cwc_key *key, const u8 nonce[CWC_NONCE_SIZE], const u8 *ad, size_t ad_len,
	     const u8 *in, size_t len, u8 *out, const u8 *tag, size_t tag_len)
{
	return whole(key, false, nonce, ad, ad_len, in, len, out, (u8 *)tag, tag_len);
}
EXPORT_SYMBOL_GPL(cwc_open);

void cwc_stream_init(struct cwc_stream *stream, const struct cwc_key *key,
		     const u8 nonce[CWC_NONCE_SIZE])
{
	cwc_begin(stream, key, &(struct cwc_message){ cwc_counter_of(nonce) });
	stream->seals = false;
	stream->opens = false;
}
EXPORT_SYMBOL_GPL(cwc_stream_init);

int cwc_stream_ad(struct cwc_stream *stream, const u8 *ad, size_t len)
{
	if (!stream->key || stream->len || !len_ok(stream->ad_len, len))
		return -EINVAL;
	cwc_pass(stream, CWC_HASH_AD, ad, len, (u8 *)ad);
	return 0;
}
EXPORT_SYMBOL_GPL(cwc_stream_ad);

/* Whether the stream has begun, has not ended, and has not gone the other way. */
static bool stream_can(const struct cwc_stream *stream, bool seal)
{
	return stream->key && !(seal ? stream->opens : stream->seals);
}

static int text(struct cwc_stream *stream, bool seal, const u8 *in, size_t len, u8 *out)
{
	if (!stream_can(stream, seal) || !len_ok(stream->len, len) || overlap_partly(in, out, len))
		return -EINVAL;
	stream->seals = seal;
	stream->opens = !seal;
	cwc_pass(stream, seal ? CWC_SEAL : CWC_OPEN, in, len, out);
	return 0;
}

int cwc_stream_seal(struct cwc_stream *stream, const u8 *in, size_t len, u8 *out)
{
	return text(stream, true, in, len, out);
}
EXPORT_SYMBOL_GPL(cwc_stream_seal);

int cwc_stream_open(struct cwc_stream *stream, const u8 *in, size_t len, u8 *out)
{
	return text(stream, false, in, len, out);
}
EXPORT_SYMBOL_GPL(cwc_stream_open);

static int end(struct cwc_stream *stream, bool seal, u8 *tag, size_t tag_len)
{
	if (!stream_can(stream, seal) || !tag_len_ok(tag_len))
		return -EINVAL;
	return cwc_end(stream, seal, tag, tag_len);
}

int cwc_stream_tag(struct cwc_stream *stream, u8 *tag, size_t tag_len)
{
	return end(stream, true, tag, tag_len);
}
EXPORT_SYMBOL_GPL(cwc_stream_tag);

int cwc_stream_verify(struct cwc_stream *stream, const u8 *tag, size_t tag_len)
{
	return end(stream, false, (u8 *)tag, tag_len);
}
EXPORT_SYMBOL_GPL(cwc_stream_verify);
