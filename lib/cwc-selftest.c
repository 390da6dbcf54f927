// SPDX-License-Identifier: GPL-2.0-or-later
#include "cwc.h"
#include "cwc-testvecs.h"
#include "selftest.h"

struct workspace {
	struct cwc_key key;
	u8 packet_key[sizeof(struct cwc_key)];
	u8 input[CWC_VECTOR_MAX_INPUT];
	u8 text[CWC_VECTOR_MAX_INPUT];
};

static_assert(sizeof(struct workspace) <= SELFTEST_SCRATCH_SIZE);

/* Seals and opens a whole message in place.  @packet_key may be NULL. */
static bool __init whole_passes(struct workspace *w, const struct cwc_vector *v,
				const struct cwc_message *msg, const void *packet_key)
{
	const struct cwc_impl *impl = w->key.impl;
	const u8 *plaintext = msg->ad + msg->ad_len;

	/* Only the right ciphertext has this tag. */
	memcpy(w->text, plaintext, v->len);
	if (cwc_seal_message(impl, &w->key, packet_key, msg) ||
	    memcmp(msg->tag, v->tag, CWC_TAG_SIZE) ||
	    cwc_open_message(impl, &w->key, packet_key, msg) || memcmp(w->text, plaintext, v->len))
		return false;

	/* A forgery is refused, and leaves no plaintext. */
	cwc_seal_message(impl, &w->key, packet_key, msg);
	msg->tag[v->len % CWC_TAG_SIZE] ^= 1;
	return cwc_open_message(impl, &w->key, packet_key, msg) == -EBADMSG &&
	       (v->len < CWC_BLOCK_SIZE || memcmp(w->text, plaintext, v->len));
}

/* In two parts. */
static bool __init stream_passes(struct workspace *w, const struct cwc_vector *v,
				 const struct cwc_message *msg, enum cwc_pass pass)
{
	size_t cut = v->len / 3, len = min_t(size_t, v->len, CWC_PART_SIZE);
	const struct cwc_segment segs[] = {
		{ w->text, w->text, cut }, { w->text + cut, w->text + cut, len - cut },
	};
	struct cwc_stream stream;

	cwc_begin(&stream, &w->key, msg);
	cwc_pass_segments(&stream, pass, segs + !cut, ARRAY_SIZE(segs) - !cut, len);
	cwc_pass(&stream, pass, w->text + len, v->len - len, w->text + len);
	return !cwc_end(&stream, false, (u8 *)v->tag, CWC_TAG_SIZE);
}

static bool __init passes(const struct cwc_impl *impl, struct workspace *w,
			  const struct cwc_vector *v)
{
	const u8 *nonce = w->input + v->keylen, *ad = nonce + CWC_NONCE_SIZE;
	struct cwc_message msg;
	u8 tag[CWC_TAG_SIZE];

	cwc_vector_input(w->input, v);
	msg = (struct cwc_message){
		cwc_counter(nonce, nonce + 3), ad, w->text, w->text, tag, v->assoclen, v->len,
		sizeof(tag),
	};
	if (cwc_prepare_aes(&w->key, impl, w->input, v->keylen) || !whole_passes(w, v, &msg, NULL))
		return false;
	if (impl->copy_packet_key) {
		impl->copy_packet_key(&w->key, w->packet_key);
		if (!whole_passes(w, v, &msg, w->packet_key))
			return false;
	}
	memcpy(w->text, ad + v->assoclen, v->len);
	return stream_passes(w, v, &msg, CWC_SEAL) && stream_passes(w, v, &msg, CWC_HASH_TEXT) &&
	       stream_passes(w, v, &msg, CWC_OPEN) && !memcmp(w->text, ad + v->assoclen, v->len);
}

int __init cwc_selftest(const struct impl *id, void *scratch)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(cwc_vectors); i++)
		if (!passes(container_of(id, struct cwc_impl, id), scratch, &cwc_vectors[i]))
			return i;
	return SELFTEST_PASSED;
}
