// SPDX-License-Identifier: GPL-2.0-or-later
/* hash127, over bytes with a one-time key, and over words with a prepared r. */
#include "../lib/hash127.h"
#include "mac.h"

struct cwc_hash127_key {
	struct hash127_key key;
};

struct one_time_stream {
	struct cwc_mac_stream mac;
	struct hash127_stream state;
};

CHOOSE_IMPL(hash127_preferred, hash127_impls)

static int process(struct cwc_mac_stream *mac, const u8 *data, size_t len, u8 *tag)
{
	return hash127_process(container_of(hash127_preferred, struct hash127_impl, id),
			       &container_of(mac, struct one_time_stream, mac)->state,
			       data, len, tag);
}

int cwc_hash127(const uint8_t key[32], const uint8_t *message, size_t len, uint8_t tag[16])
{
	struct one_time_stream stream = {};

	process(&stream.mac, key, 2 * HASH127_KEY_SIZE, NULL);
	return process(&stream.mac, message, len, tag);
}

int cwc_hash127_verify(const uint8_t key[32], const uint8_t *message, size_t len,
		       const uint8_t tag[16])
{
	u8 right[CWC_MAC_SIZE];

	return mac_compare(cwc_hash127(key, message, len, right), right, tag, HASH127_DIGEST_SIZE);
}

struct cwc_mac_stream *cwc_hash127_stream_new(const uint8_t key[32])
{
	struct one_time_stream *stream = NEW_STREAM(one_time_stream, process, HASH127_DIGEST_SIZE);

	if (!stream)
		return NULL;
	process(&stream->mac, key, 2 * HASH127_KEY_SIZE, NULL);
	return &stream->mac;
}

struct cwc_hash127_key *cwc_hash127_key_new(const uint8_t r[16])
{
	struct cwc_hash127_key *key = NEW(cwc_hash127_key);

	if (key)
		hash127_prepare(&key->key, r);
	return key;
}

void cwc_hash127_key_free(struct cwc_hash127_key *key)
{
	FREE(key);
}

int cwc_hash127_words(const struct cwc_hash127_key *key, const uint8_t x[16],
		      const uint8_t *message, size_t len, uint8_t tag[16])
{
	if (len % HASH127_WORD_SIZE)
		return -EINVAL;
	hash127(&key->key, x, message, len / HASH127_WORD_SIZE, tag);
	return 0;
}

int cwc_hash127_words_verify(const struct cwc_hash127_key *key, const uint8_t x[16],
			     const uint8_t *message, size_t len, const uint8_t tag[16])
{
	u8 right[CWC_MAC_SIZE];

	return mac_compare(cwc_hash127_words(key, x, message, len, right), right, tag,
			   HASH127_DIGEST_SIZE);
}
