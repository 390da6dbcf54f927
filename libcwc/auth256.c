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

CHOOSE_IMPL(auth256_preferred, auth256_impls)

/* libb2 binds its own calls lazily, which saves the registers deep in the stack: do that now. */
static __attribute__((constructor)) void bind_blake2s(void)
{
	u8 bytes[AUTH256_KEY_SIZE] = {};
	struct blake2s_ctx ctx;

	blake2s_init_key(&ctx, sizeof(bytes), bytes, sizeof(bytes));
	blake2s_final(&ctx, bytes);
}

static _Thread_local struct {
	u8 bytes[AUTH256_WORK_SIZE] __aligned(64);
	bool taken;	/* as a signal's handler may find it */
} work;

void *auth256_get_work(void)
{
	return __atomic_exchange_n(&work.taken, true, __ATOMIC_ACQUIRE) ? NULL : work.bytes;
}

void auth256_put_work(void *area)
{
	__atomic_store_n(&work.taken, false, __ATOMIC_RELEASE);
}

struct cwc_mac_key *cwc_mac_key_new(enum cwc_mac_type type, const uint8_t *raw, size_t len)
{
	static const enum auth256_variant variants[] = {
		[CWC_AUTH256] = AUTH256, [CWC_AUTH256WC] = AUTH256WC, [CWC_HASH256] = HASH256,
	};
	struct cwc_mac_key *key;

	if (type < CWC_AUTH256 || type > CWC_HASH256 || len != AUTH256_KEY_SIZE)
		return invalid();
	key = NEW(cwc_mac_key);
	if (!key)
		return NULL;
	auth256_prepare(container_of(auth256_preferred, struct auth256_impl, id), &key->key,
			variants[type], raw);
	auth256_fill_cache(&key->key, &key->cache);
	key->key.long_cache = &key->cache;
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
