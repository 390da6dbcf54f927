// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * CWC: counter mode with a Carter-Wegman authenticator
 *
 * CWC is an AEAD mode for 128-bit block ciphers.  It hashes the associated data
 * and the ciphertext as a polynomial modulo 2^127 - 1, encrypts that hash, R, and
 * masks it with the first block of key stream.  R and its message give away the
 * hash key, so R is wiped as a key is.
 *
 * T. Kohno, J. Viega and D. Whiting, "CWC: A high-performance conventional
 * authenticated encryption mode", Fast Software Encryption 2004.
 */
#include <crypto/algapi.h>
#include <linux/cache.h>
#include <linux/sched.h>

#include "cwc.h"

/* The most bytes in one section: a jumbo frame, or a TLS record.  It is whole units. */
#define SECTION_SIZE	(16384U + 272)
#define UNIT_SIZE	sizeof_field(struct cwc_stream, unit)

static_assert(sizeof(struct aes_enckey) <= sizeof_field(struct cwc_key, cipher));

DEFINE_WIPE_STACK(320)

static void portable_encrypt(const struct cwc_key *key, u8 block[CWC_BLOCK_SIZE])
{
	aes_encrypt(cwc_aes(key), block, block);
}

static noinline void portable_ctr(const struct cwc_key *key, const struct cwc_counter *counter,
				  const u8 *in, u8 *out, size_t len)
{
	u8 block[CWC_BLOCK_SIZE];

	for (size_t i = 0; i < len; i += sizeof(block)) {
		cwc_put_block(block, counter->lo + i / sizeof(block), counter->hi);
		portable_encrypt(key, block);
		crypto_xor_cpy(out + i, in + i, block, min_t(size_t, len - i, sizeof(block)));
	}
	memzero_explicit(block, sizeof(block));
	wipe_stack();
}

noinline void cwc_hash_portable(const struct cwc_key *key, const u8 *data, size_t len,
				struct p127 *h)
{
	*h = cwc_hash_generic(key->powers, data, len, *h);
	wipe_stack();
}

#define PORTABLE_CORE {						\
	.id = { "generic", 100 },				\
	.table_size = sizeof_field(struct cwc_key, powers),	\
	.ctr = portable_ctr,					\
	.hash = cwc_hash_portable,				\
	.encrypt = portable_encrypt,				\
}

#ifdef CONFIG_X86_64
#include "../arch/x86/cwc.h"
#else
const struct cwc_core cwc_cores[] = { PORTABLE_CORE, {} };
#endif

const struct core *cwc_preferred __ro_after_init = &cwc_cores[0].id;

/*
 * Calls a core's step.  A short packet takes four or five, and retpolines are slow, so as
 * with INDIRECT_CALL_1(), this makes a direct call if one of the table's last rows has it.
 */
#define ROW(n) cwc_cores[ARRAY_SIZE(cwc_cores) > (n) + 1 ? ARRAY_SIZE(cwc_cores) - (n) - 2 : 0]
#define TRY(f, direct, otherwise, ...) \
	((direct) && (f) == (direct) ? (direct)(__VA_ARGS__) : (otherwise))
#define TRY3(f, a, b, c, otherwise, args...) \
	TRY(f, a, TRY(f, b, TRY(f, c, otherwise, args), args), args)
#define CALL(core, step, args...)						\
	TRY3((*(core)).step, ROW(0).step, ROW(1).step, ROW(2).step,		\
	     TRY3((*(core)).step, ROW(3).step, ROW(4).step, ROW(5).step,		\
		  (*(core)).step(args), args), args)

void cwc_prepare_hash(struct cwc_key *key, const struct cwc_core *core)
{
	u8 block[CWC_BLOCK_SIZE] = { 0xc0 };

	key->core = core;
	CALL(core->encrypt ? core : cwc_cores, encrypt, key, block);
	p127_powers(key->powers, P127_POWERS, (struct p127){
		get_unaligned_be64(block + 8), get_unaligned_be64(block) & P127_HI_MASK });
	if (core->prepare)
		CALL(core, prepare, key);
	memzero_explicit(block, sizeof(block));
	wipe_deep_stack();
}

int cwc_prepare_aes(struct cwc_key *key, const struct cwc_core *core, const u8 *raw, size_t len)
{
	/* The AES library takes its length as an int. */
	if (len > AES_MAX_KEY_SIZE || aes_prepareenckey((void *)key->cipher, raw, len))
		return -EINVAL;
	cwc_prepare_hash(key, core);
	return 0;
}

static __always_inline void cwc_ctr(const struct cwc_core *core, const struct cwc_key *key,
				    struct cwc_counter counter, const u8 *in, u8 *out, size_t len)
{
	CALL(core, ctr, key, &counter, in, out, len);
}

