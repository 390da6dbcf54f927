// SPDX-License-Identifier: GPL-2.0-or-later
/* The CWC mode, on every implementation. */
#include "harness.h"
#include "lib/cwc.h"
#include "lib/cwc-testvecs.h"
#include "lib/selftest.h"

#include "cwc-edges.h"
#ifdef __x86_64__
#include "arch/x86/cwc-ifma.h"
#endif

/* Long enough for every stitched loop, and with a tail. */
#define PACKET 4500

static const struct cwc_vector cases[] = {
#include "cwc-cases.h"
};

static const struct cwc_impl *impl;
static struct cwc_key key;

static bool equal(struct p127 x, struct p127 y)
{
	return x.lo == y.lo && x.hi == y.hi;
}

static void prepare_edge(const struct cwc_edge *edge)
{
	p127_powers(key.powers, P127_POWERS, edge->key);
	for (int i = 0; edge->flat && i < P127_POWERS; i++)
		key.powers[i] = edge->key;
	if (impl->prepare)
		impl->prepare(&key);
#ifdef __x86_64__
	if (edge->flat && (impl->id.needs & (NEEDS_IFMA | NEEDS_IFMA256))) {
		unsigned int lanes = impl->stride / (CWC_IFMA_VECTORS * CWC_COEFF_SIZE);
		struct cwc_ifma_multipliers *m = cwc_ifma_table(&key, lanes);

		for (size_t i = 0; i < ARRAY_SIZE(m->rows); i++)
			cwc_ifma_set_row(m->rows[i], edge->key);
		m->stride_power = edge->key;
	}
#endif
}

static void check_edge(const struct cwc_edge *e)
{
	size_t stride = impl->stride ?: P127_POWERS * CWC_COEFF_SIZE;
	size_t whole = rounddown(e->len, stride);
	u8 *data = memset(guarded(0, e->len), e->fill, e->len);
	struct p127 h = e->start;

	if (e->flat && e->len != stride)
		return;
	data[e->len - 1] = 0xff;
	prepare_edge(e);
	impl->hash(&key, data, e->len, &h);
	CHECK(equal(cwc_hash_final(h, 0, e->len), e->result));

	if (!impl->stitched || !whole)
		return;
	h = e->start;
	impl->stitched(&key, &(struct cwc_counter){}, data, guarded(1, whole), data, whole, &h);
	impl->hash(&key, data + whole, e->len - whole, &h);
	CHECK(equal(cwc_hash_final(h, 0, e->len), e->result));
}

static void vectors(void)
{
	CHECK(cwc_selftest(&impl->id, guarded(0, SELFTEST_SCRATCH_SIZE)) == SELFTEST_PASSED);
	CHECK(!cwc_prepare_aes(&key, impl, guarded(0, 16), 16));
	for (size_t i = 0; i < ARRAY_SIZE(cwc_edges); i++)
		check_edge(&cwc_edges[i]);
}

/* Any split between pieces equals one shot, and the hash stops at its last byte. */
static void check_split_hash(const u8 *data, size_t len)
{
	size_t cut = random_below(len / CWC_COEFF_SIZE + 1) * CWC_COEFF_SIZE;
	struct p127 whole = key.powers[1], parts = whole;

	impl->hash(&key, data, len, &whole);
	impl->hash(&key, data, cut, &parts);
	impl->hash(&key, data + cut, len - cut, &parts);
	CHECK(equal(p127_reduce(whole), p127_reduce(parts)));
}

/* In random parts, with the FPU coming and going.  Leaves the tag to the caller. */
static void feed(struct cwc_stream *stream, typeof(cwc_stream_seal) *crypt, const u8 *nonce,
		 const u8 *ad, size_t ad_len, const u8 *in, size_t len, u8 *out)
{
	cwc_stream_init(stream, &key, nonce);
	for (size_t n; ad_len; ad += n, ad_len -= n) {
		n = random_below(ad_len + 1);
		CHECK(!cwc_stream_ad(stream, ad, n));
	}
	for (size_t n; len; in += n, out += n, len -= n) {
		n = random_below(len + 1);
		sometimes_forbid_simd();
		CHECK(!crypt(stream, in, n, out));
	}
	allow_simd();
}

