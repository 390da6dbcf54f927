/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The CWC mode's interface to its implementations below, and to crypto/ above. */
#ifndef _LIB_CWC_H
#define _LIB_CWC_H

#include <compat/aes.h>
#include <crypto/cwc.h>

#include "impl.h"
#include "cwc-hash.h"

#define CWC_BLOCK_SIZE 16

/* A whole message in flat buffers.  When it is opened, @tag is only read. */
struct cwc_message {
	struct cwc_counter counter;	/* that of block 0, which masks the tag */
	const u8 *ad, *in;
	u8 *out, *tag;
	size_t ad_len, len;
	u8 tag_len;
};

/* One or more bytes of a scattered text, contiguous in both the source and the destination. */
struct cwc_segment {
	const u8 *in;
	u8 *out;
	size_t len;
};

/*
 * The steps of an implementation.  @h is the hash so far, as a loose residue (see
 * <crypto/p127.h>).  A stride is the number of bytes that hash() takes between two steps of
 * Horner's rule.
 */
struct cwc_impl {
	struct impl id;
	/*
	 * It uses @table_size bytes of key->table.  prepare() fills those that follow the powers.
	 */
	u16 table_size;
	void (*prepare)(struct cwc_key *key);

	/* XORs @len bytes with the key stream that begins at @counter. */
	void (*ctr)(const struct cwc_key *key, const struct cwc_counter *counter, const u8 *in,
		    u8 *out, size_t len);
	/* Continues @h over @len bytes, as cwc_hash_generic() does. */
	void (*hash)(const struct cwc_key *key, const u8 *data, size_t len, struct p127 *h);
	/* Sets @tag to E(@r) xor E(@counter). */
	void (*tag)(const struct cwc_key *key, const struct cwc_counter *counter,
		    const struct p127 *r, u8 tag[CWC_TAG_SIZE]);

	/*
	 * Optional: does ctr() and hash() in one loop, over whole strides.  It hashes the bytes at
	 * @data.  When opening, those are the input.  When sealing, they are the output, which
	 * counter mode must already have written for @ctr_ahead bytes.  Both sizes are whole
	 * blocks.  An implementation without this step may still give its @stride, for the tests.
	 */
	void (*stitched)(const struct cwc_key *key, const struct cwc_counter *counter, const u8 *in,
			 u8 *out, const u8 *data, size_t len, struct p127 *h);
	u16 stride, ctr_ahead;

	/* Optional: does ctr() and hash() over several segments, which have @len bytes in all. */
	void (*scattered)(const struct cwc_key *key, bool seal, const struct cwc_counter *counter,
			  const struct cwc_segment *segs, size_t len, struct p127 *h);

	/*
	 * The next two steps are optional, and serve a whole packet: a message with 8 or 12 bytes
	 * of associated data.  fused() runs counter mode and sets @tag to the full-length tag.  It
	 * returns false, having done nothing, if the steps above must serve this message.
	 */
	bool (*fused)(const struct cwc_key *key, bool seal, const struct cwc_message *msg,
		      u8 tag[CWC_TAG_SIZE]);
	/*
	 * packet() does the same, and also writes or checks msg->tag.  It returns -EBADMSG for a
	 * forgery, and then leaves msg->out alone.  It returns -EAGAIN if the steps above must
	 * serve this message.
	 */
	int (*packet)(const struct cwc_key *key, const void *packet_key, bool seal,
		      const struct cwc_message *msg);
	/*
	 * Optional: makes a compact copy of the parts of @key that packet() reads for a packet of
	 * Ethernet's size.  With thousands of keys, each packet waits for its key to come from
	 * memory, and that wait is shorter when the keys fill fewer pages.
	 */
	void (*copy_packet_key)(const struct cwc_key *key, void *packet_key);
	u16 packet_key_size;

	/*
	 * For a cipher other than AES, only this step is set, and the portable code does the rest.
	 */
	void (*encrypt)(const struct cwc_key *key, u8 block[CWC_BLOCK_SIZE]);
};

#define CWC_PACKET_KEY_ALIGN 32

extern const struct cwc_impl cwc_impls[];
/* The implementation that cwc_prepare() uses. */
extern const struct impl *cwc_preferred;

/* Returns how many bytes of a struct cwc_key must be allocated for @impl. */
static inline size_t cwc_key_size(const struct cwc_impl *impl)
{
	return offsetof(struct cwc_key, table) + impl->table_size;
}

