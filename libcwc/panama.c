// SPDX-License-Identifier: GPL-2.0-or-later
/* PANAMA's cipher and hash. */
#include "../lib/buffers.h"
#include "../lib/panama.h"
#include "mac.h"

struct cwc_panama {
	struct panama_ctx state;
	const struct panama_impl *impl;
};

struct hash_stream {
	struct cwc_mac_stream mac;
	const struct panama_impl *impl;
	struct panama_ctx state;
};

DEFINE_CHOICE(panama);

struct cwc_panama *cwc_panama_new(const uint8_t *key, size_t key_len, const uint8_t *iv,
				  size_t iv_len)
{
	const struct panama_impl *impl;
	struct cwc_panama *stream;

	if (key_len != PANAMA_KEY_SIZE || iv_len != PANAMA_IV_SIZE)
		return invalid();
	impl = CHOOSE(panama);
	stream = impl ? NEW(cwc_panama) : NULL;
	if (!stream)
		return NULL;
	stream->impl = impl;
	__panama_cipher_init(impl, &stream->state, key, iv);
	clear_registers(0);
	return stream;
}

void cwc_panama_free(struct cwc_panama *stream)
{
	FREE(stream);
}

int cwc_panama_crypt(struct cwc_panama *stream, const uint8_t *in, size_t len, uint8_t *out)
{
	if (overlap_partly(in, out, len))
		return -EINVAL;
	__panama_crypt(stream->impl, &stream->state, out, in, len);
	return clear_registers(0);
}

static int process(struct cwc_mac_stream *mac, const u8 *data, size_t len, u8 *digest)
{
	struct hash_stream *stream = container_of(mac, struct hash_stream, mac);

	__panama_hash_update(stream->impl, &stream->state, data, len);
	if (digest)
		__panama_hash_final(stream->impl, &stream->state, digest);
	return 0;
}

int cwc_panama_hash(const uint8_t *message, size_t len, uint8_t digest[32])
{
	struct hash_stream stream = { .impl = CHOOSE(panama) };

	return stream.impl ? clear_registers(process(&stream.mac, message, len, digest)) : -errno;
}

struct cwc_mac_stream *cwc_panama_hash_stream_new(void)
{
	const struct panama_impl *impl = CHOOSE(panama);
	struct hash_stream *stream;

	stream = impl ? NEW_STREAM(hash_stream, process, PANAMA_DIGEST_SIZE) : NULL;
	if (!stream)
		return NULL;
	stream->impl = impl;
	return &stream->mac;
}
