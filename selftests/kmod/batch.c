// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * /proc/cwc_test: takes a batch, sets up each request's tfm, runs it on its
 * threads and replies.  It trusts the batch: this is for test guests only.
 */
#include <compat/skcipher.h>
#include <crypto/aead.h>
#include <crypto/hash.h>
#include <linux/crc32.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/workqueue.h>

#include "cwc_test.h"

struct batch {
	u8 *input;
	size_t input_len, input_capacity;
	unsigned int next;

	/* The tfm, and the last request that it was set up for */
	void *tfm;
	struct crypto_tfm *base;
	const struct test_request *owner;

	u8 *output;
	size_t output_len;
	loff_t output_pos;
};

struct thread {
	struct work_struct work;
	const struct test_request *request;
	const u8 *pool;
	void *tfm;
	const struct test_outcome *expected;
	u8 events;
	int err;
};

static struct workqueue_struct *thread_queue;

static void drop_tfm(struct batch *batch)
{
	crypto_destroy_tfm(batch->tfm, batch->base);
	batch->tfm = NULL;
}

static int alloc_tfm(struct batch *batch, enum test_kind kind, const char *name)
{
	void *tfm = kind == TEST_AEAD ? (void *)crypto_alloc_aead(name, 0, 0) :
		    kind == TEST_SKCIPHER ? (void *)crypto_alloc_skcipher(name, 0, 0) :
		    kind == TEST_AHASH ? (void *)crypto_alloc_ahash(name, 0, 0) :
					 (void *)crypto_alloc_shash(name, 0, 0);

	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	batch->tfm = tfm;
	batch->base = kind == TEST_AEAD ? crypto_aead_tfm(tfm) :
		      kind == TEST_SKCIPHER ? crypto_skcipher_tfm(tfm) :
		      kind == TEST_AHASH ? crypto_ahash_tfm(tfm) : crypto_shash_tfm(tfm);
	return 0;
}

static int set_key(void *tfm, enum test_kind kind, const u8 *key, unsigned int len)
{
	return kind == TEST_AEAD ? crypto_aead_setkey(tfm, key, len) :
	       kind == TEST_SKCIPHER ? crypto_skcipher_setkey(tfm, key, len) :
	       kind == TEST_AHASH ? crypto_ahash_setkey(tfm, key, len) :
				    crypto_shash_setkey(tfm, key, len);
}

static bool same_span(struct test_span a, struct test_span b)
{
	return a.offset == b.offset && a.len == b.len;
}

/* Keeps the last request's tfm where it can, with a new key if need be. */
static int set_up_tfm(struct batch *batch, const struct test_request *request, const u8 *pool,
		      u8 *stage)
{
	const struct test_request *last = batch->owner;
	int err;

	batch->owner = NULL;
	if (!last || last->kind != request->kind || !same_span(last->name, request->name) ||
	    (last->flags ^ request->flags) & TEST_KEYED) {
		last = NULL;
		drop_tfm(batch);
		*stage = TEST_ALLOC;
		err = alloc_tfm(batch, request->kind, pool + request->name.offset);
		if (err)
			return err;
	}
	if (request->flags & TEST_KEYED && !(last && same_span(last->key, request->key))) {
		*stage = TEST_SETKEY;
		err = set_key(batch->tfm, request->kind, pool + request->key.offset,
			      request->key.len);
		if (err)
			return err;
	}
	if (request->kind == TEST_AEAD) {
		*stage = TEST_SETAUTHSIZE;
		err = crypto_aead_setauthsize(batch->tfm, request->authsize);
		if (err)
			return err;
	}
	batch->owner = request;
	return 0;
}

static void thread_main(struct work_struct *work)
{
	struct thread *thread = container_of(work, struct thread, work);
	const struct test_outcome *expected = thread->expected;
	struct test_outcome got;

	for (unsigned int i = 0; !thread->err && i < thread->request->rounds; i++) {
		thread->err = test_job_run(thread->request, thread->pool, thread->tfm, &got);
		thread->events |= got.reply.events;
		if (!thread->err && (got.reply.err != expected->reply.err ||
				     memcmp(got.dst, expected->dst, got.reply.dst_len)))
			thread->events |= TEST_THREADS_DIFFER;
		kvfree(got.dst);
		cond_resched();
	}
}

/* Repeats on several threads at once a request that gave @outcome when alone. */
static int run_threads(const struct test_request *request, const u8 *pool, void *tfm,
		       struct test_outcome *outcome)
{
	struct thread *threads = kcalloc(request->threads, sizeof(*threads), GFP_KERNEL);
	int err = 0;

	if (!threads)
		return -ENOMEM;
	for (unsigned int i = 0; i < request->threads; i++) {
		threads[i] = (struct thread){
			.request = request, .pool = pool, .tfm = tfm, .expected = outcome,
		};
		INIT_WORK(&threads[i].work, thread_main);
		queue_work(thread_queue, &threads[i].work);
	}
	for (unsigned int i = 0; i < request->threads; i++) {
		flush_work(&threads[i].work);
		outcome->reply.events |= threads[i].events;
		err = err ?: threads[i].err;
	}
	kfree(threads);
	return err;
}

