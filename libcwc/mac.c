// SPDX-License-Identifier: GPL-2.0-or-later
/* What every MAC shares: streams, cutting a tag short, and checking one. */
#include <crypto/algapi.h>

#include "mac.h"

int mac_finish(struct cwc_mac_stream *stream, const u8 *data, size_t len, u8 *tag, size_t tag_len)
{
	u8 whole[CWC_MAC_SIZE];
	int err;

	if (!stream->process || tag_len < CWC_MIN_MAC_SIZE || tag_len > stream->tag_size)
		return -EINVAL;
	err = stream->process(stream, data, len, whole);
	if (!err) {
		stream->process = NULL;
		memcpy(tag, whole, tag_len);
	}
	memzero_explicit(whole, sizeof(whole));
	return clear_registers(err);
}

int mac_compare(int err, u8 right[CWC_MAC_SIZE], const u8 *tag, size_t tag_len)
{
	if (!err && crypto_memneq(right, tag, tag_len))
		err = -EBADMSG;
	memzero_explicit(right, CWC_MAC_SIZE);
	return clear_registers(err);
}

int mac_check(struct cwc_mac_stream *stream, const u8 *data, size_t len, const u8 *tag,
	      size_t tag_len)
{
	u8 right[CWC_MAC_SIZE];

	return mac_compare(mac_finish(stream, data, len, right, tag_len), right, tag, tag_len);
}

int cwc_mac_stream_update(struct cwc_mac_stream *stream, const uint8_t *data, size_t len)
{
	if (!stream->process)
		return -EINVAL;
	return clear_registers(stream->process(stream, data, len, NULL));
}

int cwc_mac_stream_tag(struct cwc_mac_stream *stream, uint8_t *tag, size_t tag_len)
{
	return mac_finish(stream, NULL, 0, tag, tag_len);
}

int cwc_mac_stream_verify(struct cwc_mac_stream *stream, const uint8_t *tag, size_t tag_len)
{
	return mac_check(stream, NULL, 0, tag, tag_len);
}

void cwc_mac_stream_free(struct cwc_mac_stream *stream)
{
	object_free(stream, stream ? stream->size : 0);
}
