// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Runs cwc_serve() and cwc_walk() on every split of small requests.  The library's functions
 * are replaced by checks: each buffer that one gets must lie in a segment, and be the next
 * bytes of its part of the request.  Pages and parts are a few bytes, so that requests span them.
 *
 * Usage: walk SEGMENTS TEXT, for two lists; or walk 0 TEXT, for all splits of a text in place.
 */
#include <stdio.h>
#include <stdlib.h>

#include "lib/cwc.h"

#undef CWC_PART_SIZE
#define CWC_PART_SIZE PART_SIZE
#undef CWC_REGION_SIZE
#define CWC_REGION_SIZE (PART_SIZE + 12)

#include "crypto/cwc-request.c"

#define MAX_SEGMENTS 32

#define require(condition) \
	((condition) ? (void)0 : (printf("not proved: %s\n", #condition), exit(1)))

static struct aead_request req;
static enum cwc_layout layout;
static bool seal, hash_only, forged;
static u32 ad_len, text_at, text_len, tag_len;

static u32 ad_done, text_done, erased, tags, mapped;
/* The bytes that have gone to the library since other tasks last had a chance to run. */
static u32 unbroken;
static const u8 *tag_copy;
static unsigned long requests;

static struct scatterlist lists[2][MAX_SEGMENTS];
static struct page pages[2][MAX_SEGMENTS][16];

/* Whether @bytes are the @len that begin @at bytes into a list. */
static bool lie_at(const u8 *bytes, const struct scatterlist *sg, u32 at, u32 len)
{
	for (; sg; sg = sg->next) {
		if (at < sg->length)
			return bytes == sg_virt(sg) + at && len && len <= sg->length - at &&
			       (!HIGHMEM || offset_in_page(sg->offset + at) + len <= PAGE_SIZE);
		at -= sg->length;
	}
	return false;
}

static struct scatterlist *ciphertext(void)
{
	return seal ? req.dst : req.src;
}

static void take_text(const u8 *in, u8 *out, u32 len)
{
	require(ad_done == ad_len && !tags);
	require(lie_at(in, hash_only ? ciphertext() : req.src, text_at + text_done, len));
	require(lie_at(out, hash_only ? ciphertext() : req.dst, text_at + text_done, len));
	text_done += len;
}

void cwc_begin(struct cwc_stream *stream, const struct cwc_key *key, const struct cwc_message *msg)
{
	require(msg->ad_len == ad_len && msg->len == text_len && msg->tag_len == tag_len);
	if (msg->ad && ad_len) {
		require(lie_at(msg->ad, req.src, 0, ad_len));
		ad_done += ad_len;
		unbroken += ad_len;
	}
}

void cwc_pass_segments(struct cwc_stream *stream, enum cwc_pass pass,
		       const struct cwc_segment *segs, u32 count, u32 len)
{
	require(len <= CWC_PART_SIZE && count <= PART_SEGMENTS && mapped == 2 * HIGHMEM);
	unbroken += len;
	for (u32 i = 0; i < count; len -= segs[i++].len) {
		struct cwc_segment run = segs[i];

		if (pass == CWC_HASH_AD) {
			require(lie_at(run.in, req.src, ad_done, run.len));
			ad_done += run.len;
		} else if (pass == CWC_ERASE) {
			require(lie_at(run.out, req.dst, text_at + erased, run.len));
			erased += run.len;
		} else {
			require(pass == (hash_only ? CWC_HASH_TEXT : seal ? CWC_SEAL : CWC_OPEN));
			take_text(run.in, run.out, run.len);
		}
	}
	require(!len);
}

int cwc_end(struct cwc_stream *stream, bool sealing, u8 *tag, size_t len)
{
	require(sealing == seal && len == tag_len);
	if (lie_at(tag, ciphertext(), text_at + text_len, len))
		tags++;
	else if (seal)
		tag_copy = tag;
	else
		tags += tag == tag_copy;
	return forged ? -EBADMSG : 0;
}

int cwc_end_segments(struct cwc_stream *stream, enum cwc_pass pass, const struct cwc_segment *segs,
		     u32 count, u32 len, bool sealing)
{
	if (count)
		cwc_pass_segments(stream, pass, segs, count, len);
	return cwc_end(stream, sealing, segs[count].out, segs[count].len);
}

/* A mapping may be atomic.  Between two calls come at most the associated data and two parts. */
void cond_resched(void)
{
	require(req.base.flags & CRYPTO_TFM_REQ_MAY_SLEEP);
	require(!mapped && unbroken <= 3 * PART_SIZE);
	unbroken = 0;
}

void memcpy_from_sglist(void *buf, struct scatterlist *sg, unsigned int at, unsigned int len)
{
	require(!seal && sg == req.src && at == text_at + text_len && len == tag_len);
	tag_copy = buf;
}

void memcpy_to_sglist(struct scatterlist *sg, unsigned int at, const void *buf, unsigned int len)
{
	require(seal && sg == req.dst && at == text_at + text_len && len == tag_len);
	tags += buf == tag_copy;
}

static int whole(bool sealing, const struct cwc_message *msg)
{
	cwc_begin(NULL, NULL, msg);
	take_text(msg->in, msg->out, msg->len);
	require(msg->ad_len + msg->len <= CWC_REGION_SIZE);
	unbroken = 0;
	erased = forged ? text_len : 0;
	return cwc_end(NULL, sealing, msg->tag, msg->tag_len);
}

int cwc_seal_message(const struct cwc_impl *impl, const struct cwc_key *key, const void *packet_key,
		     const struct cwc_message *msg)
{
	return whole(true, msg);
}

int cwc_open_message(const struct cwc_impl *impl, const struct cwc_key *key, const void *packet_key,
		     const struct cwc_message *msg)
{
	return whole(false, msg);
}

u8 *kmap_local_page(struct page *page)
{
	mapped++;
	return (u8 *)page;
}

void kunmap_local(const void *address)
{
	mapped--;
}

void flush_dcache_page(struct page *page)
{
}

static void check_request(void)
{
	static const u8 salt[CWC_ESP_SALT_SIZE], iv[CWC_NONCE_SIZE];
	struct cwc_message msg;
	int err;

	ad_done = 0;
	text_done = 0;
	erased = 0;
	tags = 0;
	tag_copy = NULL;
	unbroken = 0;
	req.base.flags = requests % 2 ? CRYPTO_TFM_REQ_MAY_SLEEP : 0;
	if (hash_only)
		err = cwc_parse(&msg, &req, seal, layout, salt, iv) ?:
		      cwc_walk(NULL, &req, text_at, &msg, seal, CWC_HASH_TEXT, req.base.flags);
	else
		err = cwc_serve(NULL, NULL, NULL, &req, seal, layout, salt, iv);
	require(err == (forged ? -EBADMSG : 0));
	require(ad_done == ad_len && text_done == text_len && tags == 1 && !mapped);
	require(erased == (forged && !hash_only ? text_len : 0));
	require(!req.base.flags || unbroken <= 2 * PART_SIZE);
	requests++;
}

/* Calls @then for each way to give @len bytes to at most @most segments, from @n on. */
static void split(int list, u32 n, u32 len, u32 most, u32 least, void (*then)(void))
{
	struct scatterlist *sg = &lists[list][n];

	*sg = (struct scatterlist){ pages[list][n], 3 * list + n, len };
	then();
	sg->next = sg + 1;
	for (sg->length = least; most > 1 && sg->length + least <= len; sg->length++)
		split(list, n + 1, len - sg->length, most - 1, least, then);
}

/* Without text, a list need reach only what is read or written in it, and may be absent. */
static void split_list(int list, u32 most, void (*then)(void))
{
	bool has_tag = list == seal;
	u32 len = has_tag || text_len ? text_at + text_len + has_tag * tag_len : list ? 0 : ad_len;

	*(list ? &req.dst : &req.src) = len ? lists[list] : NULL;
	split(list, 0, len, most, 0, then);
}

static u32 segments;

static void split_destination(void)
{
	split_list(1, segments, check_request);
}

static void split_request(void)
{
	u32 iv = layout == CWC_BARE ? 0 : 8;

	text_at = ad_len + iv;
	req.base.tfm.authsize = tag_len;
	req.assoclen = ad_len + (layout == CWC_ESP ? iv : 0);
	req.cryptlen = text_len + (layout == CWC_GENIV ? iv : 0) + (seal ? 0 : tag_len);
	req.src = lists[0];
	req.dst = lists[0];
	if (segments)
		split_list(0, segments, split_destination);
	else
		split(0, 0, text_at + text_len + tag_len, MAX_SEGMENTS, 1, check_request);
}

int main(int argc, char **argv)
{
	static const struct {
		enum cwc_layout layout;
		u32 ad_len;
	} headers[] = {
		{ CWC_BARE, 0 }, { CWC_BARE, 1 }, { CWC_BARE, 6 },
		{ CWC_ESP, 8 }, { CWC_ESP, 12 }, { CWC_GENIV, 8 }, { CWC_GENIV, 12 },
	};

	segments = atoi(argv[1]);
	tag_len = CWC_MIN_TAG_SIZE;
	for (size_t i = 0; i < (segments ? ARRAY_SIZE(headers) : 1); i++) {
		layout = headers[i].layout;
		ad_len = headers[i].ad_len;
		for (int mode = 0; mode < 6; mode++) {
			hash_only = mode / 3;
			seal = mode % 3 == 0;
			forged = mode % 3 == 2;
			for (text_len = 0; text_len <= atoi(argv[2]); text_len++)
				split_request();
		}
	}
	printf("%lu\n", requests);
	return 0;
}
