// SPDX-License-Identifier: GPL-2.0-or-later
/* The x86-64 CWC-AES drivers on any scatterlist, and in any context. */
#include <compat/x86.h>

#include "../../crypto/cwc.h"
#include "cwc-core.h"
#include "cwc-walk.h"

/* Without @simd, the kernel's AES and the C hash do the work. */
struct cwc_walk_ctx {
	const struct cwc_x86_key *key;
	bool encrypt, simd;
	unsigned int fpu_bytes;		/* since kernel_fpu_begin() */
	struct cwc_counter counter;	/* the last one used */
	struct p127 hash;
};

static void cwc_walk_yield(struct cwc_walk_ctx *ctx, unsigned int next_bytes)
{
	ctx->fpu_bytes += next_bytes;
	if (ctx->fpu_bytes > CWC_FPU_BYTES) {
		kernel_fpu_end();
		kernel_fpu_begin();
		ctx->fpu_bytes = next_bytes;
	}
}

static struct p127 cwc_walk_hash(void *data, const u8 *src, size_t len, struct p127 h)
{
	struct cwc_walk_ctx *ctx = data;

	if (!ctx->simd)
		return cwc_hash_generic(ctx->key->powers, src, len, h);
	cwc_walk_yield(ctx, len);
	return cwc_x86_hash(ctx->key, src, len, h);
}

static void cwc_encrypt_block(const struct cwc_x86_key *key, u8 *out, u64 lo, u64 hi)
{
	cwc_put_block(out, lo, hi);
	aes_encrypt(&key->aes, out, out);
}

/* Counter mode without the FPU, from block @counter. */
static void cwc_ctr_generic(const struct cwc_x86_key *key, struct cwc_counter counter,
			    const u8 *src, u8 *dst, unsigned int len)
{
	u8 stream[CWC_BLOCK_SIZE];
	unsigned int i;

	for (i = 0; i < len; i += sizeof(stream)) {
		cwc_encrypt_block(key, stream, counter.lo++, counter.hi);
		crypto_xor_cpy(dst + i, src + i, stream, min_t(u32, len - i, sizeof(stream)));
	}
	memzero_explicit(stream, sizeof(stream));
}

/* Takes the next @len bytes of the text: whole strides, unless they are the last. */
static void cwc_walk_step(struct cwc_walk_ctx *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	const struct cwc_x86_key *key = ctx->key;
	struct cwc_counter counter = ctx->counter;

	ctx->counter.lo += len / CWC_BLOCK_SIZE;
	if (ctx->simd) {
		cwc_walk_yield(ctx, len);
		ctx->hash = cwc_x86_text(key, ctx->encrypt, counter, src, dst, len, ctx->hash);
		return;
	}
	counter.lo++;
	if (!ctx->encrypt)
		ctx->hash = cwc_hash_generic(key->powers, src, len, ctx->hash);
	cwc_ctr_generic(key, counter, src, dst, len);
	if (ctx->encrypt)
		ctx->hash = cwc_hash_generic(key->powers, dst, len, ctx->hash);
}

/* scatterwalk would give a page at a time, which is short for the AVX-512 cores. */
static void cwc_walk_linear(struct cwc_walk_ctx *ctx, const u8 *src, u8 *dst, u32 len)
{
	unsigned int n;

	for (; len; src += n, dst += n, len -= n) {
		n = min(len, rounddown(CWC_FPU_BYTES, CWC_STITCH_SIZE));
		cwc_walk_step(ctx, src, dst, n);
	}
}

/* Unlike skcipher_walk, this never allocates.  What straddles segments is copied. */
static void cwc_walk_text(struct cwc_walk_ctx *ctx, const struct cwc_message *msg)
{
	struct scatter_walk in, out;
	u8 bounce[2 * CWC_STITCH_SIZE];
	unsigned int n;
	u32 len;

	scatterwalk_start_at_pos(&in, msg->src, msg->offset);
	scatterwalk_start_at_pos(&out, msg->dst, msg->offset);
	for (len = msg->len; len; len -= n) {
		n = scatterwalk_next(&in, len);
		n = scatterwalk_next(&out, n);
		if (n < len)
			n = rounddown(n, CWC_STITCH_SIZE);
		if (n)
			cwc_walk_step(ctx, in.addr, out.addr, n);
		scatterwalk_done_dst(&out, n);
		scatterwalk_done_src(&in, n);
		if (n)
			continue;

		n = len <= sizeof(bounce) ? len : CWC_STITCH_SIZE;
		memcpy_from_scatterwalk(bounce, &in, n);
		cwc_walk_step(ctx, bounce, bounce, n);
		memcpy_to_scatterwalk(&out, bounce, n);
	}
	if (!ctx->encrypt)
		memzero_explicit(bounce, sizeof(bounce));
}

static void cwc_erase_text(const struct cwc_message *msg)
{
	struct scatter_walk out;
	unsigned int n;
	u32 len;

	scatterwalk_start_at_pos(&out, msg->dst, msg->offset);
	for (len = msg->len; len; len -= n) {
		n = scatterwalk_next(&out, len);
		memset(out.addr, 0, n);
		scatterwalk_done_dst(&out, n);
	}
}

int cwc_walk_crypt(struct aead_request *req, const struct cwc_x86_key *key, bool encrypt,
		   const u8 *esp_salt)
{
	struct cwc_walk_ctx ctx = { .key = key, .encrypt = encrypt, .simd = crypto_simd_usable() };
	struct cwc_message msg;
	u8 tag[CWC_BLOCK_SIZE];
	int err;

	err = cwc_parse(&msg, req, encrypt, esp_salt);
	if (err)
		return err;
	ctx.counter = msg.counter;
	if (ctx.simd)
		kernel_fpu_begin();

	if (ctx.simd && esp_salt && msg.src->length >= msg.assoclen)
		ctx.hash = cwc_x86_hash_assoc(key, sg_virt(msg.src), msg.assoclen);
	else
		ctx.hash = cwc_hash_sg(cwc_walk_hash, &ctx, msg.src, 0, msg.assoclen, ctx.hash);
	if (msg.len && min(msg.src->length, msg.dst->length) >= msg.offset + msg.len)
		cwc_walk_linear(&ctx, sg_virt(msg.src) + msg.offset, sg_virt(msg.dst) + msg.offset,
				msg.len);
	else if (msg.len)
		cwc_walk_text(&ctx, &msg);
	ctx.hash = cwc_hash_final(ctx.hash, msg.assoclen, msg.len);

	if (ctx.simd) {
		cwc_x86_tag(key, &msg.counter, ctx.hash, tag);
		kernel_fpu_end();
	} else {
		cwc_encrypt_block(key, tag, ctx.hash.lo, ctx.hash.hi);
		cwc_ctr_generic(key, msg.counter, tag, tag, sizeof(tag));
	}
	memzero_explicit(&ctx.hash, sizeof(ctx.hash));
	err = cwc_finish_tag(&msg, encrypt, tag);
	if (err && msg.len)
		cwc_erase_text(&msg);
	return err;
}
