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

#include "cwc.h"

/* The fewest whole blocks that are also whole pieces of the hash. */
#define UNIT_SIZE	48U
#define SEAM_SIZE	sizeof_field(struct cwc_stream, pending)

static_assert(sizeof(struct aes_enckey) <= sizeof_field(struct cwc_key, cipher));

DEFINE_WIPE_STACK(wipe_stack, 320)
DEFINE_WIPE_STACK(wipe_stream_stack, 512)

static void portable_encrypt(const struct cwc_key *key, u8 block[CWC_BLOCK_SIZE])
{
	if (key->impl->encrypt)
		key->impl->encrypt(key, block);
	else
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

static noinline void portable_tag(const struct cwc_key *key, const struct cwc_counter *zero,
				  const struct p127 *r, u8 tag[CWC_TAG_SIZE])
{
	u8 block[CWC_BLOCK_SIZE];

	cwc_put_block(block, r->lo, r->hi);
	portable_encrypt(key, block);
	portable_ctr(key, zero, block, tag, CWC_TAG_SIZE);
	memzero_explicit(block, sizeof(block));
}

static inline void portable_hash(const struct cwc_key *key, const u8 *data, size_t len,
				 struct p127 *h)
{
	*h = cwc_hash_generic(key->powers, data, len, *h);
	wipe_stack();
}

#define PORTABLE_IMPL {						\
	.id = { "generic", 100 },				\
	.table_size = sizeof_field(struct cwc_key, powers),	\
	.ctr = portable_ctr,					\
	.hash = portable_hash,					\
	.tag = portable_tag,					\
}

#ifdef CONFIG_X86_64
#include "../arch/x86/cwc.h"
#elif defined(IMPLS_ARM64)
#include "../arch/arm64/cwc.h"
#else
const struct cwc_impl cwc_impls[] = { PORTABLE_IMPL, {} };
#endif
EXPORT_SYMBOL_IN_TREE(cwc_impls);

const struct impl *cwc_preferred __ro_after_init = &cwc_impls[0].id;

static noinline void prepare_table(struct cwc_key *key, const struct cwc_impl *impl)
{
	u8 block[CWC_BLOCK_SIZE] = { 0xc0 };

	key->impl = impl;
	portable_encrypt(key, block);
	p127_powers(key->powers, P127_POWERS, (struct p127){
		get_unaligned_be64(block + 8), get_unaligned_be64(block) & P127_HI_MASK });
	if (impl->prepare)
		impl->prepare(key);
	memzero_explicit(block, sizeof(block));
}

void cwc_prepare_hash(struct cwc_key *key, const struct cwc_impl *impl)
{
	prepare_table(key, impl);
	wipe_deep_stack();
}
EXPORT_SYMBOL_IN_TREE(cwc_prepare_hash);

int cwc_prepare_aes(struct cwc_key *key, const struct cwc_impl *impl, const u8 *raw, size_t len)
{
	/* The AES library takes its length as an int. */
	if (len > AES_MAX_KEY_SIZE || aes_prepareenckey((void *)key->cipher, raw, len))
		return -EINVAL;
	cwc_prepare_hash(key, impl);
	return 0;
}
EXPORT_SYMBOL_IN_TREE(cwc_prepare_aes);

static __always_inline void cwc_ctr(const struct cwc_impl *impl, const struct cwc_key *key,
				    struct cwc_counter counter, const u8 *in, u8 *out, size_t len)
{
	impl->ctr(key, &counter, in, out, len);
}

static __always_inline bool cwc_stitches(const struct cwc_impl *impl, size_t len)
{
	return impl->stitched && len >= impl->ctr_ahead + impl->stride;
}

/* Seals or opens the @len bytes of text that begin at byte @at, and continues @h over them. */
static __always_inline void cwc_text(const struct cwc_impl *impl, const struct cwc_key *key,
				     bool seal, const struct cwc_counter *zero, u64 at,
				     const u8 *in, u8 *out, u32 len, struct p127 *h)
{
	const u8 *ciphertext = seal ? out : in;
	u32 lead = 0, stitched = 0, end;

	if (cwc_stitches(impl, len)) {
		lead = seal ? impl->ctr_ahead : 0;
		stitched = rounddown(len - lead, (u32)impl->stride);
	}
	end = lead + stitched;

	/* The hash follows counter mode when sealing, and precedes it when opening. */
	if (lead)
		cwc_ctr(impl, key, cwc_counter_at(zero, at), in, out, lead);
	if (seal)
		cwc_ctr(impl, key, cwc_counter_at(zero, at + end), in + end, out + end, len - end);
	if (stitched) {
		struct cwc_counter counter = cwc_counter_at(zero, at + lead);

		impl->stitched(key, &counter, in + lead, out + lead, ciphertext, stitched, h);
	}
	impl->hash(key, ciphertext + stitched, len - stitched, h);
	if (!seal)
		cwc_ctr(impl, key, cwc_counter_at(zero, at + end), in + end, out + end, len - end);
}

