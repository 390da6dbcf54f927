/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What libcwc's sources share.  They include this after lib/'s headers. */
#ifndef _LIBCWC_OBJECT_H
#define _LIBCWC_OBJECT_H

#include <errno.h>
#include <stdlib.h>

#include "choice.h"
#include "public.h"
#include "registers.h"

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

#endif /* _LIBCWC_OBJECT_H */
