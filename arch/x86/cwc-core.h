/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * CWC-AES on contiguous buffers, for x86-64.  Each driver pairs a counter-mode
 * core with a hash core, and this file picks them with direct calls.  Except
 * to set a key, the caller must own the FPU.
 */
#ifndef _X86_CWC_CORE_H
#define _X86_CWC_CORE_H

#include <compat/aes.h>
#include <crypto/algapi.h>
#include <linux/linkage.h>
#include <linux/string.h>

#include "../../lib/cwc.h"
#include "cwc-ifma.h"

enum cwc_isa {			/* AES			hash */
	CWC_AESNI,		/* 16 bytes, SSE	scalar */
	CWC_AESNI_AVX,		/* 16 bytes		16 bytes */
	CWC_AESNI_AVX2,		/* 16 bytes		32 bytes */
	CWC_VAES_AVX2,		/* 32 bytes		32 bytes */
	CWC_VAES_AVX512,	/* 64 bytes		IFMA */
	CWC_ISAS
};

/*
 * The assembly knows these layouts.  Powers ascend and rows descend.  A tail
 * reads up to a vector past a row's end, for words that are zero.
 */
#define CWC_AVX_WORDS	(3 * P127_STRIDE)

struct cwc_scalar_table {
	struct p127 powers[P127_STRIDE];
	struct p127 shifted[P127_STRIDE];	/* times 2^48 */
};

struct cwc_avx_table {
	struct p127 powers[P127_STRIDE];
	u32 rows[5 * CWC_AVX_WORDS + 8];
};

/* Only the member of the union that the ISA uses need be allocated. */
struct cwc_x86_key {
	u8 isa;
	struct aes_enckey aes;
	union {
		struct p127 powers[P127_STRIDE];
		struct cwc_scalar_table scalar;
		struct cwc_avx_table avx;
		struct cwc_ifma_table ifma;
	} __aligned(64);
};

#define CWC_X86_KEY_SIZE(isa)						\
	(offsetof(struct cwc_x86_key, powers) +				\
	 ((isa) == CWC_AESNI ? sizeof(struct cwc_scalar_table) :		\
	  (isa) == CWC_VAES_AVX512 ? sizeof(struct cwc_ifma_table) :	\
	  sizeof(struct cwc_avx_table)))

int cwc_x86_setkey(struct cwc_x86_key *key, enum cwc_isa isa, const u8 *raw, unsigned int len);
/* The last step of that, apart so that tests can choose the powers. */
void cwc_x86_fill_rows(struct cwc_x86_key *key);

#define CWC_CTR_ARGS const u32 *round_keys, u32 rounds, const struct cwc_counter *counter
asmlinkage void cwc_ctr_sse(CWC_CTR_ARGS, const u8 *src, u8 *dst, size_t len);
asmlinkage void cwc_ctr_avx(CWC_CTR_ARGS, const u8 *src, u8 *dst, size_t len);
asmlinkage void cwc_ctr_vaes_avx2(CWC_CTR_ARGS, const u8 *src, u8 *dst, size_t len);
asmlinkage void cwc_ctr_vaes_avx512(CWC_CTR_ARGS, const u8 *src, u8 *dst, size_t len);
asmlinkage void cwc_tag_sse(CWC_CTR_ARGS, struct p127 hash, u8 tag[CWC_BLOCK_SIZE]);
asmlinkage void cwc_tag_avx(CWC_CTR_ARGS, struct p127 hash, u8 tag[CWC_BLOCK_SIZE]);

#define CWC_HASH_ARGS const u8 *data, size_t len, struct p127 h
asmlinkage struct p127 cwc_hash_avx(const struct cwc_avx_table *table, CWC_HASH_ARGS);
asmlinkage struct p127 cwc_hash_avx2(const struct cwc_avx_table *table, CWC_HASH_ARGS);

/* The assembly knows this layout. */
struct cwc_ctr_job {
	struct cwc_counter counter;
	const u32 *round_keys;
	u32 rounds;
	const u8 *src;
	u8 *dst;
};

/* A stride of the narrower stitched cores: a whole number of blocks and of pieces. */
#define CWC_STITCH_SIZE (P127_STRIDE * CWC_PIECE_SIZE)

#define CWC_STITCHED_ARGS CWC_HASH_ARGS, struct cwc_ctr_job *job
asmlinkage struct p127 cwc_stitched_sse(const struct cwc_scalar_table *table, CWC_STITCHED_ARGS);
asmlinkage struct p127 cwc_stitched_avx(const struct cwc_avx_table *table, CWC_STITCHED_ARGS);
asmlinkage struct p127 cwc_stitched_avx2(const struct cwc_avx_table *table, CWC_STITCHED_ARGS);
asmlinkage struct p127 cwc_stitched_vaes_avx2(const struct cwc_avx_table *table, CWC_STITCHED_ARGS);
asmlinkage struct p127 cwc_stitched_vaes_avx512(const struct cwc_ifma_multipliers *m,
						CWC_STITCHED_ARGS);