/*
 * As a scatterlist is walked.  The first run has a mapping of its own, so a load or store
 * that goes on from it, or from the last, faults.  @most limits the runs in between.
 */
static void check_runs(const struct cwc_vector *v, const u8 *nonce, const u8 *sealed, size_t most)
{
	const u8 *ad = nonce + CWC_NONCE_SIZE, *plaintext = ad + v->assoclen;
	const struct cwc_message msg = {
		cwc_counter(nonce, nonce + 3), ad, .ad_len = v->assoclen, .len = v->len,
	};
	size_t first = 1 + random_below(min_t(size_t, v->len, CWC_PART_SIZE));
	size_t rest = v->len - first;
	u8 *head = memcpy(guarded(0, first), plaintext, first);
	u8 *tail = memcpy(guarded(1, rest), plaintext + first, rest);
	struct cwc_stream stream;
	struct cwc_segment segs[20];

	for (enum cwc_pass pass = CWC_SEAL; pass <= CWC_OPEN; pass++) {
		const u8 *want = pass == CWC_SEAL ? sealed : plaintext;

		cwc_begin(&stream, &key, &msg);
		for (size_t at = 0, count, len; at < v->len;) {
			size_t part = min_t(size_t, v->len - at, CWC_PART_SIZE);

			for (count = len = 0; len < part && count < ARRAY_SIZE(segs); count++) {
				size_t n = at ? min(1 + random_below(most), part - len) : first;
				u8 *text = at ? tail + (at - first) : head;

				segs[count] = (struct cwc_segment){ text, text, n };
				at += n;
				len += n;
			}
			cwc_pass_segments(&stream, pass, segs, count, len);
		}
		CHECK(!cwc_end(&stream, false, (u8 *)v->tag, CWC_TAG_SIZE));
		CHECK(!memcmp(head, want, first) && !memcmp(tail, want + first, rest));
	}
}

static void flip_random_bit(u8 *data, size_t len)
{
	data[random_below(len)] ^= 1 << random_below(8);
}

static void check_case(const struct cwc_vector *v)
{
	static u8 input[GUARDED_MAX], zeros[GUARDED_MAX];
	size_t len = v->len, ad_len = v->assoclen, tag_len = 4 + random_below(13);
	u8 *nonce = input + v->keylen, *plaintext = nonce + CWC_NONCE_SIZE + ad_len;
	u8 *ad = guarded(0, ad_len), *text = guarded(1, len), *sealed = guarded(2, len), *tag;
	struct cwc_stream stream;

	/* A whole tag has paths of its own. */
	tag_len = random_below(2) ? tag_len : CWC_TAG_SIZE;
	tag = guarded(3, tag_len);
	cwc_vector_input(input, v);
	memcpy(ad, nonce + CWC_NONCE_SIZE, ad_len);
	memcpy(text, plaintext, len);
	CHECK(!cwc_prepare_aes(&key, impl, input, v->keylen));
	check_split_hash(text, len);

	/* Only the right ciphertext has the reference's tag. */
	CHECK(!cwc_seal(&key, nonce, ad, ad_len, text, len, sealed, tag, tag_len));
	CHECK(!memcmp(tag, v->tag, tag_len));
	memset(tag, 0, tag_len);
	feed(&stream, cwc_stream_seal, nonce, ad, ad_len, text, len, text);
	CHECK(!cwc_stream_tag(&stream, tag, tag_len));
	CHECK(!memcmp(tag, v->tag, tag_len) && !memcmp(text, sealed, len));
	CHECK(!memcmp(&stream, zeros, sizeof(stream)));

	CHECK(!cwc_open(&key, nonce, ad, ad_len, sealed, len, text, tag, tag_len));
	CHECK(!memcmp(text, plaintext, len));
	memset(text, 0, len);
	feed(&stream, cwc_stream_open, nonce, ad, ad_len, sealed, len, text);
	CHECK(!cwc_stream_verify(&stream, tag, tag_len) && !memcmp(text, plaintext, len));

	if (len)
		check_runs(v, nonce, sealed, 8 << random_below(11));
	memcpy(ad, nonce + CWC_NONCE_SIZE, ad_len);

	/* A flipped bit is refused, and no plaintext is left. */
	if (len && random_below(2))
		flip_random_bit(sealed, len);
	else if (random_below(2))
		flip_random_bit(tag, tag_len);
	else if (ad_len)
		flip_random_bit(ad, ad_len);
	else
		flip_random_bit(nonce, CWC_NONCE_SIZE);
	feed(&stream, cwc_stream_open, nonce, ad, ad_len, sealed, len, text);
	CHECK(cwc_stream_verify(&stream, tag, tag_len) == -EBADMSG);
	memset(text, 0, len);
	CHECK(cwc_open(&key, nonce, ad, ad_len, sealed, len, text, tag, tag_len) == -EBADMSG);
	CHECK(!memcmp(text, zeros, len));
}