/* Where an implementation is to put a whole tag: in its place if it can, or else in @whole. */
static __always_inline u8 *cwc_tag_space(bool seal, u8 whole[CWC_TAG_SIZE], u8 *tag, size_t tag_len)
{
	return seal && likely(tag_len == CWC_TAG_SIZE) ? tag : whole;
}

/* After that, cuts it to length, or compares it with @tag. */
static __always_inline int cwc_settle(bool seal, u8 whole[CWC_TAG_SIZE], u8 *tag, size_t tag_len)
{
	int err = 0;

	if (seal && likely(tag_len == CWC_TAG_SIZE))
		return 0;
	if (seal)
		memcpy(tag, whole, tag_len);
	else if (crypto_memneq(whole, tag, tag_len))
		err = -EBADMSG;
	memzero_explicit(whole, CWC_TAG_SIZE);
	return err;
}

/* Turns @h into the tag, writes that to @tag or compares the two, and wipes @h. */
static __always_inline int cwc_finish(const struct cwc_impl *impl, const struct cwc_key *key,
				      bool seal, const struct cwc_counter *zero, struct p127 *h,
				      u64 ad_len, u64 len, u8 *tag, size_t tag_len)
{
	u8 whole[CWC_TAG_SIZE] __uninitialized;

	*h = cwc_hash_final(*h, ad_len, len);
	impl->tag(key, zero, h, cwc_tag_space(seal, whole, tag, tag_len));
	memzero_explicit(h, sizeof(*h));
	return cwc_settle(seal, whole, tag, tag_len);
}

/* Returns -EAGAIN if the implementation has no routine for this packet. */
static __always_inline int cwc_packet(const struct cwc_impl *impl, const struct cwc_key *key,
				      const void *packet_key, bool seal,
				      const struct cwc_message *msg)
{
	u8 whole[CWC_TAG_SIZE] __uninitialized;
	int err;

	if (impl->packet)
		return impl->packet(key, packet_key, seal, msg);
	if (!impl->fused ||
	    !impl->fused(key, seal, msg, cwc_tag_space(seal, whole, msg->tag, msg->tag_len)))
		return -EAGAIN;
	err = cwc_settle(seal, whole, msg->tag, msg->tag_len);
	if (err)
		memset(msg->out, 0, msg->len);
	return err;
}

/* Serves a message that fits one FPU region. */
static __always_inline int cwc_short(const struct cwc_impl *impl, const struct cwc_key *key,
				     const void *packet_key, bool seal,
				     const struct cwc_message *msg)
{
	bool packet = likely(cwc_is_header_len(msg->ad_len));
	int err = packet ? cwc_packet(impl, key, packet_key, seal, msg) : -EAGAIN;
	bool stitched = cwc_stitches(impl, msg->len);
	struct p127 h __uninitialized;

	if (err != -EAGAIN)
		return err;
	/* Sealing waits for counter mode, so that starts first.  A forgery never reaches it. */
	if (seal && !stitched)
		cwc_ctr(impl, key, cwc_counter_at(&msg->counter, 0), msg->in, msg->out, msg->len);
	if (packet) {
		cwc_hash_header(key->powers, msg->ad, msg->ad_len, &h);
	} else {
		h = (struct p127){};
		impl->hash(key, msg->ad, msg->ad_len, &h);
	}
	if (stitched)
		cwc_text(impl, key, seal, &msg->counter, 0, msg->in, msg->out, msg->len, &h);
	else
		impl->hash(key, seal ? msg->out : msg->in, msg->len, &h);
	err = cwc_finish(impl, key, seal, &msg->counter, &h, msg->ad_len, msg->len, msg->tag,
			 msg->tag_len);
	if (!seal && !stitched && !err)
		cwc_ctr(impl, key, cwc_counter_at(&msg->counter, 0), msg->in, msg->out, msg->len);
	else if (stitched && err)
		memset(msg->out, 0, msg->len);
	return err;
}

static __always_inline void cwc_flush(const struct cwc_impl *impl, struct cwc_stream *s)
{
	impl->hash(s->key, s->pending, s->filled, &s->hash);
	s->filled = 0;
}

