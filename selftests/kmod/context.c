// SPDX-License-Identifier: GPL-2.0-or-later
/* Calling a function in process context, in a softirq, or with the FPU taken. */
#include <linux/interrupt.h>

#include "cwc_test.h"
#include "fpu.h"

struct softirq_call {
	struct tasklet_struct tasklet;
	int (*fn)(void *arg);
	void *arg;
	int ret;
};

static void softirq_handler(struct tasklet_struct *tasklet)
{
	struct softirq_call *call = container_of(tasklet, struct softirq_call, tasklet);

	WARN_ON_ONCE(!in_serving_softirq());
	call->ret = call->fn(call->arg);
}

static int call_in_softirq(int (*fn)(void *arg), void *arg)
{
	struct softirq_call call = { .fn = fn, .arg = arg };

	tasklet_setup(&call.tasklet, softirq_handler);
	local_bh_disable();
	tasklet_schedule(&call.tasklet);
	local_bh_enable();
	/* Despite its name, this lets a scheduled tasklet run, and waits for it. */
	tasklet_kill(&call.tasklet);
	return call.ret;
}

/* What a softirq finds when it interrupts a kernel-mode FPU region. */
static int call_without_fpu(int (*fn)(void *arg), void *arg)
{
	int ret;

	take_fpu_away();
	ret = fn(arg);
	give_fpu_back();
	return ret;
}

static int simd_usable(void *unused)
{
	return crypto_simd_usable();
}

bool test_context_supported(enum test_context context)
{
	/* With PREEMPT_RT no softirq interrupts a region, and nothing may allocate in one. */
	return context != TEST_NO_FPU ||
	       (!IS_ENABLED(CONFIG_PREEMPT_RT) && !call_without_fpu(simd_usable, NULL));
}

int test_context_call(enum test_context context, int (*fn)(void *arg), void *arg)
{
	switch (context) {
	case TEST_SOFTIRQ:
		return call_in_softirq(fn, arg);
	case TEST_NO_FPU:
		return call_without_fpu(fn, arg);
	default:
		return fn(arg);
	}
}