/* Counter mode, alone and stitched, from @before blocks short of a carry into bit @bit. */
static void check_counter_carry(unsigned int bit, unsigned int before)
{
	size_t len = 3072 + random_below(300);
	u8 *text = guarded(0, len), *want = guarded(1, len), *got = guarded(2, len);
	u8 raw[32], block[CWC_BLOCK_SIZE];
	struct cwc_counter counter;

	random_bytes(raw, sizeof(raw));
	random_bytes(text, len);
	random_bytes(&counter, sizeof(counter));
	counter.lo = (counter.lo << 32) + BIT(bit) - before;
	CHECK(!cwc_prepare_aes(&key, impl, raw, 16 + 8 * random_below(3)));
	for (size_t i = 0; i < len; i++) {
		if (i % sizeof(block) == 0) {
			cwc_put_block(block, counter.lo + i / sizeof(block), counter.hi);
			aes_encrypt(cwc_aes(&key), block, block);
		}
		want[i] = text[i] ^ block[i % sizeof(block)];
	}

	impl->ctr(&key, &counter, text, got, len);
	CHECK(!memcmp(got, want, len));
	if (!impl->stitched)
		return;
	len = rounddown(len, impl->stride);
	impl->stitched(&key, &counter, text, text, text, len, &(struct p127){});
	CHECK(!memcmp(text, want, len));
}

/* Every buffer is the end of a mapping, so a refused call cannot have touched one. */
static void check_refusals(void)
{
	static const size_t key_lengths[] = { 0, 15, 17, 33, SIZE_MAX - 0xffffffefU };
	const size_t too_long = (size_t)(CWC_MAX_LEN + 1);
	u8 *none = guarded(0, 0), nonce[CWC_NONCE_SIZE] = {}, byte = 0;
	struct cwc_stream stream, opening;

	for (size_t i = 0; i < ARRAY_SIZE(key_lengths) - (sizeof(size_t) == 4); i++)
		CHECK(cwc_prepare(&key, none, key_lengths[i]) == -EINVAL);
	cwc_stream_init(&stream, &key, nonce);
	CHECK(!cwc_stream_seal(&stream, &byte, 1, &byte));
	CHECK(cwc_stream_ad(&stream, &byte, 1) == -EINVAL);
	CHECK(cwc_stream_open(&stream, none, 1, none) == -EINVAL);
	CHECK(cwc_stream_verify(&stream, none, CWC_TAG_SIZE) == -EINVAL);
	cwc_stream_init(&opening, &key, nonce);
	CHECK(!cwc_stream_open(&opening, &byte, 1, &byte));
	CHECK(cwc_stream_seal(&opening, none, 1, none) == -EINVAL);
	CHECK(cwc_stream_tag(&opening, none, CWC_TAG_SIZE) == -EINVAL);
	for (size_t tag_len = 3; tag_len < 300; tag_len += tag_len == 3 ? 14 : 255) {
		CHECK(cwc_seal(&key, nonce, none, 0, none, 0, none, none, tag_len) == -EINVAL);
		CHECK(cwc_open(&key, nonce, none, 0, none, 0, none, none, tag_len) == -EINVAL);
		CHECK(cwc_stream_tag(&stream, none, tag_len) == -EINVAL);
		CHECK(cwc_stream_verify(&opening, none, tag_len) == -EINVAL);
	}
	if (sizeof(size_t) == 4)
		return;
	CHECK(cwc_seal(&key, nonce, none, too_long, none, 0, none, none, 16) == -EINVAL);
	CHECK(cwc_open(&key, nonce, none, 0, none, too_long, none, none, 16) == -EINVAL);
	CHECK(cwc_stream_seal(&stream, none, too_long - 1, none) == -EINVAL);
}

