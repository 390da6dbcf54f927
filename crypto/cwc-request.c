// SPDX-License-Identifier: GPL-2.0-or-later
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/sched.h>

#include "cwc-request.h"

/* The crypto API has already checked the upper limit. */
int cwc_setauthsize(struct crypto_aead *tfm, unsigned int authsize)
{
	if (authsize < CWC_MIN_TAG_SIZE)
		return -EINVAL;
	/*
	 * Some callers, such as dm-crypt under LUKS, choose a short tag without telling the user.
	 */
	if (authsize < 8)
		pr_warn_ratelimited("a tag of %u bytes lets one forgery in 2^%u pass: use 16 bytes\n",
				    authsize, 8 * authsize);
	return 0;
}

int cwcesp_setauthsize(struct crypto_aead *tfm, unsigned int authsize)
{
	return authsize == 8 || authsize == 12 || authsize == 16 ? 0 : -EINVAL;
}

static struct page *cursor_page(const struct cwc_cursor *c)
{
	return pfn_to_page(page_to_pfn(sg_page(c->sg)) + (c->sg->offset + c->at) / PAGE_SIZE);
}

/* Maps from 1 to *@len bytes, and sets *@len to their number. */
static __always_inline u8 *cursor_map(struct cwc_cursor *c, u32 *len)
{
	u32 offset;

	*len = min(*len, cwc_seek(c));
	if (PAGES_ARE_FLAT)
		return sg_virt(c->sg) + c->at;
	offset = offset_in_page(c->sg->offset + c->at);
	*len = min_t(u32, *len, PAGE_SIZE - offset);
	return kmap_local_page(cursor_page(c)) + offset;
}

void cwc_flush_pages(struct scatterlist *sg, u32 at, u32 len)
{
	struct cwc_cursor c = { sg, at };

	for (u32 n; len; c.at += n, len -= n) {
		n = min(len, cwc_seek(&c));
		n = min_t(u32, n, PAGE_SIZE - offset_in_page(c.sg->offset + c.at));
		flush_dcache_page(cursor_page(&c));
	}
}

/*
 * A part has up to this many segments, which is enough for an skb's head, its fragments and ESP's
 * trailer.  Pages that need mapping go one at a time.
 */
#define PART_SEGMENTS (PAGES_ARE_FLAT ? 19 : 1)

/* A request on its way through a stream, one part at a time. */
struct walk {
	struct cwc_stream stream;
	struct cwc_segment segs[PART_SEGMENTS + 1];	/* the part in hand, and room for the tag */
	u32 count, len;				/* of that part */
	bool may_sleep;
};

/* Unmaps the part in hand.  Some kernels take no pointer to const here. */
static __always_inline void unmap_part(struct walk *w)
{
	if (!PAGES_ARE_FLAT && w->count) {
		kunmap_local(w->segs->out);
		kunmap_local((void *)w->segs->in);
	}
}

/* Only between parts is neither a page mapped nor the FPU held, so only there may a walk sleep. */
static void pass_part(struct walk *w, enum cwc_pass pass)
{
	cwc_pass_segments(&w->stream, pass, w->segs, w->count, w->len);
	unmap_part(w);
	if (w->may_sleep)
		cond_resched();
}

/*
 * Passes over all but the last part of @len bytes, and leaves that part mapped and in hand.
 * The kernel's own walks stop at each page, and skcipher_walk may allocate.
 */
static __always_inline void walk(struct walk *w, enum cwc_pass pass, struct cwc_cursor *from,
				 struct cwc_cursor *to, u32 len)
{
	for (;;) {
		u32 part = min(len, CWC_PART_SIZE), count = 0, done = 0;

		while (done < part && count < PART_SEGMENTS) {
			u32 n = part - done;
			u8 *in = cursor_map(from, &n), *out = cursor_map(to, &n);

			w->segs[count++] = (struct cwc_segment){ in, out, n };
			from->at += n;
			to->at += n;
			done += n;
		}
		w->count = count;
		w->len = done;
		len -= done;
		if (!len)
			return;
		pass_part(w, pass);
	}
}

/* Passes over @len bytes of one list, to the end. */
static noinline void walk_list(struct walk *w, enum cwc_pass pass, struct scatterlist *sg, u32 at,
			       u32 len)
{
	struct cwc_cursor from = { sg, at }, to = from;

	walk(w, pass, &from, &to, len);
	if (len)
		pass_part(w, pass);
}

int cwc_walk(const struct cwc_key *key, struct aead_request *req, u32 text_offset,
	     struct cwc_message *msg, bool seal, enum cwc_pass pass, bool may_sleep)
{
	struct scatterlist *ciphertext = seal ? req->dst : req->src;
	bool hash_only = pass == CWC_HASH_TEXT;
	struct cwc_cursor from = { hash_only ? ciphertext : req->src, text_offset };
	struct cwc_cursor to = { hash_only ? ciphertext : req->dst, text_offset };
	u32 end = text_offset + msg->len, ad_len = msg->ad_len;
	struct walk w __uninitialized;
	u8 copy[CWC_TAG_SIZE], *tag;
	int err;

	w.may_sleep = may_sleep;
	msg->ad = NULL;
	if (ad_len && ad_len <= CWC_PART_SIZE && cwc_is_flat(req->src, ad_len))
		msg->ad = sg_virt(req->src);
	cwc_begin(&w.stream, key, msg);
	if (!msg->ad)
		walk_list(&w, CWC_HASH_AD, req->src, 0, ad_len);
	walk(&w, pass, &from, &to, msg->len);

	/* The last part and the tag go together, so that a packet takes the FPU once. */
	tag = cwc_flat(seal ? &to : &from, msg->tag_len);
	if (!tag && !seal)
		memcpy_from_sglist(copy, ciphertext, end, msg->tag_len);
	w.segs[w.count] = (struct cwc_segment){ NULL, tag ?: copy, msg->tag_len };
	err = cwc_end_segments(&w.stream, pass, w.segs, w.count, w.len, seal);
	unmap_part(&w);
	if (!tag && seal)
		memcpy_to_sglist(ciphertext, end, copy, msg->tag_len);
	if (err && !hash_only)
		walk_list(&w, CWC_ERASE, req->dst, text_offset, msg->len);
	if (seal || !hash_only)
		cwc_written(req->dst, text_offset, msg->len + (seal ? msg->tag_len : 0));
	return err;
}
