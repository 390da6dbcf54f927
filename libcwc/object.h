/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What libcwc's sources share.  They include this last: it checks their prototypes. */
#ifndef _LIBCWC_OBJECT_H
#define _LIBCWC_OBJECT_H

#include <errno.h>
#include <stdlib.h>

#include "../lib/impl.h"
#include "cwc.h"

/* Returns zeros, aligned for any implementation. */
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
#define CHOOSE_IMPL(choice, table)							\
static __attribute__((constructor)) void choose_##choice(void)				\
{											\
	const typeof(*(table)) *impl;							\
											\
	for_each_impl(impl, table)							\
		if (impl_usable(&impl->id) && impl_priority(&impl->id) > (choice)->priority) \
			(choice) = &impl->id;						\
}

#endif /* _LIBCWC_OBJECT_H */