static __always_inline bool cwc_stitches(const struct cwc_core *core, size_t len)
{
	return core->stitched && len >= core->lead + core->stride;
}

/* Seals or opens the @len bytes of text that begin at byte @at, and continues @h over them. */
static __always_inline void cwc_text(const struct cwc_core *core, const struct cwc_key *key,
				     bool seal, const struct cwc_counter *zero, u64 at,
				     const u8 *in, u8 *out, u32 len, struct p127 *h)
{
	const u8 *ciphertext = seal ? out : in;
	u32 lead = 0, stitched = 0, end;

	if (cwc_stitches(core, len)) {
		lead = seal ? core->lead : 0;
		stitched = rounddown(len - lead, (u32)core->stride);
	}
	end = lead + stitched;

	/* The hash follows counter mode when sealing, and precedes it when opening. */
	if (lead)
		cwc_ctr(core, key, cwc_counter_at(zero, at), in, out, lead);
	if (seal)
		cwc_ctr(core, key, cwc_counter_at(zero, at + end), in + end, out + end, len - end);
	if (stitched) {
		struct cwc_counter counter = cwc_counter_at(zero, at + lead);

		CALL(core, stitched, key, &counter, in + lead, out + lead, ciphertext, stitched, h);
	}
	CALL(core, hash, key, ciphertext + stitched, len - stitched, h);
	if (!seal)
		cwc_ctr(core, key, cwc_counter_at(zero, at + end), in + end, out + end, len - end);
}

static noinline void cwc_tag_by_blocks(const struct cwc_core *core, const struct cwc_key *key,
				       const struct cwc_counter *zero, const struct p127 *r,
				       u8 tag[CWC_TAG_SIZE])
{
	u8 blocks[2][CWC_BLOCK_SIZE];

	cwc_put_block(blocks[0], r->lo, r->hi);
	cwc_put_block(blocks[1], zero->lo, zero->hi);
	CALL(core, encrypt, key, blocks[0]);
	CALL(core, encrypt, key, blocks[1]);
	crypto_xor_cpy(tag, blocks[0], blocks[1], CWC_TAG_SIZE);
	memzero_explicit(blocks, sizeof(blocks));
	wipe_stack();
}

/* Turns @h into the tag, writes that to @tag or compares the two, and wipes @h. */
static __always_inline int cwc_finish(const struct cwc_core *core, const struct cwc_key *key,
				      bool seal, const struct cwc_counter *zero, struct p127 *h,
				      u64 ad_len, u64 len, u8 *tag, size_t tag_len)
{
	u8 whole[CWC_TAG_SIZE], *out = seal && likely(tag_len == sizeof(whole)) ? tag : whole;
	int err = 0;

	*h = cwc_hash_final(*h, ad_len, len);
	if (core->tag)
		CALL(core, tag, key, zero, h, out);
	else
		cwc_tag_by_blocks(core, key, zero, h, out);
	if (!seal)
		err = crypto_memneq(whole, tag, tag_len) ? -EBADMSG : 0;
	else if (out != tag)
		memcpy(tag, whole, tag_len);
	memzero_explicit(whole, sizeof(whole));
	memzero_explicit(h, sizeof(*h));
	return err;
}

/* A message that fits one section.  Inline, this would slow a core's packet(). */
static noinline int cwc_crypt_short(const struct cwc_core *core, const struct cwc_key *key,
				    bool seal, const struct cwc_message *msg)
{
	/* Unless the passes are stitched, a forgery then costs only the hash. */
	bool tag_first = !seal && !cwc_stitches(core, msg->len);
	struct p127 h = {};
	int err;

	if (cwc_is_short_piece(msg->ad_len))
		h = p127_mul(cwc_short_piece(msg->ad, msg->ad_len), key->powers[0]);
	else
		CALL(core, hash, key, msg->ad, msg->ad_len, &h);
	if (tag_first)
		CALL(core, hash, key, msg->in, msg->len, &h);
	else
		cwc_text(core, key, seal, &msg->counter, 0, msg->in, msg->out, msg->len, &h);
	err = cwc_finish(core, key, seal, &msg->counter, &h, msg->ad_len, msg->len, msg->tag,
			 msg->tag_len);
	if (tag_first && !err)
		cwc_ctr(core, key, cwc_counter_at(&msg->counter, 0), msg->in, msg->out, msg->len);
	else if (!tag_first && err)
		memset(msg->out, 0, msg->len);
	return err;
}

void cwc_begin(struct cwc_stream *stream, const struct cwc_key *key, const struct cwc_message *msg)
{
	stream->key = key;
	stream->counter = msg->counter;
	stream->hash = (struct p127){};
	stream->ad_len = 0;
	stream->len = 0;
	stream->filled = 0;
	stream->may_sleep = msg->may_sleep;
}

