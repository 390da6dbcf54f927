// SPDX-License-Identifier: GPL-2.0-or-later
/* PANAMA's cipher and hash. */
#include "../lib/buffers.h"
#include "../lib/panama.h"
#include "mac.h"

struct cwc_panama {
	struct panama_ctx state;
};

struct hash_stream {
	struct cwc_mac_stream mac;
	struct panama_ctx state;
};

static const struct impl *preferred = &panama_impls[0].id;
CHOOSE_IMPL(preferred, panama_impls)

#define IMPL container_of(preferred, struct panama_impl, id)

struct cwc_panama *cwc_panama_new(const uint8_t key[32], const uint8_t iv[32])
{
	struct cwc_panama *stream = NEW(cwc_panama);

	if (stream)
		__panama_cipher_init(IMPL, &stream->state, key, iv);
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
	__panama_crypt(IMPL, &stream->state, out, in, len);
	return 0;
}

static int process(struct cwc_mac_stream *mac, const u8 *data, size_t len, u8 *digest)
{
	struct panama_ctx *state = &container_of(mac, struct hash_stream, mac)->state;

	__panama_hash_update(IMPL, state, data, len);
	if (digest)
		__panama_hash_final(IMPL, state, digest);
	return 0;
}

int cwc_panama_hash(const uint8_t *message, size_t len, uint8_t digest[32])
{
	struct hash_stream stream = {};

	return process(&stream.mac, message, len, digest);
}

struct cwc_mac_stream *cwc_panama_hash_stream_new(void)
{
	struct hash_stream *stream = NEW_STREAM(hash_stream, process, PANAMA_DIGEST_SIZE);

	return stream ? &stream->mac : NULL;
}
