/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The CWC mode, as its implementations and the crypto API's side see it. */
#ifndef _LIB_CWC_H
#define _LIB_CWC_H

#include <compat/aes.h>
#include <crypto/cwc.h>

#include "impl.h"
#include "cwc-hash.h"

#define CWC_BLOCK_SIZE 16

/* A whole message.  To open it, @tag is only read. */
struct cwc_message {
	struct cwc_counter counter;	/* number 0 */
	const u8 *ad, *in;
	u8 *out, *tag;
	size_t ad_len, len;
	u8 tag_len;
};

/* Some bytes of a scattered text, at least one, that are in one piece on both sides. */
struct cwc_run {
	const u8 *in;
	u8 *out;
	size_t len;
};

/* The steps of an implementation.  @h is the hash so far, and is loose. */
struct cwc_impl {
	struct impl id;
	/* The bytes of key->table that it uses, and the step that fills them after the powers. */
	u16 table_size;
	void (*prepare)(struct cwc_key *key);

	/* XORs @len bytes with the key stream that begins at @counter. */
	void (*ctr)(const struct cwc_key *key, const struct cwc_counter *counter, const u8 *in,
		    u8 *out, size_t len);
	/* As cwc_hash_generic(). */
	void (*hash)(const struct cwc_key *key, const u8 *data, size_t len, struct p127 *h);
	/* Sets @tag to E(@r) xor E(@counter). */
	void (*tag)(const struct cwc_key *key, const struct cwc_counter *counter,
		    const struct p127 *r, u8 tag[CWC_TAG_SIZE]);

	/*
	 * Optional: ctr() and hash() in one loop, over whole strides.  @data is @in, or is @lead
	 * bytes behind @out.  Both sizes are whole blocks.  An implementation without this may
	 * still give its hash's @stride, for the tests.
	 */
	void (*stitched)(const struct cwc_key *key, const struct cwc_counter *counter, const u8 *in,
			 u8 *out, const u8 *data, size_t len, struct p127 *h);
	u16 stride, lead;

	/* Optional: ctr() and hash(), in either order, over @runs that have @len bytes in all. */
	void (*scattered)(const struct cwc_key *key, bool seal, const struct cwc_counter *counter,
			  const struct cwc_run *runs, size_t len, struct p127 *h);

	/*
	 * These two are optional, and are for a packet: a message whose associated data is a
	 * short piece.  fused() runs counter mode and sets @tag to the whole tag, or returns
	 * false to leave that to the steps above.
	 */
	bool (*fused)(const struct cwc_key *key, bool seal, const struct cwc_message *msg,
		      u8 tag[CWC_TAG_SIZE]);
	/*
	 * packet() also writes or checks msg->tag.  A forgery gets -EBADMSG, and leaves
	 * msg->out alone.  A message that it leaves to the steps above gets -EAGAIN.
	 */
	int (*packet)(const struct cwc_key *key, const void *excerpt, bool seal,
		      const struct cwc_message *msg);
	/*
	 * Optional: copies the part of @key that packet() reads for Ethernet's packets.
	 * With thousands of keys, a packet waits for its own to come from memory, and
	 * the fewer pages they fill, the shorter the wait.
	 */
	void (*excerpt)(const struct cwc_key *key, void *excerpt);
	u16 excerpt_size;

	/*
	 * An implementation for another cipher than AES has only this, and is otherwise the
	 * portable one.
	 */
	void (*encrypt)(const struct cwc_key *key, u8 block[CWC_BLOCK_SIZE]);
};

#define CWC_EXCERPT_ALIGN 32

extern const struct cwc_impl cwc_impls[];
/* cwc_prepare()'s. */
extern const struct impl *cwc_preferred;

/* Only this much of a key need be allocated. */
static inline size_t cwc_key_size(const struct cwc_impl *impl)
{
	return offsetof(struct cwc_key, table) + impl->table_size;
}

static inline const struct aes_enckey *cwc_aes(const struct cwc_key *key)
{
	return (const void *)key->cipher;
}

