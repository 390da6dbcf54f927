// SPDX-License-Identifier: GPL-2.0-or-later
/* hash127, over bytes with a one-time key, and over words with a prepared r. */
#include "../lib/hash127.h"
#include "mac.h"

struct cwc_hash127_key {
	struct hash127_key key;
	const struct hash127_impl *impl;
};

struct one_time_stream {
	struct cwc_mac_stream mac;
	const struct hash127_impl *impl;
	struct hash127_stream state;
};

DEFINE_CHOICE(hash127);

static int process(struct cwc_mac_stream *mac, const u8 *data, size_t len, u8 *tag)
{
	struct one_time_stream *stream = container_of(mac, struct one_time_stream, mac);

	return hash127_process(stream->impl, &stream->state, data, len, tag);
}

int cwc_hash127(const uint8_t key[32], const uint8_t *message, size_t len, uint8_t tag[16])
{
	struct one_time_stream stream = { .impl = CHOOSE(hash127) };

	if (!stream.impl)
		return -errno;
	process(&stream.mac, key, 2 * HASH127_KEY_SIZE, NULL);
	return clear_registers(process(&stream.mac, message, len, tag));
}

int cwc_hash127_verify(const uint8_t key[32], const uint8_t *message, size_t len,
		       const uint8_t tag[16])
{
	u8 right[CWC_MAC_SIZE];

	return mac_compare(cwc_hash127(key, message, len, right), right, tag, HASH127_DIGEST_SIZE);
}

struct cwc_mac_stream *cwc_hash127_stream_new(const uint8_t key[32])
{
	const struct hash127_impl *impl = CHOOSE(hash127);
	struct one_time_stream *stream;

	stream = impl ? NEW_STREAM(one_time_stream, process, HASH127_DIGEST_SIZE) : NULL;
	if (!stream)
		return NULL;
	stream->impl = impl;
	clear_registers(process(&stream->mac, key, 2 * HASH127_KEY_SIZE, NULL));
	return &stream->mac;
}

struct cwc_hash127_key *cwc_hash127_key_new(const uint8_t r[16])
{
	const struct hash127_impl *impl = CHOOSE(hash127);
	struct cwc_hash127_key *key = impl ? NEW(cwc_hash127_key) : NULL;

	if (!key)
		return NULL;
	key->impl = impl;
	__hash127_prepare(impl, &key->key, r);
	clear_registers(0);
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
	__hash127(key->impl, &key->key, x, message, len / HASH127_WORD_SIZE, tag);
	return clear_registers(0);
}

int cwc_hash127_words_verify(const struct cwc_hash127_key *key, const uint8_t x[16],
			     const uint8_t *message, size_t len, const uint8_t tag[16])
{
	u8 right[CWC_MAC_SIZE];

	return mac_compare(cwc_hash127_words(key, x, message, len, right), right, tag,
			   HASH127_DIGEST_SIZE);
}