static void properties(void)
{
	for (unsigned int before = 0; before < 210; before++)
		check_counter_carry(8 + 8 * (before % 3), before);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		check_case(&cases[i]);
	check_refusals();
}

/* Associated data, text and tag, for each path: tiny, short, a packet, and stitched. */
static const struct shape {
	size_t ad_len, len, tag_len;
} shapes[] = { { 29, 47, 8 }, { 8, 56, 16 }, { 12, 260, 12 }, { 8, 1420, 16 }, { 12, PACKET, 16 } };

static u8 sealed[PACKET], opened[PACKET], whole_tag[CWC_TAG_SIZE];
static const u8 zero_nonce[CWC_NONCE_SIZE];
static struct cwc_stream parts;

static noinline void walk_runs(const struct cwc_segment segs[2])
{
	cwc_pass_segments(&parts, CWC_SEAL, segs, 2, segs[0].len + segs[1].len);
}

/* @secret is an AES key, then a message of PACKET bytes. */
static void use_secret(const u8 *secret)
{
	const u8 *text = secret + 16;
	const struct cwc_segment segs[] = { { text, sealed, 68 }, { text + 68, sealed + 68, 412 } };

	cwc_prepare_aes(&key, impl, secret, 32);
	for (const struct shape *s = shapes; s < shapes + ARRAY_SIZE(shapes); s++)
		cwc_seal(&key, zero_nonce, secret, s->ad_len, text, s->len, sealed, whole_tag,
			 s->tag_len);
	cwc_stream_init(&parts, &key, zero_nonce);
	cwc_stream_ad(&parts, secret, 13);
	walk_runs(segs);
	cwc_stream_open(&parts, text, 500, sealed);
	cwc_end(&parts, true, whole_tag, CWC_TAG_SIZE);
}

static void verify(const u8 *secret)
{
	cwc_prepare_aes(&key, impl, secret, 16);
	for (const struct shape *s = shapes; s < shapes + ARRAY_SIZE(shapes); s++) {
		cwc_seal(&key, zero_nonce, secret, s->ad_len, secret + 16, s->len, sealed,
			 whole_tag, s->tag_len);
		for (int verdict = 0; verdict != -2 * EBADMSG; verdict -= EBADMSG) {
			CHECK(cwc_open(&key, zero_nonce, secret, s->ad_len, sealed, s->len, opened,
				       whole_tag, s->tag_len) == verdict);
			forge(whole_tag, s->tag_len, secret);
		}
		if (s != shapes)
			continue;
		forge(whole_tag, s->tag_len, secret);
		cwc_stream_init(&parts, &key, zero_nonce);
		cwc_stream_ad(&parts, secret, s->ad_len);
		cwc_stream_open(&parts, sealed, s->len, opened);
		CHECK(cwc_stream_verify(&parts, whole_tag, s->tag_len) == -EBADMSG);
	}
}

DEFINE_PROGRAM("cwc-aes-", cwc_impls, 16 + PACKET, verify);
