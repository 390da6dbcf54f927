// SPDX-License-Identifier: GPL-2.0-or-later
/* One run of a request: its buffers, its calls to the crypto API, and what they left. */
#include <compat/skcipher.h>
#include <crypto/aead.h>
#include <crypto/hash.h>
#include <crypto/scatterwalk.h>
#include <linux/slab.h>

#include "cwc_test.h"

/* Fills request contexts, so that a driver cannot rely on what they held. */
#define POISON 0x6c

struct job {
	const struct test_request *request;
	void *tfm;
	struct test_reply *reply;
	struct test_buffer src, dst;
	struct crypto_wait wait;
	u8 *iv;
	void *req;		/* the crypto API's request, or the shash_desc */
	size_t req_size;
	u8 *state;		/* exported from @req */
	size_t state_size;
	u8 *digest;

	/* The current step */
	struct scatterlist *in, *out;
	unsigned int len;
	bool first, last;
};

static u32 request_flags(const struct job *job)
{
	return CRYPTO_TFM_REQ_MAY_BACKLOG |
	       (job->request->context == TEST_PROCESS ? CRYPTO_TFM_REQ_MAY_SLEEP : 0);
}

/* Calls @fn in the request's context, and waits if it completes asynchronously. */
static int call(struct job *job, int (*fn)(void *job))
{
	int err = test_context_call(job->request->context, fn, job);

	if (err == -EINPROGRESS)
		job->reply->events |= TEST_QUEUED;
	if (err == -EBUSY)
		job->reply->events |= TEST_QUEUED | TEST_BACKLOGGED;
	return crypto_wait_req(err, &job->wait);
}

static bool has(const struct job *job, unsigned int flag)
{
	return job->request->flags & flag;
}

static int aead_crypt(void *arg)
{
	struct job *job = arg;

	aead_request_set_tfm(job->req, job->tfm);
	aead_request_set_callback(job->req, request_flags(job), crypto_req_done, &job->wait);
	aead_request_set_ad(job->req, job->request->assoc.len);
	aead_request_set_crypt(job->req, job->in, job->out, job->len, job->iv);
	return has(job, TEST_DECRYPT) ? crypto_aead_decrypt(job->req) :
					crypto_aead_encrypt(job->req);
}

static int skcipher_crypt(void *arg)
{
	struct job *job = arg;
	u32 flags = request_flags(job);

	if (has(job, TEST_CONTINUE))
		flags |= (job->first ? 0 : CRYPTO_SKCIPHER_REQ_CONT) |
			 (job->last ? 0 : CRYPTO_SKCIPHER_REQ_NOTFINAL);
	skcipher_request_set_tfm(job->req, job->tfm);
	skcipher_request_set_callback(job->req, flags, crypto_req_done, &job->wait);
	skcipher_request_set_crypt(job->req, job->in, job->out, job->len, job->iv);
	return has(job, TEST_DECRYPT) ? crypto_skcipher_decrypt(job->req) :
					crypto_skcipher_encrypt(job->req);
}

static int skcipher_move_state(void *arg)
{
	struct job *job = arg;
	int err = crypto_skcipher_export(job->req, job->state);

	memset(job->req, POISON, job->req_size);
	skcipher_request_set_tfm(job->req, job->tfm);
	return err ?: crypto_skcipher_import(job->req, job->state);
}

static struct ahash_request *ahash_prepare(struct job *job)
{
	ahash_request_set_callback(job->req, request_flags(job), crypto_req_done, &job->wait);
	ahash_request_set_crypt(job->req, job->in, job->digest, job->len);
	return job->req;
}

/* The request's own header is cleared, as it has private flags in some kernels. */
static void ahash_reset(struct job *job)
{
	memset(job->req, POISON, job->req_size);
	memset(job->req, 0, sizeof(struct ahash_request));
	ahash_request_set_tfm(job->req, job->tfm);
}

static int ahash_init(void *job)
{
	ahash_reset(job);
	return crypto_ahash_init(ahash_prepare(job));
}

