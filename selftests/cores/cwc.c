// SPDX-License-Identifier: GPL-2.0-or-later
/* The CWC cores.  The portable one is the hash alone: its cipher is the kernel's. */
#include <string.h>

#include "harness.h"
#include "lib/cwc.h"

#include "cwc-edges.h"

/* Long enough for every stitched loop, and with a tail. */
#define PACKET 4500

static bool equal(struct p127 x, struct p127 y)
{
	return x.lo == y.lo && x.hi == y.hi;
}

static void edge_powers(struct p127 *powers, unsigned int count, const struct cwc_edge *edge)
{
	p127_powers(powers, count, edge->key);
	while (edge->flat && count--)
		powers[count] = edge->key;
}

static const u8 *edge_message(const struct cwc_edge *edge)
{
	u8 *data = memset(guarded(0, edge->len), edge->fill, edge->len);

	data[edge->len - 1] = 0xff;
	return data;
}

static void random_powers(struct p127 powers[P127_STRIDE])
{
	u8 block[CWC_BLOCK_SIZE];

	random_bytes(block, sizeof(block));
	p127_powers(powers, P127_STRIDE, cwc_hash_key(block));
}

static void generic_vectors(void)
{
	for (const struct cwc_edge *e = cwc_edges; e < cwc_edges + ARRAY_SIZE(cwc_edges); e++) {
		struct p127 powers[P127_STRIDE], h;

		if (e->flat && e->len > P127_STRIDE * CWC_PIECE_SIZE)
			continue;
		edge_powers(powers, P127_STRIDE, e);
		h = cwc_hash_generic(powers, edge_message(e), e->len, e->start);
		CHECK(equal(cwc_hash_final(h, 0, e->len), e->result));
	}
}

/* Any split between pieces equals one shot. */
static void generic_properties(void)
{
	for (size_t len = 0; len < 1000; len++) {
		size_t cut = random_below(len / CWC_PIECE_SIZE + 1) * CWC_PIECE_SIZE;
		struct p127 powers[P127_STRIDE], whole = {}, parts = {};
		u8 *data = guarded(0, len);

		random_powers(powers);
		random_bytes(data, len);
		whole = cwc_hash_generic(powers, data, len, whole);
		parts = cwc_hash_generic(powers, data, cut, parts);
		parts = cwc_hash_generic(powers, data + cut, len - cut, parts);
		CHECK(equal(p127_reduce(whole), p127_reduce(parts)));
	}
}

/* @secret is the hash key's block, then a message of PACKET bytes. */
static void generic_run(const u8 *secret)
{
	static struct p127 powers[P127_STRIDE], result;

	p127_powers(powers, P127_STRIDE, cwc_hash_key(secret));
	result = cwc_hash_generic(powers, secret + CWC_BLOCK_SIZE, PACKET, result);
	result = cwc_hash_final(result, 0, PACKET);
}

#ifdef __x86_64__
#include "selftests/load/cwc-vectors.h"
#include "tools/userspace/cwc-cores.h"

static struct cwc_x86_key key;
static enum cwc_isa isa;

static bool crypt(bool encrypt, const u8 *nonce, const u8 *assoc, u32 assoclen, const u8 *src,
		  u8 *dst, u32 len, u32 taglen)
{
	return cwc_x86_crypt(&key, encrypt, cwc_counter(nonce, nonce + CWC_ESP_SALT_SIZE), assoc,
			     assoclen, src, dst, len, taglen);
}

static void flatten(struct cwc_ifma_multipliers *m, struct p127 k)
{
	for (size_t i = 0; i < ARRAY_SIZE(m->rows); i++)
		cwc_ifma_set_row(m->rows[i], k);
	m->stride_power = k;
}

static void x86_vectors(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(cwc_vectors); i++) {
		static u8 input[CWC_VECTOR_MAX_INPUT];
		const struct cwc_vector *v = &cwc_vectors[i];
		const u8 *nonce = input + v->keylen, *assoc = nonce + CWC_NONCE_SIZE;
		u8 *sealed = guarded(0, v->len + CWC_BLOCK_SIZE);

		cwc_vector_input(input, v);
		CHECK(!cwc_x86_setkey(&key, isa, input, v->keylen));
		crypt(true, nonce, assoc, v->assoclen, assoc + v->assoclen, sealed, v->len, 16);
		CHECK(!memcmp(sealed + v->len, v->tag, CWC_BLOCK_SIZE));
	}
	for (const struct cwc_edge *e = cwc_edges; e < cwc_edges + ARRAY_SIZE(cwc_edges); e++) {
		struct p127 h;

		if (e->flat && e->len != cwc_x86_stride(&key))
			continue;
		edge_powers(key.powers, P127_STRIDE, e);
		cwc_x86_fill_rows(&key);
		if (e->flat && isa == CWC_VAES_AVX512)
			flatten(&key.ifma.multipliers, e->key);
		h = cwc_x86_hash(&key, edge_message(e), e->len, e->start);
		CHECK(equal(cwc_hash_final(h, 0, e->len), e->result));

		if (e->len < cwc_x86_stride(&key))
			continue;
		h = cwc_x86_stitched(&key, false, (struct cwc_counter){}, edge_message(e),
				     guarded(1, e->len), e->len, e->start);
		CHECK(equal(cwc_hash_final(h, 0, e->len), e->result));
	}
}

static void flip_random_bit(u8 *data, size_t len)
{
	data[random_below(len)] ^= 1 << random_below(8);
}