static bool supported(const struct test_request *request)
{
	if (request->kind == TEST_SKCIPHER && request->flags & (TEST_CONTINUE | TEST_EXPORT) &&
	    !CRYPTO_SKCIPHER_REQ_CONT)
		return false;
	return test_context_supported(request->context);
}

static void append(struct batch *batch, const void *data, size_t len)
{
	if (len)
		memcpy(batch->output + batch->output_len, data, len);
	batch->output_len += len;
}

static int write_reply(struct batch *batch, const struct test_request *request,
		       struct test_outcome *outcome)
{
	const char *driver = batch->tfm ? crypto_tfm_alg_driver_name(batch->base) : "";
	struct test_reply *reply = &outcome->reply;

	if (request->flags & TEST_CHECKSUM && outcome->dst) {
		reply->crc = ~crc32_le(~0, outcome->dst + request->assoc.len, reply->output_len);
		reply->dst_len = 0;
	}
	reply->driver_len = strlen(driver);

	kvfree(batch->output);
	batch->output_len = 0;
	batch->output_pos = 0;
	batch->output = kvmalloc(sizeof(*reply) + reply->driver_len + reply->iv_len +
				 reply->dst_len, GFP_KERNEL);
	if (!batch->output)
		return -ENOMEM;
	append(batch, reply, sizeof(*reply));
	append(batch, driver, reply->driver_len);
	append(batch, outcome->iv, reply->iv_len);
	append(batch, outcome->dst, reply->dst_len);
	return 0;
}

static int run_request(struct batch *batch, const struct test_request *request, const u8 *pool)
{
	struct test_outcome outcome = {};
	struct test_reply *reply = &outcome.reply;
	int err = 0;

	reply->err = set_up_tfm(batch, request, pool, &reply->stage);
	if (!reply->err && !supported(request)) {
		reply->err = -EOPNOTSUPP;
		reply->stage = TEST_UNSUPPORTED;
	}
	if (!reply->err)
		err = test_job_run(request, pool, batch->tfm, &outcome) ?:
		      run_threads(request, pool, batch->tfm, &outcome);
	err = err ?: write_reply(batch, request, &outcome);
	kvfree(outcome.dst);
	return err;
}

static ssize_t batch_read(struct file *file, char __user *to, size_t len, loff_t *pos)
{
	struct batch *batch = file->private_data;
	const struct test_request *requests;
	size_t done = 0;
	ssize_t ret;
	u32 count;

	if (batch->input_len < sizeof(count))
		return -ENODATA;
	count = *(u32 *)batch->input;
	requests = (const void *)(batch->input + sizeof(count));

	while (done < len && !fatal_signal_pending(current)) {
		if (batch->output_pos == batch->output_len) {
			if (batch->next == count)
				break;
			ret = run_request(batch, &requests[batch->next++],
					  (const u8 *)&requests[count]);
			if (ret)
				return ret;
			cond_resched();
		}
		ret = simple_read_from_buffer(to + done, len - done, &batch->output_pos,
					      batch->output, batch->output_len);
		if (ret < 0)
			return ret;
		done += ret;
	}
	return done;
}

static ssize_t batch_write(struct file *file, const char __user *from, size_t len, loff_t *pos)
{
	struct batch *batch = file->private_data;

	if (batch->input_len + len > batch->input_capacity) {
		size_t capacity = 2 * batch->input_len + len;
		u8 *input = kvmalloc(capacity, GFP_KERNEL);

		if (!input)
			return -ENOMEM;
		if (batch->input)
			memcpy(input, batch->input, batch->input_len);
		kvfree(batch->input);
		batch->input = input;
		batch->input_capacity = capacity;
	}
	if (copy_from_user(batch->input + batch->input_len, from, len))
		return -EFAULT;
	batch->input_len += len;
	return len;
}

static int batch_open(struct inode *inode, struct file *file)
{
	struct batch *batch = kzalloc(sizeof(*batch), GFP_KERNEL);

	file->private_data = batch;
	return batch ? 0 : -ENOMEM;
}

static int batch_release(struct inode *inode, struct file *file)
{
	struct batch *batch = file->private_data;

	drop_tfm(batch);
	kvfree(batch->output);
	kvfree(batch->input);
	kfree(batch);
	return 0;
}

static const struct proc_ops batch_ops = {
	.proc_open = batch_open,
	.proc_read = batch_read,
	.proc_write = batch_write,
	.proc_release = batch_release,
};

static int __init cwc_test_init(void)
{
	thread_queue = alloc_workqueue(KBUILD_MODNAME, WQ_UNBOUND, 0);
	if (!thread_queue)
		return -ENOMEM;
	if (!proc_create(KBUILD_MODNAME, 0600, NULL, &batch_ops)) {
		destroy_workqueue(thread_queue);
		return -ENOMEM;
	}
	return 0;
}

static void __exit cwc_test_exit(void)
{
	remove_proc_entry(KBUILD_MODNAME, NULL);
	destroy_workqueue(thread_queue);
}

module_init(cwc_test_init);
module_exit(cwc_test_exit);

MODULE_DESCRIPTION("Runs crypto API requests for the tests of linux-cwc");
MODULE_LICENSE("GPL");
