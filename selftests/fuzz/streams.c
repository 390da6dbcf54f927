// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * libcwc's streams, in any parts and on any implementation, against one call of the portable
 * implementation.
 */
#include "input.h"
#include "lib/auth256.h"
#include "lib/hash127.h"
#include "lib/panama.h"

#include "libcwc/choice.h"
#include "libcwc/public.h"

#define for_each_part(at, n, len)						\
	for (size_t at = 0, n; n = (len) - at, n = input < input_end ? choose_length(n) : n, \
	     choose_simd(), at < (len); at += n)

static void fuzz_cwc(void)
{
	const bool seal = choose(2), forged = !seal && choose(2);
	struct sample s = choose_sample(choose_length(20000));
	typeof(cwc_stream_seal) *crypt = seal ? cwc_stream_seal : cwc_stream_open_unverified;
	typeof(cwc_stream_seal) *other = seal ? cwc_stream_open_unverified : cwc_stream_seal;
	struct cwc_stream *stream = cwc_stream_new();
	u8 *out = malloc(s.len), *tag = memcpy(malloc(s.tag_len), s.sealed + s.len, s.tag_len);
	const u8 *in = seal ? s.plaintext : s.sealed;

	CHECK(cwc_stream_seal(stream, in, s.len, out) == -EINVAL);
	if (choose(2))
		in = memcpy(out, in, s.len);
	CHECK(!cwc_stream_init(stream, &key, s.nonce, CWC_NONCE_SIZE));
	for_each_part(at, n, s.ad_len)
		CHECK(!cwc_stream_ad(stream, s.ad + at, n));
	for_each_part(at, n, s.len) {
		/* A call that is refused changes nothing. */
		CHECK(!at || cwc_stream_ad(stream, s.ad, s.ad_len) == -EINVAL);
		CHECK(!at || other(stream, in + at, n, out + at) == -EINVAL);
		CHECK(cwc_stream_init(stream, &key, s.nonce, CWC_NONCE_SIZE + 1) == -EINVAL);
		CHECK(n < 2 || crypt(stream, out + at, n, out + at + 1) == -EINVAL);
		CHECK(!crypt(stream, in + at, n, out + at));
	}
	CHECK(!memcmp(out, seal ? s.sealed : s.plaintext, s.len));
	tag[choose(s.tag_len)] ^= seal || forged;
	if (seal)
		CHECK(!cwc_stream_tag(stream, tag, s.tag_len) &&
		      !memcmp(tag, s.sealed + s.len, s.tag_len));
	else
		CHECK(cwc_stream_verify(stream, tag, s.tag_len) == (forged ? -EBADMSG : 0));
	CHECK(cwc_stream_tag(stream, tag, s.tag_len) == -EINVAL);

	cwc_stream_free(stream);
	free(out);
	free(tag);
	free_sample(&s);
}

static void fuzz_mac(void)
{
	enum { HASH127, PANAMA, WIDE, KEYED } kind = choose(4);
	const enum cwc_mac_type type = CWC_AUTH256 + choose(3);
	const size_t len = choose_length(40000), b = 1 << choose(9);
	const size_t r_len = round_up(len + 1, 64 * b);
	u8 *m = chosen_bytes(len), *r = chosen_bytes(r_len), tag[CWC_MAC_SIZE];
	struct cwc_mac_key *mac_key = NULL;
	struct cwc_mac_stream *stream;
	int err;

	simd_forbidden = true;
	hash127_choice.chosen = &choose_impl(hash127_impls)->id;
	auth256_choice.chosen = &choose_impl(auth256_impls)->id;
	panama_choice.chosen = &choose_impl(panama_impls)->id;
	if (kind == HASH127) {
		err = cwc_hash127(r, m, len, tag);
		stream = cwc_hash127_stream_new(r);
	} else if (kind == PANAMA) {
		err = cwc_panama_hash(m, len, tag);
		stream = cwc_panama_hash_stream_new();
	} else if (kind == WIDE) {
		err = cwc_auth256_mac(b, r, r_len, r, m, len, tag);
		stream = cwc_auth256_stream_new(b, r, r_len, r);
	} else {
		mac_key = cwc_mac_key_new(type, r, CWC_MAC_KEY_SIZE);
		err = cwc_mac(mac_key, m, len, tag, sizeof(tag));
		stream = cwc_mac_stream_new(mac_key);
	}
	CHECK(err == (kind == KEYED && type == CWC_AUTH256WC && len < 16 ? -EINVAL : 0));

	for_each_part(at, n, len)
		CHECK(!cwc_mac_stream_update(stream, m + at, n));
	CHECK(cwc_mac_stream_verify(stream, tag, kind == HASH127 ? 16 : 32) == err);
	CHECK(cwc_mac_stream_update(stream, m, len) == (err ? 0 : -EINVAL));

	cwc_mac_stream_free(stream);
	cwc_mac_key_free(mac_key);
	free(m);
	free(r);
}

static void fuzz_panama(void)
{
	const size_t len = choose_length(40000);
	u8 *raw = chosen_bytes(32), *text = chosen_bytes(len), *expected = malloc(len);
	struct panama_ctx portable;
	struct cwc_panama *stream;

	panama_choice.chosen = &choose_impl(panama_impls)->id;
	stream = cwc_panama_new(raw, 32, raw, 32);
	panama_cipher_init(&portable, raw, raw);
	panama_crypt(&portable, expected, text, len);
	for_each_part(at, n, len)
		CHECK(!cwc_panama_crypt(stream, text + at, n, text + at));
	CHECK(!memcmp(text, expected, len));

	cwc_panama_free(stream);
	free(raw);
	free(text);
	free(expected);
}

static void fuzz(void)
{
	static void (*const targets[])(void) = { fuzz_cwc, fuzz_cwc, fuzz_mac, fuzz_panama };

	targets[choose(ARRAY_SIZE(targets))]();
}