static __always_inline void cwc_x86_ctr(const struct cwc_x86_key *key,
					const struct cwc_counter *counter,
					const u8 *src, u8 *dst, size_t len)
{
	const u32 *round_keys = key->aes.k.rndkeys;
	u32 rounds = key->aes.nrounds;

	if (key->isa == CWC_VAES_AVX512)
		cwc_ctr_vaes_avx512(round_keys, rounds, counter, src, dst, len);
	else if (key->isa == CWC_VAES_AVX2)
		cwc_ctr_vaes_avx2(round_keys, rounds, counter, src, dst, len);
	else if (key->isa == CWC_AESNI)
		cwc_ctr_sse(round_keys, rounds, counter, src, dst, len);
	else
		cwc_ctr_avx(round_keys, rounds, counter, src, dst, len);
}

static __always_inline struct p127 cwc_x86_hash(const struct cwc_x86_key *key, const u8 *data,
						size_t len, struct p127 h)
{
	if (key->isa == CWC_VAES_AVX512)
		return cwc_hash_avx512(&key->ifma, data, len, h);
	if (key->isa == CWC_AESNI || len < 16)
		return cwc_hash_generic(key->powers, data, len, h);
	if (key->isa == CWC_AESNI_AVX)
		return cwc_hash_avx(&key->avx, data, len, h);
	return cwc_hash_avx2(&key->avx, data, len, h);
}

/* ESP's associated data is a single piece. */
static __always_inline bool cwc_is_esp_assoc(u32 len)
{
	return len == 8 || len == 12;
}

static __always_inline struct p127 cwc_esp_piece(const u8 *assoc, u32 len)
{
	u64 low = len == 12 ? get_unaligned_be32(assoc + 8) : 0;

	return (struct p127){ (u64)get_unaligned_be32(assoc + 4) << 32 | low,
			      get_unaligned_be32(assoc) };
}

/* Starts a hash. */
static __always_inline struct p127 cwc_x86_hash_assoc(const struct cwc_x86_key *key,
						      const u8 *assoc, u32 len)
{
	if (cwc_is_esp_assoc(len))
		return p127_mul(cwc_esp_piece(assoc, len), key->powers[0]);
	return cwc_x86_hash(key, assoc, len, (struct p127){});
}

static __always_inline void cwc_x86_tag(const struct cwc_x86_key *key,
					const struct cwc_counter *counter, struct p127 hash,
					u8 tag[CWC_BLOCK_SIZE])
{
	if (key->isa == CWC_AESNI)
		cwc_tag_sse(key->aes.k.rndkeys, key->aes.nrounds, counter, hash, tag);
	else
		cwc_tag_avx(key->aes.k.rndkeys, key->aes.nrounds, counter, hash, tag);
}

/* Encrypts @len bytes of a message from byte @at, which begins a block. */
static __always_inline void cwc_x86_ctr_at(const struct cwc_x86_key *key,
					   struct cwc_counter counter, const u8 *src, u8 *dst,
					   u32 at, u32 len)
{
	counter.lo += 1 + at / CWC_BLOCK_SIZE;
	cwc_x86_ctr(key, &counter, src + at, dst + at, len);
}

static __always_inline u32 cwc_x86_stride(const struct cwc_x86_key *key)
{
	return key->isa == CWC_VAES_AVX512 ? CWC_IFMA_STRIDE : CWC_STITCH_SIZE;
}

/* When encrypting, counter mode needs a start on the hash: see cwc-avx512.S. */
static __always_inline u32 cwc_x86_lead(const struct cwc_x86_key *key)
{
	return key->isa == CWC_VAES_AVX512 ? 768 : CWC_STITCH_SIZE;
}

static __always_inline bool cwc_x86_stitches(const struct cwc_x86_key *key, u32 len)
{
	return len >= cwc_x86_lead(key) + cwc_x86_stride(key);
}

/* Encrypts a lead and a stride or more, or decrypts a stride or more, and continues @h. */
static __always_inline struct p127 cwc_x86_stitched(const struct cwc_x86_key *key, bool encrypt,
						    struct cwc_counter counter, const u8 *src,
						    u8 *dst, u32 len, struct p127 h)
{
	u32 lead = encrypt ? cwc_x86_lead(key) : 0;
	u32 hashed = rounddown(len - lead, cwc_x86_stride(key)), whole = lead + hashed;
	const u8 *ciphertext = encrypt ? dst : src;
	struct cwc_ctr_job job = {
		{ counter.lo + 1 + lead / CWC_BLOCK_SIZE, counter.hi },
		key->aes.k.rndkeys, key->aes.nrounds, src + lead, dst + lead,
	};

	if (encrypt) {
		cwc_x86_ctr_at(key, counter, src, dst, 0, lead);
		cwc_x86_ctr_at(key, counter, src, dst, whole, len - whole);
	}
	if (key->isa == CWC_VAES_AVX512)
		h = cwc_stitched_vaes_avx512(&key->ifma.multipliers, ciphertext, hashed, h, &job);
	else if (key->isa == CWC_VAES_AVX2)
		h = cwc_stitched_vaes_avx2(&key->avx, ciphertext, hashed, h, &job);
	else if (key->isa == CWC_AESNI_AVX2)
		h = cwc_stitched_avx2(&key->avx, ciphertext, hashed, h, &job);
	else if (key->isa == CWC_AESNI_AVX)
		h = cwc_stitched_avx(&key->avx, ciphertext, hashed, h, &job);
	else
		h = cwc_stitched_sse(&key->scalar, ciphertext, hashed, h, &job);
	h = cwc_x86_hash(key, ciphertext + hashed, len - hashed, h);
	if (!encrypt)
		cwc_x86_ctr_at(key, counter, src, dst, whole, len - whole);
	return h;
}

