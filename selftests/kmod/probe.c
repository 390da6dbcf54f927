// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What a request does besides giving its result: what it leaves on the stack, whether it lets
 * others run, and how much context it needs.  Write "QUESTION TYPE NAME KEYLEN LEN CUT GAP FPU"
 * to the parameter "ask", and read the parameter "answer".  A GAP is an empty entry at the cut.
 */
#include <crypto/aead.h>
#include <crypto/hash.h>
#include <crypto/skcipher.h>
#include <linux/module.h>
#include <linux/random.h>
#include <linux/scatterlist.h>
#include <linux/slab.h>
#include <linux/unaligned.h>

#include "fpu.h"

#define AD_LEN		16
#define MAX_LEN		40000
#define BUFFER_SIZE	(MAX_LEN + 64)
#define STACK_WORDS	(4096 / sizeof(long))

enum step { SETKEY, FORWARD, BACKWARD, FORGERY, STEPS };

static struct probe {
	struct crypto_aead *aead;
	struct crypto_skcipher *skcipher;
	struct crypto_shash *shash;
	void *request;
	struct scatterlist sg[3];
	unsigned int keylen, len, cut, gap, fpu;
	u32 flags;
	u8 key[40], iv[32], *buffer;
} probe;

static char answer[64];
module_param_string(answer, answer, sizeof(answer), 0444);

static noinline int set_key(struct probe *p)
{
	if (p->aead)
		return crypto_aead_setkey(p->aead, p->key, p->keylen);
	if (p->skcipher)
		return crypto_skcipher_setkey(p->skcipher, p->key, p->keylen);
	/* A one-time authenticator's key begins its input. */
	if (!p->keylen)
		memcpy(p->buffer, p->key, 32);
	return p->keylen ? crypto_shash_setkey(p->shash, p->key, p->keylen) : 0;
}

static noinline int run_request(struct probe *p, enum step step)
{
	memset(p->iv, 0, sizeof(p->iv));
	if (p->shash)
		return crypto_shash_digest(p->request, p->buffer, p->len, p->buffer + p->len);
	if (p->skcipher) {
		skcipher_request_set_callback(p->request, p->flags, NULL, NULL);
		skcipher_request_set_crypt(p->request, p->sg, p->sg, p->len, p->iv);
		return crypto_skcipher_encrypt(p->request);
	}
	aead_request_set_callback(p->request, p->flags, NULL, NULL);
	aead_request_set_ad(p->request, AD_LEN);
	aead_request_set_crypt(p->request, p->sg, p->sg, p->len + 16 * (step != FORWARD), p->iv);
	if (step == FORWARD)
		return crypto_aead_encrypt(p->request);
	/* The text has just been decrypted, so the tag no longer fits it. */
	return crypto_aead_decrypt(p->request) == (step == FORGERY ? -EBADMSG : 0) ? 0 : -EPROTO;
}

/*
 * Copies the stack below the caller's frame, which its last call used, and clears it.  Its own
 * frame must fit in the four words that it leaves, and KASAN's checks would make it larger.
 */
static noinline __no_sanitize_address void take_stack(unsigned long *copy)
{
	unsigned long *stack = (unsigned long *)__builtin_frame_address(0) - 4 - STACK_WORDS;

	for (unsigned int i = 0; i < STACK_WORDS; i++) {
		copy[i] = READ_ONCE(stack[i]);
		WRITE_ONCE(stack[i], 0);
	}
}

/* The tag or the digest, and the end of the ciphertext, are no secret. */
static void blank_public(struct probe *p, unsigned long *stack)
{
	const u8 *end = p->buffer + p->len + 32;

	for (unsigned int i = 0; i < STACK_WORDS; i++)
		for (const u8 *at = end - 47; stack[i] && at < end; at++)
			if (stack[i] == get_unaligned((const unsigned long *)at))
				stack[i] = 0;
}

static noinline int run_steps(struct probe *p, unsigned long stacks[STEPS][STACK_WORDS])
{
	int err = 0;

	memset(p->buffer, 0x5a, BUFFER_SIZE);
	for (enum step step = SETKEY; !err && step < (p->aead ? STEPS : BACKWARD); step++) {
		bool hold_fpu = !p->fpu && step != SETKEY;

		if (hold_fpu)
			take_fpu_away();
		/* An interrupt would save registers there.  arm64 may need them on, for NEON. */
		if (!IS_ENABLED(CONFIG_ARM64))
			local_irq_disable();
		take_stack(stacks[step]);
		err = step == SETKEY ? set_key(p) : run_request(p, step);
		take_stack(stacks[step]);
		if (!IS_ENABLED(CONFIG_ARM64))
			local_irq_enable();
		if (hold_fpu)
			give_fpu_back();
		blank_public(p, stacks[step]);
	}
	return err;
}

/*
 * Answers, for each step, how many words it leaves that differ between keys, not runs.  Each
 * key runs twice.  A word that changes by itself does not do so with every one of four keys.
 */