static void x86_properties_at(size_t len)
{
	u32 keylen = 16 + 8 * random_below(3), taglen = 4 + random_below(13);
	u32 assoclen = random_below(2) ? 8 + 4 * random_below(2) :
		       random_below(random_below(4) ? 16 : 1000);
	u8 *assoc = guarded(0, assoclen), *text = guarded(1, len);
	u8 *sealed = guarded(2, len + taglen), *other = guarded(3, len + taglen);
	u8 raw[32], nonce[CWC_NONCE_SIZE];

	random_bytes(raw, sizeof(raw));
	random_bytes(nonce, sizeof(nonce));
	random_bytes(assoc, assoclen);
	random_bytes(text, len);

	/* It agrees with the core that has the portable hash. */
	CHECK(!cwc_x86_setkey(&key, CWC_AESNI, raw, keylen));
	crypt(true, nonce, assoc, assoclen, text, other, len, taglen);
	CHECK(!cwc_x86_setkey(&key, isa, raw, keylen));
	crypt(true, nonce, assoc, assoclen, text, sealed, len, taglen);
	CHECK(!memcmp(sealed, other, len + taglen));

	/* The hash stops at its last byte, with no tag after it to hide a stray load. */
	CHECK(equal(p127_reduce(cwc_x86_hash(&key, text, len, key.powers[1])),
		    p127_reduce(cwc_hash_generic(key.powers, text, len, key.powers[1]))));

	/* Decryption inverts it, into a buffer that ends with the text. */
	other = guarded(3, len);
	CHECK(crypt(false, nonce, assoc, assoclen, sealed, other, len, taglen));
	CHECK(!memcmp(other, text, len));

	/* A flipped bit is refused, and no plaintext is left. */
	if (random_below(4))
		flip_random_bit(sealed, len + taglen);
	else if (assoclen)
		flip_random_bit(assoc, assoclen);
	else
		flip_random_bit(nonce, sizeof(nonce));
	memset(text, 0, len);
	memset(other, 0, len);
	CHECK(!crypt(false, nonce, assoc, assoclen, sealed, other, len, taglen));
	CHECK(!memcmp(other, text, len));
}

/* Counter mode, alone and stitched, from @before blocks short of a carry into bit @bit. */
static void x86_counter_carry(unsigned int bit, unsigned int before)
{
	u32 len = CWC_IFMA_STRIDE + random_below(300);
	u8 *text = guarded(0, len), *want = guarded(1, len), *got = guarded(2, len);
	struct cwc_counter counter;
	u8 raw[32], block[CWC_BLOCK_SIZE];

	random_bytes(raw, sizeof(raw));
	random_bytes(text, len);
	random_bytes(&counter, sizeof(counter));
	counter.lo = (counter.lo << 32) + BIT(bit) - before;
	CHECK(!cwc_x86_setkey(&key, isa, raw, 16 + 8 * random_below(3)));
	for (u32 i = 0; i < len; i++) {
		if (i % sizeof(block) == 0) {
			cwc_put_block(block, counter.lo + i / sizeof(block), counter.hi);
			aes_encrypt(&key.aes, block, block);
		}
		want[i] = text[i] ^ block[i % sizeof(block)];
	}

	cwc_x86_ctr(&key, &counter, text, got, len);
	CHECK(!memcmp(got, want, len));
	counter.lo--;
	cwc_x86_stitched(&key, false, counter, text, text, len, (struct p127){});
	CHECK(!memcmp(text, want, len));
}

static void x86_properties(void)
{
	for (unsigned int before = 0; before < 210; before++)
		x86_counter_carry(8 + 8 * (before % 3), before);
	/* Either side of a packet's limit, of the shortest stitched message, and of a stride. */
	for (int i = -14; i <= 14; i++) {
		x86_properties_at(CWC_PACKET_MAX + i);
		x86_properties_at(768 + CWC_IFMA_STRIDE + i);
		x86_properties_at(3 * CWC_IFMA_STRIDE + 64 * i);
	}
	for (size_t len = 0; len <= 1700; len++)
		x86_properties_at(len);
	for (int i = 0; i < 4; i++)
		x86_properties_at(random_below(GUARDED_MAX / 8));
}

/*
 * @secret is an AES key, then a message of PACKET bytes.  Decryption has the same
 * steps, and a branch on its verdict, which is public.
 */
static void x86_run(const u8 *secret)
{
	static u8 sealed[PACKET + CWC_BLOCK_SIZE];
	static const u8 nonce[CWC_NONCE_SIZE];

	cwc_x86_setkey(&key, isa, secret, 16);
	crypt(true, nonce, secret, 12, secret + 16, sealed, PACKET, CWC_BLOCK_SIZE);
	crypt(true, nonce, secret, 8, secret + 16, sealed, 1420, CWC_BLOCK_SIZE);
	crypt(true, nonce, secret, 29, secret + 16, sealed, 47, 8);
}

#define for_each_x86_core(step)						\
	for (isa = 0; isa < CWC_ISAS; isa++)				\
		if (announce(cwc_isa_names[isa], cwc_isa_usable(isa)))	\
			step
#else
#define for_each_x86_core(step)
#endif

void check_vectors(void)
{
	if (announce("cwc-hash-generic", true))
		generic_vectors();
	for_each_x86_core(x86_vectors());
}

void check_properties(void)
{
	if (announce("cwc-hash-generic", true))
		generic_properties();
	for_each_x86_core(x86_properties());
}

void check_taint(void)
{
	u8 secret[16 + PACKET];

	random_bytes(secret, sizeof(secret));
	mark_secret(secret, sizeof(secret));
	if (announce("cwc-hash-generic", true))
		generic_run(secret);
	for_each_x86_core(x86_run(secret));
}

void check_timing(void)
{
	if (announce("cwc-hash-generic", true))
		time_classes("cwc-hash-generic", generic_run, 16 + PACKET);
	for_each_x86_core(time_classes(cwc_isa_names[isa], x86_run, 16 + PACKET));
}