static void cwc_flush(const struct cwc_core *core, struct cwc_stream *s)
{
	if (!s->len && cwc_is_short_piece(s->ad_len))
		s->hash = p127_mul(cwc_short_piece(s->unit, s->ad_len), s->key->powers[0]);
	else
		CALL(core, hash, s->key, s->unit, s->filled, &s->hash);
	s->filled = 0;
}

/* Takes @len bytes that fit into the unit under way. */
static void cwc_pass_bytes(const struct cwc_core *core, struct cwc_stream *s, enum cwc_pass pass,
			   const u8 *in, size_t len, u8 *out)
{
	static const u8 zeros[UNIT_SIZE];

	if (pass >= CWC_SEAL && !s->filled)
		cwc_ctr(core, s->key, cwc_counter_at(&s->counter, s->len), zeros, s->key_stream,
			UNIT_SIZE);
	if (pass != CWC_SEAL)
		memcpy(s->unit + s->filled, in, len);
	if (pass >= CWC_SEAL)
		crypto_xor_cpy(out, in, s->key_stream + s->filled, len);
	if (pass == CWC_SEAL)
		memcpy(s->unit + s->filled, out, len);
	s->filled += len;
}

static void cwc_pass_section(struct cwc_stream *s, enum cwc_pass pass, const u8 *in, u32 len,
			     u8 *out)
{
	const struct cwc_core *core = core_enter(s->key->core, cwc_cores);

	/* The text begins a new piece. */
	if (pass != CWC_HASH_AD && !s->len && s->filled)
		cwc_flush(core, s);
	for (u32 n; len; in += n, out += n, len -= n) {
		n = s->filled ? 0 : rounddown(len, UNIT_SIZE);
		if (!n) {
			n = min_t(u32, len, UNIT_SIZE - s->filled);
			cwc_pass_bytes(core, s, pass, in, n, out);
		} else if (pass >= CWC_SEAL) {
			cwc_text(core, s->key, pass == CWC_SEAL, &s->counter, s->len, in, out, n,
				 &s->hash);
		} else {
			CALL(core, hash, s->key, in, n, &s->hash);
		}
		*(pass == CWC_HASH_AD ? &s->ad_len : &s->len) += n;
		if (s->filled == UNIT_SIZE)
			cwc_flush(core, s);
	}
	core_leave(core);
}

void cwc_pass(struct cwc_stream *stream, enum cwc_pass pass, const u8 *in, size_t len, u8 *out)
{
	for (size_t n, done = 0; done < len; done += n) {
		n = min_t(size_t, len - done, SECTION_SIZE);
		if (pass == CWC_ERASE)
			memset(out + done, 0, n);
		else
			cwc_pass_section(stream, pass, in + done, n, out + done);
		if (stream->may_sleep)
			cond_resched();
	}
}

static noinline int cwc_end_section(struct cwc_stream *s, bool seal, u8 *tag, size_t tag_len)
{
	const struct cwc_core *core = core_enter(s->key->core, cwc_cores);
	int err;

	if (s->filled)
		cwc_flush(core, s);
	err = cwc_finish(core, s->key, seal, &s->counter, &s->hash, s->ad_len, s->len, tag,
			 tag_len);
	core_leave(core);
	return err;
}

int cwc_end(struct cwc_stream *stream, bool seal, u8 *tag, size_t tag_len)
{
	int err = cwc_end_section(stream, seal, tag, tag_len);

	memzero_explicit(stream, offsetof(struct cwc_stream, may_sleep));
	wipe_deep_stack();
	return err;
}

static noinline int cwc_crypt_long(const struct cwc_key *key, bool seal,
				   const struct cwc_message *msg)
{
	struct cwc_stream stream;
	int err;

	cwc_begin(&stream, key, msg);
	cwc_pass(&stream, CWC_HASH_AD, msg->ad, msg->ad_len, (u8 *)msg->ad);
	cwc_pass(&stream, seal ? CWC_SEAL : CWC_OPEN, msg->in, msg->len, msg->out);
	err = cwc_end(&stream, seal, msg->tag, msg->tag_len);
	if (err)
		cwc_pass(&stream, CWC_ERASE, msg->out, msg->len, msg->out);
	return err;
}

int cwc_crypt(const struct cwc_core *core, const struct cwc_key *key, const void *excerpt,
	      bool seal, const struct cwc_message *msg)
{
	int err = -EAGAIN;

	if (unlikely((u64)msg->ad_len + msg->len > SECTION_SIZE))
		return cwc_crypt_long(key, seal, msg);
	core = core_enter(core, cwc_cores);
	if (core->packet)
		err = CALL(core, packet, key, excerpt, seal, msg);
	if (err == -EAGAIN)
		err = cwc_crypt_short(core, key, seal, msg);
	core_leave(core);
	return err;
}