/* Encrypts or decrypts @len bytes, from the block after @counter, and continues @h over them. */
static __always_inline struct p127 cwc_x86_text(const struct cwc_x86_key *key, bool encrypt,
						struct cwc_counter counter, const u8 *src, u8 *dst,
						u32 len, struct p127 h)
{
	if (cwc_x86_stitches(key, len))
		return cwc_x86_stitched(key, encrypt, counter, src, dst, len, h);
	if (!encrypt)
		h = cwc_x86_hash(key, src, len, h);
	cwc_x86_ctr_at(key, counter, src, dst, 0, len);
	return encrypt ? cwc_x86_hash(key, dst, len, h) : h;
}

/*
 * cwc_x86_crypt() with AVX-512, for ESP's associated data and 1 to CWC_PACKET_MAX bytes.
 * Of the rows in @m, it reads one for each vector after the first.
 */
static __always_inline bool cwc_x86_packet(const struct cwc_ifma_multipliers *m,
					   const u32 *round_keys, u32 rounds, bool encrypt,
					   struct cwc_counter counter,
					   const u8 *assoc, u32 assoclen,
					   const u8 *src, u8 *dst, u32 len, u32 taglen)
{
	struct p127 piece = cwc_esp_piece(assoc, assoclen);
	struct cwc_packet packet = {
		counter, { piece.lo & CWC_IFMA_LIMB_MASK, piece.hi << 16 | piece.lo >> 48 },
		len, assoclen, (encrypt ? dst : (u8 *)src) + len, rounds, BIT_ULL(taglen) - 1,
	};

	if (!encrypt)
		return cwc_open_avx512(m, round_keys, &packet, src, dst);
	cwc_seal_avx512(m, round_keys, &packet, src, dst);
	return true;
}

/* cwc_x86_crypt() for any message, from the separate cores.  Inline, it would slow packets. */
static __maybe_unused noinline bool
cwc_x86_message(const struct cwc_x86_key *key, bool encrypt, struct cwc_counter counter,
		const u8 *assoc, u32 assoclen, const u8 *src, u8 *dst, u32 len, u32 taglen)
{
	bool tag_first = !encrypt && !cwc_x86_stitches(key, len);
	u8 tag[CWC_BLOCK_SIZE];
	bool authentic = true;
	struct p127 h;

	h = cwc_x86_hash_assoc(key, assoc, assoclen);
	if (tag_first)
		h = cwc_x86_hash(key, src, len, h);
	else
		h = cwc_x86_text(key, encrypt, counter, src, dst, len, h);
	h = cwc_hash_final(h, assoclen, len);

	if (encrypt && likely(taglen == sizeof(tag))) {
		cwc_x86_tag(key, &counter, h, dst + len);
		return true;
	}
	cwc_x86_tag(key, &counter, h, tag);
	if (encrypt)
		memcpy(dst + len, tag, taglen);
	else
		authentic = !crypto_memneq(tag, src + len, taglen);
	memzero_explicit(tag, sizeof(tag));

	if (authentic && tag_first)
		cwc_x86_ctr_at(key, counter, src, dst, 0, len);
	else if (!authentic && !tag_first)
		memset(dst, 0, len);
	return authentic;
}

/*
 * Encrypts or decrypts @len bytes; the tag follows the ciphertext.  Unless the
 * passes are stitched, decryption checks the tag first, so that a forgery costs
 * only the hash.
 *
 * Return: false for a forgery, with @dst untouched or zeroed.
 */
static __always_inline bool cwc_x86_crypt(const struct cwc_x86_key *key, bool encrypt,
					  struct cwc_counter counter,
					  const u8 *assoc, u32 assoclen,
					  const u8 *src, u8 *dst, u32 len, u32 taglen)
{
	if (key->isa == CWC_VAES_AVX512 && cwc_is_esp_assoc(assoclen) && len &&
	    len <= CWC_PACKET_MAX)
		return cwc_x86_packet(&key->ifma.multipliers, key->aes.k.rndkeys, key->aes.nrounds,
				      encrypt, counter, assoc, assoclen, src, dst, len, taglen);
	return cwc_x86_message(key, encrypt, counter, assoc, assoclen, src, dst, len, taglen);
}

#endif /* _X86_CWC_CORE_H */