static int residue(struct probe *p)
{
	static unsigned long stacks[8][STEPS][STACK_WORDS];
	unsigned int words[STEPS] = {}, first[STEPS] = {};
	int err = 0;

	memset(stacks, 0, sizeof(stacks));
	for (unsigned int run = 0; !err && run < ARRAY_SIZE(stacks); run++) {
		/* ESP's salt is no secret, and stays as it is. */
		if (run % 2 == 0)
			get_random_bytes(p->key, round_down(p->keylen ?: 32, 8));
		err = run_steps(p, stacks[run]);
	}
	for (enum step step = SETKEY; step < STEPS; step++) {
		for (unsigned int i = 0; i < STACK_WORDS; i++) {
			bool follows_key = true;

			for (unsigned int run = 1; run < ARRAY_SIZE(stacks); run++) {
				bool same = stacks[run][step][i] == stacks[run - 1][step][i];

				follows_key &= same == run % 2;
			}
			if (follows_key && !words[step]++)
				first[step] = (STACK_WORDS - i) * sizeof(long);
		}
	}
	snprintf(answer, sizeof(answer), "%u@%u %u@%u %u@%u %u@%u", words[0], first[0], words[1],
		 first[1], words[2], first[2], words[3], first[3]);
	return err;
}

/* Answers whether a request that may sleep heeds the scheduler's wish for the CPU. */
static int yields(struct probe *p)
{
	int err = set_key(p);

	p->flags = CRYPTO_TFM_REQ_MAY_SLEEP;
	/* An ordinary task that woke meanwhile would make the wish again. */
	sched_set_fifo(current);
	/* set_tsk_need_resched() has a tracepoint that Linux 6.18 does not export. */
	set_thread_flag(TIF_NEED_RESCHED);
	set_preempt_need_resched();
	err = err ?: run_request(p, FORWARD);
	strscpy(answer, need_resched() ? "no" : "yes", sizeof(answer));
	sched_set_normal(current, 0);
	return err;
}

static int context(struct probe *p)
{
	if (!p->aead)
		return -EINVAL;
	snprintf(answer, sizeof(answer), "%u", crypto_aead_reqsize(p->aead));
	return 0;
}

static int allocate(struct probe *p, const char *type, const char *name)
{
	void *tfm;

	if (!strcmp(type, "aead"))
		tfm = crypto_alloc_aead(name, 0, CRYPTO_ALG_ASYNC);
	else if (!strcmp(type, "skcipher"))
		tfm = crypto_alloc_skcipher(name, 0, CRYPTO_ALG_ASYNC);
	else
		tfm = crypto_alloc_shash(name, 0, 0);
	if (IS_ERR(tfm))
		return PTR_ERR(tfm);

	if (!strcmp(type, "aead")) {
		p->aead = tfm;
		p->request = aead_request_alloc(tfm, GFP_KERNEL);
	} else if (!strcmp(type, "skcipher")) {
		p->skcipher = tfm;
		p->request = skcipher_request_alloc(tfm, GFP_KERNEL);
	} else {
		p->shash = tfm;
		p->request = kzalloc(PAGE_SIZE, GFP_KERNEL);
		if (p->request)
			((struct shash_desc *)p->request)->tfm = tfm;
	}
	p->buffer = kmalloc(BUFFER_SIZE, GFP_KERNEL);
	if (!p->request || !p->buffer)
		return -ENOMEM;
	sg_init_table(p->sg, 2 + p->gap);
	sg_set_buf(&p->sg[0], p->buffer, p->cut ?: BUFFER_SIZE);
	sg_set_buf(&p->sg[1], p->buffer + p->cut, 0);
	sg_set_buf(&p->sg[1 + p->gap], p->buffer + p->cut, BUFFER_SIZE - p->cut);
	return 0;
}

static int ask(const char *line, const struct kernel_param *unused)
{
	char question[16], type[16], name[128];
	struct probe *p = memset(&probe, 0, sizeof(probe));
	int err;

	if (sscanf(line, "%15s %15s %127s %u %u %u %u %u", question, type, name, &p->keylen,
		   &p->len, &p->cut, &p->gap, &p->fpu) != 8 ||
	    p->keylen > sizeof(p->key) || p->len > MAX_LEN || p->cut > MAX_LEN || p->gap > 1)
		return -EINVAL;
	err = allocate(p, type, name) ?:
	      !strcmp(question, "context") ? context(p) :
	      !strcmp(question, "yields") ? yields(p) : residue(p);
	kfree(p->buffer);
	kfree(p->request);
	crypto_free_shash(p->shash);
	crypto_free_skcipher(p->skcipher);
	crypto_free_aead(p->aead);
	return err;
}

module_param_call(ask, ask, NULL, NULL, 0200);

MODULE_DESCRIPTION("Probes the side effects of requests, for linux-cwc's tests");
MODULE_LICENSE("GPL");
