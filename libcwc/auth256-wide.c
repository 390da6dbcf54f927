// SPDX-License-Identifier: GPL-2.0-or-later
/* The paper's own Auth256, with an explicit r and pad. */
#include "../lib/auth256.h"
#include "mac.h"

struct wide_stream {
	struct cwc_mac_stream mac;
	u8 pad[AUTH256_TAG_SIZE];
	struct auth256_wide state;
};

int cwc_auth256_mac(unsigned int b, const uint8_t *r, size_t r_len, const uint8_t pad[32],
		    const uint8_t *message, size_t len, uint8_t tag[32])
{
	const struct auth256_impl *impl = CHOOSE(auth256);
	struct auth256_wide *state = NULL;
	u8 whole[AUTH256_TAG_SIZE];
	int err;

	if (!impl)
		return -errno;
	if (b == 1) {
		err = __auth256_mac(impl, r, r_len, pad, message, len, whole);
	} else {
		/* It is too large for some threads' stacks, and wipes itself. */
		state = malloc(sizeof(*state));
		if (!state)
			return -ENOMEM;
		err = __auth256_wide_init(impl, state, b, r, r_len) ?:
		      auth256_wide_update(state, message, len) ?:
		      auth256_wide_final(state, pad, whole);
	}
	/* The tag is written last, so that it may overlap the pad. */
	if (!err)
		memcpy(tag, whole, sizeof(whole));
	memzero_explicit(whole, sizeof(whole));
	clear_registers(0);
	free(state);
	return err;
}

int cwc_auth256_verify(unsigned int b, const uint8_t *r, size_t r_len, const uint8_t pad[32],
		       const uint8_t *message, size_t len, const uint8_t tag[32])
{
	u8 right[CWC_MAC_SIZE];

	return mac_compare(cwc_auth256_mac(b, r, r_len, pad, message, len, right), right, tag,
			   AUTH256_TAG_SIZE);
}

static int process(struct cwc_mac_stream *mac, const u8 *data, size_t len, u8 *tag)
{
	struct wide_stream *stream = container_of(mac, struct wide_stream, mac);
	int err = auth256_wide_update(&stream->state, data, len);

	if (err || !tag)
		return err;
	err = auth256_wide_final(&stream->state, stream->pad, tag);
	memzero_explicit(stream->pad, sizeof(stream->pad));
	return err;
}

struct cwc_mac_stream *cwc_auth256_stream_new(unsigned int b, const uint8_t *r, size_t r_len,
					      const uint8_t pad[32])
{
	const struct auth256_impl *impl = CHOOSE(auth256);
	struct wide_stream *stream;

	stream = impl ? NEW_STREAM(wide_stream, process, AUTH256_TAG_SIZE) : NULL;
	if (!stream)
		return NULL;
	if (__auth256_wide_init(impl, &stream->state, b, r, r_len)) {
		FREE(stream);
		return invalid();
	}
	memcpy(stream->pad, pad, sizeof(stream->pad));
	clear_registers(0);
	return &stream->mac;
}
