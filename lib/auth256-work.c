// SPDX-License-Identifier: GPL-2.0-or-later
/* Each CPU's work area for Hash256's circuit. */
#include <linux/percpu.h>

#include "auth256.h"

struct work_area {
	u8 bytes[AUTH256_WORK_SIZE] __aligned(64);
	bool taken;
};

static struct work_area __percpu *work_areas;

/* An interrupt that finds this CPU's area taken gets NULL, and hashes pair by pair. */
void *auth256_get_work(void)
{
	preempt_disable();
	if (!this_cpu_xchg(work_areas->taken, true))
		return this_cpu_ptr(work_areas)->bytes;
	preempt_enable();
	return NULL;
}

void auth256_put_work(void *work)
{
	barrier();
	WRITE_ONCE(((struct work_area *)work)->taken, false);
	preempt_enable();
}

int auth256_alloc_work(void)
{
	work_areas = alloc_percpu(struct work_area);
	return work_areas ? 0 : -ENOMEM;
}

void auth256_free_work(void)
{
	free_percpu(work_areas);
}
