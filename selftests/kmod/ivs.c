// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Writing an IV generator's name to the parameter "ivs" has every CPU encrypt
 * with one tfm at once, in process and softirq context by turns, always offering
 * the same IV.  The write fails with ENOTUNIQ if two packets get the same one.
 */
#include <crypto/aead.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/sort.h>
#include <linux/workqueue.h>

#include "cwc_test.h"

#define PACKETS_PER_CPU	5000

struct sender {
	struct work_struct work;
	struct aead_request *req;
	struct {
		__be32 spi, seq;
		u64 iv;
		u8 tag[16];
	} packet;
	u64 offered;
	u64 *ivs;
	int err;
};

static int encrypt(void *req)
{
	return crypto_aead_encrypt(req);
}

static void send_packets(struct work_struct *work)
{
	struct sender *s = container_of(work, struct sender, work);
	DECLARE_CRYPTO_WAIT(wait);
	struct scatterlist sg;

	sg_init_one(&sg, &s->packet, sizeof(s->packet));
	for (int i = 0; !s->err && i < PACKETS_PER_CPU; i++) {
		enum test_context context = i % 2 ? TEST_SOFTIRQ : TEST_PROCESS;

		s->offered = 0;
		aead_request_set_callback(s->req, 0, crypto_req_done, &wait);
		aead_request_set_crypt(s->req, &sg, &sg, sizeof(s->packet.iv), (u8 *)&s->offered);
		aead_request_set_ad(s->req, offsetof(typeof(s->packet), iv));
		s->err = crypto_wait_req(test_context_call(context, encrypt, s->req), &wait);
		s->ivs[i] = s->packet.iv;
		cond_resched();
	}
}

static int compare_ivs(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(u64));
}

static int check_unique(u64 *ivs, size_t count)
{
	sort(ivs, count, sizeof(*ivs), compare_ivs, NULL);
	for (size_t i = 1; i < count; i++) {
		if (ivs[i] == ivs[i - 1])
			return -ENOTUNIQ;
	}
	return 0;
}

static int run_senders(struct crypto_aead *tfm, struct sender *senders, u64 *ivs)
{
	int cpu, count = 0, err = 0;

	for (struct sender *s = senders; s < senders + num_online_cpus(); s++) {
		s->req = aead_request_alloc(tfm, GFP_KERNEL);
		s->err = s->req ? 0 : -ENOMEM;
		s->ivs = ivs + (s - senders) * PACKETS_PER_CPU;
		INIT_WORK(&s->work, send_packets);
	}
	/* Keeps the sender on this CPU from starting before the others are queued. */
	preempt_disable();
	for_each_online_cpu(cpu)
		queue_work_on(cpu, system_long_wq, &senders[count++].work);
	preempt_enable();
	for (struct sender *s = senders; s < senders + count; s++) {
		flush_work(&s->work);
		aead_request_free(s->req);
		err = err ?: s->err;
	}
	return err ?: check_unique(ivs, count * PACKETS_PER_CPU);
}

static int ivs_set(const char *name, const struct kernel_param *param)
{
	struct crypto_aead *tfm = crypto_alloc_aead(name, 0, 0);
	static const u8 key[16 + 3];
	struct sender *senders;
	int err = -ENOMEM;
	u64 *ivs;

	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	senders = kcalloc(nr_cpu_ids, sizeof(*senders), GFP_KERNEL);
	ivs = kvcalloc(nr_cpu_ids, PACKETS_PER_CPU * sizeof(*ivs), GFP_KERNEL);
	if (senders && ivs)
		err = crypto_aead_setkey(tfm, key, sizeof(key)) ?: run_senders(tfm, senders, ivs);
	kvfree(ivs);
	kfree(senders);
	crypto_free_aead(tfm);
	return err;
}

static const struct kernel_param_ops ivs_ops = { .set = ivs_set };
module_param_cb(ivs, &ivs_ops, NULL, 0200);