static inline const struct aes_enckey *cwc_aes(const struct cwc_key *key)
{
	return (const void *)key->cipher;
}

/* Returns the counter of block 0.  The nonce is the 3 bytes at @head, then the 8 at @tail. */
static inline struct cwc_counter cwc_counter(const u8 *head, const u8 *tail)
{
	u32 top = 0x80U << 24 | head[0] << 16 | head[1] << 8 | head[2];
	u64 rest = get_unaligned_be64(tail);

	return (struct cwc_counter){ rest << 32, (u64)top << 32 | rest >> 32 };
}

/* The same for a nonce that is in one place. */
static inline struct cwc_counter cwc_counter_of(const u8 nonce[CWC_NONCE_SIZE])
{
	return (struct cwc_counter){ (u64)get_unaligned_be32(nonce + 7) << 32,
				     BIT_ULL(63) | get_unaligned_be64(nonce) >> 8 };
}

/* Returns the counter for byte @at of the text.  Within CWC_MAX_LEN, 32 bits are enough. */
static inline struct cwc_counter cwc_counter_at(const struct cwc_counter *zero, u64 at)
{
	return (struct cwc_counter){ zero->lo + 1 + at / CWC_BLOCK_SIZE, zero->hi };
}

static inline void cwc_put_block(u8 block[CWC_BLOCK_SIZE], u64 lo, u64 hi)
{
	put_unaligned_be64(hi, block);
	put_unaligned_be64(lo, block + 8);
}

/* Does what cwc_prepare() does, for any row of cwc_impls[]. */
int cwc_prepare_aes(struct cwc_key *key, const struct cwc_impl *impl, const u8 *raw, size_t len);
/* Prepares only the hash key, for a cipher that key->cipher already holds. */
void cwc_prepare_hash(struct cwc_key *key, const struct cwc_impl *impl);

/*
 * These seal and open a message whose lengths the caller has checked, and return 0 or -EBADMSG.
 * @impl is the one that @key was prepared for.  @packet_key is what its copy_packet_key() made, or
 * NULL.
 */
int cwc_seal_message(const struct cwc_impl *impl, const struct cwc_key *key, const void *packet_key,
		     const struct cwc_message *msg);
int cwc_open_message(const struct cwc_impl *impl, const struct cwc_key *key, const void *packet_key,
		     const struct cwc_message *msg);

#define cwc_crypt(seal, args...) ((seal) ? cwc_seal_message(args) : cwc_open_message(args))

/* What a stream is to do with the bytes that it is given. */
enum cwc_pass {
	CWC_HASH_AD,
	CWC_HASH_TEXT,	/* hash ciphertext, whose counter mode the caller runs */
	CWC_SEAL,
	CWC_OPEN,
	CWC_ERASE,	/* zero the plaintext that CWC_OPEN made of a forgery */
	CWC_TAG,	/* only cwc_end() uses these last two */
	CWC_VERIFY,
};

/* One FPU region takes at most this many bytes: a jumbo frame, or a TLS record. */
#define CWC_REGION_SIZE	(16384U + 256)
/* A longer message goes in parts, each a whole number of blocks and of coefficients. */
#define CWC_PART_SIZE	rounddown(CWC_REGION_SIZE, P127_POWERS * CWC_COEFF_SIZE)

/*
 * These are the streaming functions without their checks.  None sleeps, or returns with the FPU
 * held.  A stream begins at @msg's counter, and hashes msg->ad at once unless that is NULL.
 * msg->len is the length of the whole text, or 0 if that is not known yet.
 */
void cwc_begin(struct cwc_stream *stream, const struct cwc_key *key, const struct cwc_message *msg);
void cwc_pass(struct cwc_stream *stream, enum cwc_pass pass, const u8 *in, size_t len, u8 *out);
/* Passes over @count segments, which together have @len bytes, at most CWC_PART_SIZE. */
void cwc_pass_segments(struct cwc_stream *stream, enum cwc_pass pass,
		       const struct cwc_segment *segs, u32 count, u32 len);
/* Writes or checks the tag, and wipes the stream, which is then fit only for CWC_ERASE. */
int cwc_end(struct cwc_stream *stream, bool seal, u8 *tag, size_t tag_len);
/* Passes over the last segments and ends, in one FPU region.  @segs[@count].out is the tag. */
int cwc_end_segments(struct cwc_stream *stream, enum cwc_pass pass, const struct cwc_segment *segs,
		     u32 count, u32 len, bool seal);

#endif /* _LIB_CWC_H */
