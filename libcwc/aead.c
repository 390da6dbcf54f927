// SPDX-License-Identifier: GPL-2.0-or-later
/* AES-CWC's objects.  The calls on them are lib/cwc-api.c's. */
#include "../lib/cwc.h"
#include "object.h"

CHOOSE_IMPL(cwc_preferred, cwc_impls)

struct cwc_key *cwc_key_new(const uint8_t *raw, size_t len)
{
	struct cwc_key *key = NEW(cwc_key);

	if (!key || !cwc_prepare(key, raw, len))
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

struct cwc_stream *cwc_stream_new(void)
{
	return NEW(cwc_stream);
}

void cwc_stream_free(struct cwc_stream *stream)
{
	FREE(stream);
}

int cwc_stream_open_unverified(struct cwc_stream *stream, const uint8_t *in, size_t len,
			       uint8_t *out)
{
	return cwc_stream_open(stream, in, len, out);
}
