// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Writing an AEAD's name to the parameter "interrupt" runs one request over and
 * over, while a timer's softirq interrupts it with another.  Both are scattered.
 * The write fails with EBADMSG if either gives a result that it did not give alone.
 */
#include <crypto/aead.h>
#include <linux/module.h>
#include <linux/scatterlist.h>
#include <linux/slab.h>
#include <linux/timer.h>

#define INTERRUPTS	40
#define ASSOC_LEN	12
#define TEXT_LEN	1420
#define SEALED_LEN	(ASSOC_LEN + TEXT_LEN + 16)
#define CUT		70

struct sealer {
	struct aead_request *req;
	struct scatterlist src[2], dst[2];
	u8 iv[16], plain[SEALED_LEN], sealed[SEALED_LEN], alone[SEALED_LEN];
	int err;
};

struct race {
	struct sealer process, softirq;
	struct timer_list timer;
	unsigned int interrupts;
};

static void cut_in_two(struct scatterlist sg[2], u8 *buf)
{
	sg_init_table(sg, 2);
	sg_set_buf(&sg[0], buf, CUT);
	sg_set_buf(&sg[1], buf + CUT, SEALED_LEN - CUT);
}

static int sealer_init(struct sealer *s, struct crypto_aead *tfm, u8 fill)
{
	int err;

	s->req = aead_request_alloc(tfm, GFP_KERNEL);
	if (!s->req)
		return -ENOMEM;
	memset(s->plain, fill, SEALED_LEN);
	cut_in_two(s->src, s->plain);
	cut_in_two(s->dst, s->sealed);
	aead_request_set_callback(s->req, 0, NULL, NULL);
	aead_request_set_crypt(s->req, s->src, s->dst, TEXT_LEN, s->iv);
	aead_request_set_ad(s->req, ASSOC_LEN);
	err = crypto_aead_encrypt(s->req);
	memcpy(s->alone, s->sealed, SEALED_LEN);
	return err;
}

static void seal(struct sealer *s)
{
	memset(s->sealed, 0, SEALED_LEN);
	if (crypto_aead_encrypt(s->req) || memcmp(s->sealed, s->alone, SEALED_LEN))
		s->err = -EBADMSG;
}

static void tick(struct timer_list *timer)
{
	struct race *race = container_of(timer, struct race, timer);

	seal(&race->softirq);
	WRITE_ONCE(race->interrupts, race->interrupts + 1);
	if (race->interrupts < INTERRUPTS)
		mod_timer(timer, jiffies + 1);
}

static int run_race(struct race *race)
{
	migrate_disable();
	timer_setup(&race->timer, tick, TIMER_PINNED);
	mod_timer(&race->timer, jiffies + 1);
	while (READ_ONCE(race->interrupts) < INTERRUPTS) {
		seal(&race->process);
		cond_resched();
	}
	timer_delete_sync(&race->timer);
	migrate_enable();
	return race->process.err ?: race->softirq.err;
}

static int interrupt_set(const char *name, const struct kernel_param *param)
{
	struct crypto_aead *tfm = crypto_alloc_aead(name, 0, CRYPTO_ALG_ASYNC);
	static const u8 key[16];
	struct race *race;
	int err = -ENOMEM;

	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	race = kzalloc(sizeof(*race), GFP_KERNEL);
	if (race) {
		err = crypto_aead_setkey(tfm, key, sizeof(key)) ?:
		      sealer_init(&race->process, tfm, 1) ?:
		      sealer_init(&race->softirq, tfm, 2) ?: run_race(race);
		aead_request_free(race->process.req);
		aead_request_free(race->softirq.req);
		kfree(race);
	}
	crypto_free_aead(tfm);
	return err;
}

static const struct kernel_param_ops interrupt_ops = { .set = interrupt_set };
module_param_cb(interrupt, &interrupt_ops, NULL, 0200);
