// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * PANAMA's vector cores inside the kernel.  The crypto API's side passes a page
 * at most, which bounds the time that preemption is off.
 */
#include <linux/init.h>

#include "features.h"
#include "panama.h"

/* The assembly has these offsets written into it. */
static_assert(offsetof(struct panama_state, a) == 1024);
static_assert(offsetof(struct panama_state, tap) == 1092);

#define DEFINE_CORE(isa)								\
static void push_##isa(struct panama_state *state, const u8 *src, size_t blocks)	\
{											\
	if (crypto_simd_usable()) {							\
		kernel_fpu_begin();							\
		panama_push_##isa(state, src, blocks);					\
		kernel_fpu_end();							\
	} else {									\
		panama_generic.push(state, src, blocks);				\
	}										\
}											\
											\
static void pull_##isa(struct panama_state *state, u8 *dst, const u8 *src, size_t blocks) \
{											\
	if (crypto_simd_usable()) {							\
		kernel_fpu_begin();							\
		panama_pull_##isa(state, dst, src, blocks);				\
		kernel_fpu_end();							\
	} else {									\
		panama_generic.pull(state, dst, src, blocks);				\
	}										\
}											\
											\
static const struct panama_core core_##isa = { .push = push_##isa, .pull = pull_##isa }

DEFINE_CORE(avx2);
DEFINE_CORE(avx512);

int __init panama_x86_add_cores(int (*add)(const char *name, int priority,
					   const struct panama_core *core))
{
	int err = 0;

	if (x86_has_avx2())
		err = add("avx2", 300, &core_avx2);
	if (!err && x86_has_avx512())
		err = add("avx512", x86_zmm_priority(400), &core_avx512);
	return err;
}