/* Takes @len bytes that fit into the seam, whose key stream is ready. */
static void cwc_fill_seam(struct cwc_stream *s, enum cwc_pass pass, const u8 *in, size_t len,
			  u8 *out)
{
	u8 *seam = s->pending + s->filled;

	if (pass != CWC_SEAL)
		memcpy(seam, in, len);
	if (pass >= CWC_SEAL)
		crypto_xor_cpy(out, in, s->key_stream + s->filled, len);
	if (pass == CWC_SEAL)
		memcpy(seam, out, len);
	s->filled += len;
}

/*
 * The implementation takes a run's whole units where they lie, and the end of the text too.  What
 * is left over begins a seam, which the next bytes complete.  So does a run that is short enough
 * to be one, such as a packet's inner headers: that spares it steps of its own.
 */
static __always_inline void cwc_run(const struct cwc_impl *impl, struct cwc_stream *s,
				    enum cwc_pass pass, const u8 *in, u32 len, u8 *out)
{
	bool text = pass != CWC_HASH_AD, last = text && s->len + len == s->end;
	static const u8 zeros[SEAM_SIZE];
	struct p127 *h = &s->hash;

	for (u32 n; len; in += n, out += n, len -= n) {
		if (s->filled || (len < SEAM_SIZE && !last)) {
			if (!s->filled) {
				s->room = roundup(len, UNIT_SIZE);
				if (pass >= CWC_SEAL)
					cwc_ctr(impl, s->key, cwc_counter_at(&s->counter, s->len),
						zeros, s->key_stream, s->room);
			}
			n = min_t(u32, len, s->room - s->filled);
			cwc_fill_seam(s, pass, in, n, out);
		} else {
			n = last ? len : rounddown(len, UNIT_SIZE);
			if (pass >= CWC_SEAL)
				cwc_text(impl, s->key, pass == CWC_SEAL, &s->counter, s->len, in,
					 out, n, h);
			else
				impl->hash(s->key, in, n, h);
		}
		*(text ? &s->len : &s->ad_len) += n;
		if (s->filled && s->filled == s->room)
			cwc_flush(impl, s);
	}
}

/* Makes a pass over some of a message's bytes.  For the last two passes, they are the tag. */
static __always_inline int cwc_stream_steps(const struct cwc_impl *impl, struct cwc_stream *s,
					    enum cwc_pass pass, const struct cwc_segment *segs,
					    u32 count, u32 len)
{
	/* The associated data and the text each end a piece. */
	if (s->filled && (pass >= CWC_TAG || (pass != CWC_HASH_AD && !s->len)))
		cwc_flush(impl, s);
	if (pass >= CWC_TAG)
		return cwc_finish(impl, s->key, pass == CWC_TAG, &s->counter, &s->hash, s->ad_len,
				  s->len, segs->out, len);

	if (impl->scattered && count > 1 && pass >= CWC_SEAL && !s->filled &&
	    (s->len + len == s->end || len % UNIT_SIZE == 0)) {
		struct cwc_counter counter = cwc_counter_at(&s->counter, s->len);

		impl->scattered(s->key, pass == CWC_SEAL, &counter, segs, len, &s->hash);
		s->len += len;
		return 0;
	}
	for (; count--; segs++)
		cwc_run(impl, s, pass, segs->in, segs->len, segs->out);
	return 0;
}

static __always_inline const struct cwc_impl *row(size_t n)
{
	return &cwc_impls[n + 1 < ARRAY_SIZE(cwc_impls) ? n : 0];
}

static __always_inline bool is_row(const struct cwc_impl *impl, size_t n)
{
	return row(n) != cwc_impls && impl == row(n);
}

/*
 * A short packet takes four or five steps, and retpolines are slow.  So this inlines
 * cwc_@f() for each row of the table, which makes the calls direct and the strides constant.
 */
#define ON_ROW(impl, f, args...) ({								\
	const struct cwc_impl *_c = (impl);							\
												\
	is_row(_c, 7) ? cwc_##f(row(7), args) : is_row(_c, 6) ? cwc_##f(row(6), args) :		\
	is_row(_c, 5) ? cwc_##f(row(5), args) : is_row(_c, 4) ? cwc_##f(row(4), args) :		\
	is_row(_c, 3) ? cwc_##f(row(3), args) : is_row(_c, 2) ? cwc_##f(row(2), args) :		\
	is_row(_c, 1) ? cwc_##f(row(1), args) : cwc_##f(row(0), args);				\
})

static_assert(ARRAY_SIZE(cwc_impls) <= 9, "ON_ROW() needs a case for each row");

static noinline int cwc_steps(const struct cwc_impl *impl, struct cwc_stream *s, enum cwc_pass pass,
			      const struct cwc_segment *segs, u32 count, u32 len)
{
	return ON_ROW(impl, stream_steps, s, pass, segs, count, len);
}

