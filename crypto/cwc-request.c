// SPDX-License-Identifier: GPL-2.0-or-later
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include "cwc-request.h"

/* The API has checked the upper limit. */
int cwc_setauthsize(struct crypto_aead *tfm, unsigned int authsize)
{
	if (authsize < CWC_MIN_TAG_SIZE)
		return -EINVAL;
	/* Some callers, such as dm-crypt under LUKS, arrive at one without being told to. */
	if (authsize < 8)
		pr_warn_ratelimited("a tag of %u bytes lets one forgery in 2^%u pass: use 16 bytes\n",
				    authsize, 8 * authsize);
	return 0;
}

int cwcesp_setauthsize(struct crypto_aead *tfm, unsigned int authsize)
{
	return authsize == 8 || authsize == 12 || authsize == 16 ? 0 : -EINVAL;
}

/* A stream takes bytes in parts of any length, so unlike skcipher_walk this never allocates. */
static void walk(struct cwc_stream *stream, enum cwc_pass pass, struct scatterlist *src,
		 struct scatterlist *dst, u32 offset, u32 len)
{
	struct scatter_walk in, out;

	if (!len)
		return;
	scatterwalk_start_at_pos(&in, src, offset);
	scatterwalk_start_at_pos(&out, dst, offset);
	for (u32 n; len; len -= n) {
		n = scatterwalk_next(&in, len);
		n = scatterwalk_next(&out, n);
		cwc_pass(stream, pass, in.addr, n, out.addr);
		if (pass >= CWC_SEAL)
			scatterwalk_done_dst(&out, n);
		else
			scatterwalk_done_src(&out, n);
		scatterwalk_done_src(&in, n);
	}
}

int cwc_walk(const struct cwc_key *key, struct aead_request *req, const struct cwc_message *msg,
	     bool seal, enum cwc_pass pass)
{
	struct scatterlist *ciphertext = seal ? req->dst : req->src;
	u32 offset = req->assoclen, end = offset + msg->len;
	struct cwc_stream stream __uninitialized;
	u8 tag[CWC_TAG_SIZE];
	int err;

	cwc_begin(&stream, key, msg);
	walk(&stream, CWC_HASH_AD, req->src, req->src, 0, msg->ad_len);
	if (pass == CWC_HASH_TEXT)
		walk(&stream, pass, ciphertext, ciphertext, offset, msg->len);
	else
		walk(&stream, pass, req->src, req->dst, offset, msg->len);

	if (!seal)
		memcpy_from_sglist(tag, ciphertext, end, msg->tag_len);
	err = cwc_end(&stream, seal, tag, msg->tag_len);
	if (seal)
		memcpy_to_sglist(ciphertext, end, tag, msg->tag_len);
	if (err && pass == CWC_OPEN)
		walk(&stream, CWC_ERASE, req->dst, req->dst, offset, msg->len);
	return err;
}