static int ahash_update(void *arg)
{
	struct job *job = arg;

	return job->last && has(job, TEST_FINUP) ? crypto_ahash_finup(ahash_prepare(job)) :
						   crypto_ahash_update(ahash_prepare(job));
}

static int ahash_move_state(void *arg)
{
	struct job *job = arg;
	int err = crypto_ahash_export(job->req, job->state);

	ahash_reset(job);
	return err ?: crypto_ahash_import(ahash_prepare(job), job->state);
}

static int ahash_final(void *job)
{
	return crypto_ahash_final(ahash_prepare(job));
}

static int ahash_digest(void *job)
{
	ahash_reset(job);
	return crypto_ahash_digest(ahash_prepare(job));
}

static struct shash_desc *shash_reset(struct job *job)
{
	struct shash_desc *desc = memset(job->req, POISON, job->req_size);

	desc->tfm = job->tfm;
	return desc;
}

static int shash_init(void *job)
{
	return crypto_shash_init(shash_reset(job));
}

/* For an shash, the host makes each step one entry of the scatterlist. */
static int shash_update(void *arg)
{
	struct job *job = arg;

	if (job->last && has(job, TEST_FINUP))
		return crypto_shash_finup(job->req, sg_virt(job->in), job->len, job->digest);
	return crypto_shash_update(job->req, sg_virt(job->in), job->len);
}

static int shash_move_state(void *arg)
{
	struct job *job = arg;

	return crypto_shash_export(job->req, job->state) ?:
	       crypto_shash_import(shash_reset(job), job->state);
}

static int shash_final(void *arg)
{
	struct job *job = arg;

	return crypto_shash_final(job->req, job->digest);
}

static int shash_digest(void *arg)
{
	struct job *job = arg;

	return crypto_shash_digest(shash_reset(job), sg_virt(job->in), job->len, job->digest);
}

/* A request without steps is one call of @whole. */
static const struct operations {
	int (*whole)(void *job);
	int (*init)(void *job);
	int (*step)(void *job);
	int (*move_state)(void *job);
	int (*final)(void *job);
} operations[] = {
	[TEST_AEAD] = { aead_crypt },
	[TEST_SKCIPHER] = { skcipher_crypt, NULL, skcipher_crypt, skcipher_move_state },
	[TEST_AHASH] = { ahash_digest, ahash_init, ahash_update, ahash_move_state, ahash_final },
	[TEST_SHASH] = { shash_digest, shash_init, shash_update, shash_move_state, shash_final },
};

static struct test_buffer *destination(struct job *job)
{
	return job->dst.count ? &job->dst : &job->src;
}

static int operate(struct job *job, const u8 *pool)
{
	const struct test_request *request = job->request;
	const struct operations *ops = &operations[request->kind];
	const u32 *steps = (const u32 *)(pool + request->steps.offset);
	unsigned int count = request->steps.len / sizeof(*steps), done = 0;
	struct scatterlist in[2], out[2];
	int err;

	job->in = job->src.sg;
	job->out = destination(job)->sg;
	job->len = request->data.len;
	job->first = true;
	job->last = true;
	if (!count)
		return call(job, ops->whole);

	err = ops->init ? call(job, ops->init) : 0;
	for (unsigned int i = 0; !err && i < count; done += steps[i++]) {
		job->len = steps[i];
		job->first = i == 0;
		job->last = i == count - 1;
		if (request->kind == TEST_SHASH)
			job->in = &job->src.sg[i];
		else if (job->len)
			job->in = scatterwalk_ffwd(in, job->src.sg, done);
		if (!job->dst.count)
			job->out = job->in;
		else if (job->len && !job->digest)
			job->out = scatterwalk_ffwd(out, job->dst.sg, done);

		if (!job->first && has(job, TEST_EXPORT))
			err = call(job, ops->move_state);
		err = err ?: call(job, ops->step);
		job->reply->steps += !err;
	}
	if (!err && ops->final && !has(job, TEST_FINUP))
		err = call(job, ops->final);
	return err;
}