void cwc_pass_segments(struct cwc_stream *s, enum cwc_pass pass, const struct cwc_segment *segs,
		       u32 count, u32 len)
{
	struct fpu_region region __uninitialized;
	const struct cwc_impl *impl;

	if (pass == CWC_ERASE) {
		for (; count--; segs++)
			memset(segs->out, 0, segs->len);
		return;
	}
	impl = impl_enter(s->key->impl, cwc_impls, &region);
	cwc_steps(impl, s, pass, segs, count, len);
	impl_leave(impl, &region);
	wipe_stream_stack();
}
EXPORT_SYMBOL_IN_TREE(cwc_pass_segments);

int cwc_end_segments(struct cwc_stream *s, enum cwc_pass pass, const struct cwc_segment *segs,
		     u32 count, u32 len, bool seal)
{
	struct fpu_region region __uninitialized;
	const struct cwc_impl *impl = impl_enter(s->key->impl, cwc_impls, &region);
	int err;

	if (count)
		cwc_steps(impl, s, pass, segs, count, len);
	err = cwc_steps(impl, s, seal ? CWC_TAG : CWC_VERIFY, segs + count, 1, segs[count].len);
	impl_leave(impl, &region);
	wipe_words((long *)s, sizeof(*s) / sizeof(long));
	wipe_stream_stack();
	return err;
}
EXPORT_SYMBOL_IN_TREE(cwc_end_segments);

void cwc_pass(struct cwc_stream *stream, enum cwc_pass pass, const u8 *in, size_t len, u8 *out)
{
	for (size_t n, done = 0; done < len; done += n) {
		n = min_t(size_t, len - done, CWC_PART_SIZE);
		cwc_pass_segments(stream, pass, &(struct cwc_segment){ in + done, out + done, n },
				  1, n);
	}
}
EXPORT_SYMBOL_IN_TREE(cwc_pass);

void cwc_begin(struct cwc_stream *stream, const struct cwc_key *key, const struct cwc_message *msg)
{
	stream->key = key;
	stream->counter = msg->counter;
	stream->ad_len = 0;
	stream->len = 0;
	stream->end = msg->len;
	stream->filled = 0;
	stream->hash = (struct p127){};
	if (msg->ad && cwc_is_header_len(msg->ad_len)) {
		stream->ad_len = msg->ad_len;
		cwc_hash_header(key->powers, msg->ad, msg->ad_len, &stream->hash);
	} else if (msg->ad) {
		cwc_pass(stream, CWC_HASH_AD, msg->ad, msg->ad_len, (u8 *)msg->ad);
	}
}
EXPORT_SYMBOL_IN_TREE(cwc_begin);

int cwc_end(struct cwc_stream *stream, bool seal, u8 *tag, size_t tag_len)
{
	return cwc_end_segments(stream, CWC_TAG, &(struct cwc_segment){ NULL, tag, tag_len }, 0, 0,
				seal);
}
EXPORT_SYMBOL_IN_TREE(cwc_end);

static noinline int cwc_long(const struct cwc_key *key, bool seal, const struct cwc_message *msg)
{
	struct cwc_stream stream __uninitialized;
	int err;

	cwc_begin(&stream, key, msg);
	cwc_pass(&stream, seal ? CWC_SEAL : CWC_OPEN, msg->in, msg->len, msg->out);
	err = cwc_end(&stream, seal, msg->tag, msg->tag_len);
	if (err)
		memset(msg->out, 0, msg->len);
	return err;
}

static __always_inline int cwc_whole(const struct cwc_impl *impl, const struct cwc_key *key,
				     const void *packet_key, bool seal,
				     const struct cwc_message *msg)
{
	struct fpu_region region __uninitialized;
	int err;

	if (unlikely((u64)msg->ad_len + msg->len > CWC_REGION_SIZE))
		return cwc_long(key, seal, msg);
	impl = impl_enter(impl, cwc_impls, &region);
	err = ON_ROW(impl, short, key, packet_key, seal, msg);
	impl_leave(impl, &region);
	return err;
}

int cwc_seal_message(const struct cwc_impl *impl, const struct cwc_key *key, const void *packet_key,
		     const struct cwc_message *msg)
{
	return cwc_whole(impl, key, packet_key, true, msg);
}
EXPORT_SYMBOL_IN_TREE(cwc_seal_message);

int cwc_open_message(const struct cwc_impl *impl, const struct cwc_key *key, const void *packet_key,
		     const struct cwc_message *msg)
{
	return cwc_whole(impl, key, packet_key, false, msg);
}
EXPORT_SYMBOL_IN_TREE(cwc_open_message);
