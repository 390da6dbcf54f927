/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What libcwc's sources share.  They include this last: it checks their prototypes. */
#ifndef _LIBCWC_OBJECT_H
#define _LIBCWC_OBJECT_H

#include <errno.h>
#include <stdlib.h>

#include "../lib/core.h"
#include "cwc.h"

/* Returns zeros, aligned for any core. */
static inline void *object_new(size_t size)
{
	void *object = aligned_alloc(64, round_up(size, 64));

	return object ? memset(object, 0, round_up(size, 64)) : NULL;
}

static inline void object_free(void *object, size_t size)
{
	if (object)
		memzero_explicit(object, size);
	free(object);
}

#define NEW(type) ((struct type *)object_new(sizeof(struct type)))
#define FREE(object) object_free(object, sizeof(*(object)))

static inline void *invalid(void)
{
	errno = EINVAL;
	return NULL;
}

/* Points @choice to the best row of @table that this CPU can run, as the library loads. */
#define CHOOSE_CORE(choice, table)							\
static __attribute__((constructor)) void choose_##choice(void)				\
{											\
	const typeof(*(table)) *core;							\
											\
	for_each_core(core, table)							\
		if (core_usable(&core->id) && core_priority(&core->id) > (choice)->priority) \
			(choice) = &core->id;						\
}

#endif /* _LIBCWC_OBJECT_H */