/* Returns counter 0 of the nonce that is the three bytes at @head and the eight at @tail. */
static inline struct cwc_counter cwc_counter(const u8 *head, const u8 *tail)
{
	u32 top = 0x80U << 24 | head[0] << 16 | head[1] << 8 | head[2];
	u64 rest = get_unaligned_be64(tail);

	return (struct cwc_counter){ rest << 32, (u64)top << 32 | rest >> 32 };
}

/* Returns the counter for the block at byte @at.  Within CWC_MAX_LEN, i does not carry out. */
static inline struct cwc_counter cwc_counter_at(const struct cwc_counter *zero, u64 at)
{
	return (struct cwc_counter){ zero->lo + 1 + at / CWC_BLOCK_SIZE, zero->hi };
}

static inline void cwc_put_block(u8 block[CWC_BLOCK_SIZE], u64 lo, u64 hi)
{
	put_unaligned_be64(hi, block);
	put_unaligned_be64(lo, block + 8);
}

/* cwc_prepare() for any implementation of cwc_impls[]. */
int cwc_prepare_aes(struct cwc_key *key, const struct cwc_impl *impl, const u8 *raw, size_t len);
/* The same for an implementation with another cipher, which key->cipher already holds. */
void cwc_prepare_hash(struct cwc_key *key, const struct cwc_impl *impl);

/*
 * These seal and open a message whose lengths the caller has checked.  @impl is @key's, and
 * @excerpt is from its step of that name, or is NULL.  They return 0 or -EBADMSG.
 */
int cwc_seal_message(const struct cwc_impl *impl, const struct cwc_key *key, const void *excerpt,
		     const struct cwc_message *msg);
int cwc_open_message(const struct cwc_impl *impl, const struct cwc_key *key, const void *excerpt,
		     const struct cwc_message *msg);

#define cwc_crypt(seal, args...) ((seal) ? cwc_seal_message(args) : cwc_open_message(args))

/* What a stream does with some bytes. */
enum cwc_pass {
	CWC_HASH_AD,
	CWC_HASH_TEXT,	/* ciphertext, where the caller runs counter mode itself */
	CWC_SEAL,
	CWC_OPEN,
	CWC_ERASE,	/* what CWC_OPEN made of a forgery */
	CWC_TAG,	/* these two are cwc_end()'s */
	CWC_VERIFY,
};

/* The most bytes in one FPU region: a jumbo frame, or a TLS record. */
#define CWC_REGION_SIZE	(16384U + 256)
/* A longer message goes in parts that are whole blocks, coefficients and, mostly, strides. */
#define CWC_PART_SIZE	rounddown(CWC_REGION_SIZE, P127_POWERS * CWC_PIECE_SIZE)

/*
 * These are the streaming functions without their checks.  None sleeps, or returns with the FPU
 * held.  A stream begins at @msg's counter, and hashes msg->ad at once unless that is NULL.
 * msg->len is the length of the whole text, or 0 if that is not known yet.
 */
void cwc_begin(struct cwc_stream *stream, const struct cwc_key *key, const struct cwc_message *msg);
void cwc_pass(struct cwc_stream *stream, enum cwc_pass pass, const u8 *in, size_t len, u8 *out);
/* The same for @count runs, which have @len bytes in all, and at most CWC_PART_SIZE. */
void cwc_pass_runs(struct cwc_stream *stream, enum cwc_pass pass, const struct cwc_run *runs,
		   u32 count, u32 len);
/* Writes or checks the tag, and wipes the stream, which is then fit only for CWC_ERASE. */
int cwc_end(struct cwc_stream *stream, bool seal, u8 *tag, size_t tag_len);
/* Does cwc_pass_runs() and cwc_end() in one FPU region.  The tag is at @runs[@count].out. */
int cwc_end_runs(struct cwc_stream *stream, enum cwc_pass pass, const struct cwc_run *runs,
		 u32 count, u32 len, bool seal);

#endif /* _LIB_CWC_H */
