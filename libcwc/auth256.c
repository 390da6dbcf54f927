// SPDX-License-Identifier: GPL-2.0-or-later
/* auth256, auth256wc and hash256. */
#include "../lib/auth256.h"
#include "mac.h"

struct cwc_mac_key {
	struct auth256_long_cache cache;
	struct auth256_key key;
};

struct keyed_stream {
	struct cwc_mac_stream mac;
	const struct cwc_mac_key *key;
	struct auth256_stream state;
};

DEFINE_CHOICE(auth256);

/* Without it, a long message only takes longer.  The allocator is not to see our registers. */
void *auth256_get_work(void)
{
	clear_registers(0);
	return object_new(AUTH256_WORK_SIZE);
}

void auth256_put_work(void *work)
{
	clear_registers(0);
	free(work);
}

struct cwc_mac_key *cwc_mac_key_new(enum cwc_mac_type type, const uint8_t *raw, size_t len)
{
	static const enum auth256_variant variants[] = {
		[CWC_AUTH256] = AUTH256, [CWC_AUTH256WC] = AUTH256WC, [CWC_HASH256] = HASH256,
	};
	const struct auth256_impl *impl;
	struct cwc_mac_key *key;

	if (type < CWC_AUTH256 || type > CWC_HASH256 || len != AUTH256_KEY_SIZE)
		return invalid();
	impl = CHOOSE(auth256);
	key = impl ? NEW(cwc_mac_key) : NULL;
	if (!key)
		return NULL;
	auth256_prepare(impl, &key->key, variants[type], raw);
	auth256_fill_cache(&key->key, &key->cache);
	key->key.long_cache = &key->cache;
	clear_registers(0);
	return key;
}

void cwc_mac_key_free(struct cwc_mac_key *key)
{
	FREE(key);
}

const char *cwc_mac_key_driver(const struct cwc_mac_key *key)
{
	return key->key.hash.impl->id.name;
}

static int process(struct cwc_mac_stream *mac, const u8 *data, size_t len, u8 *tag)
{
	struct keyed_stream *stream = container_of(mac, struct keyed_stream, mac);

	/* auth256_process() would refuse this too, but only after ending the stream. */
	if (tag && stream->key->key.variant == AUTH256WC &&
	    len < AUTH256_NONCE_SIZE - stream->state.nonce_len)
		return -EINVAL;
	return auth256_process(&stream->key->key, &stream->state, data, len, tag);
}

int cwc_mac(const struct cwc_mac_key *key, const uint8_t *message, size_t len, uint8_t *tag,
	    size_t tag_len)
{
	struct keyed_stream stream = { { process, CWC_MAC_SIZE }, key };

	return mac_finish(&stream.mac, message, len, tag, tag_len);
}

int cwc_mac_verify(const struct cwc_mac_key *key, const uint8_t *message, size_t len,
		   const uint8_t *tag, size_t tag_len)
{
	struct keyed_stream stream = { { process, CWC_MAC_SIZE }, key };

	return mac_check(&stream.mac, message, len, tag, tag_len);
}

struct cwc_mac_stream *cwc_mac_stream_new(const struct cwc_mac_key *key)
{
	struct keyed_stream *stream = NEW_STREAM(keyed_stream, process, CWC_MAC_SIZE);

	if (!stream)
		return NULL;
	stream->key = key;
	return &stream->mac;
}