/* Asks the tfm for its sizes, and returns that of its IV. */
static unsigned int measure(struct job *job)
{
	switch (job->request->kind) {
	case TEST_AEAD:
		job->req_size = sizeof(struct aead_request) + crypto_aead_reqsize(job->tfm);
		return crypto_aead_ivsize(job->tfm);
	case TEST_SKCIPHER:
		job->req_size = sizeof(struct skcipher_request) + crypto_skcipher_reqsize(job->tfm);
		job->state_size = crypto_skcipher_statesize(job->tfm);
		return crypto_skcipher_ivsize(job->tfm);
	case TEST_AHASH:
		job->req_size = sizeof(struct ahash_request) + crypto_ahash_reqsize(job->tfm);
		job->state_size = crypto_ahash_statesize(job->tfm);
		job->reply->output_len = crypto_ahash_digestsize(job->tfm);
		break;
	default:
		job->req_size = sizeof(struct shash_desc) + crypto_shash_descsize(job->tfm);
		job->state_size = crypto_shash_statesize(job->tfm);
		job->reply->output_len = crypto_shash_digestsize(job->tfm);
	}
	job->digest = sg_virt(job->dst.sg);
	return 0;
}

static u8 *flatten(const struct test_buffer *buf)
{
	u8 *copy = kvmalloc(buf->len, GFP_KERNEL);

	if (copy)
		sg_copy_to_buffer(buf->sg, buf->count, copy, buf->len);
	return copy;
}

static int check_source(struct job *job, const u8 *pool)
{
	struct test_span assoc = job->request->assoc, data = job->request->data;
	u8 *src = flatten(&job->src);

	if (!src)
		return -ENOMEM;
	if (memcmp(src, pool + assoc.offset, assoc.len) ||
	    memcmp(src + assoc.len, pool + data.offset, data.len))
		job->reply->events |= TEST_SOURCE_CHANGED;
	kvfree(src);
	return 0;
}

/* Returns an error only if the request could not be tried; its own is in @outcome. */
int test_job_run(const struct test_request *request, const u8 *pool, void *tfm,
		 struct test_outcome *outcome)
{
	struct test_span assoc = request->assoc, data = request->data, iv = request->iv;
	struct test_reply *reply = &outcome->reply;
	struct job job = { .request = request, .tfm = tfm, .reply = reply };
	int err;

	*outcome = (struct test_outcome){
		.reply = { .stage = TEST_OPERATION, .output_len = request->output_len },
	};
	crypto_init_wait(&job.wait);
	err = test_buffer_alloc(&job.src, pool, request->src) ?:
	      test_buffer_alloc(&job.dst, pool, request->dst);
	if (err)
		goto out;
	if (measure(&job) != iv.len || iv.len > sizeof(outcome->iv)) {
		pr_err("cwc_test: %s takes no IV of %u bytes\n", pool + request->name.offset,
		       iv.len);
		err = -EINVAL;
		goto out;
	}
	/* Each of its exact size, for KASAN to watch. */
	job.iv = kmemdup(pool + iv.offset, iv.len, GFP_KERNEL);
	job.req = kmalloc(job.req_size, GFP_KERNEL);
	job.state = kmalloc(job.state_size, GFP_KERNEL);
	err = -ENOMEM;
	if (!job.iv || !job.req || !job.state)
		goto out;
	memset(job.req, POISON, job.req_size);
	sg_pcopy_from_buffer(job.src.sg, job.src.count, pool + assoc.offset, assoc.len, 0);
	sg_pcopy_from_buffer(job.src.sg, job.src.count, pool + data.offset, data.len, assoc.len);

	reply->err = operate(&job, pool);

	if (!test_buffer_intact(&job.src) || !test_buffer_intact(&job.dst))
		reply->events |= TEST_OVERRUN;
	reply->iv_len = iv.len;
	memcpy(outcome->iv, job.iv, iv.len);
	reply->dst_len = destination(&job)->len;
	outcome->dst = flatten(destination(&job));
	if (outcome->dst)
		err = job.dst.count ? check_source(&job, pool) : 0;
out:
	kfree(job.state);
	kfree(job.req);
	kfree(job.iv);
	test_buffer_free(&job.dst);
	test_buffer_free(&job.src);
	return err;
}
