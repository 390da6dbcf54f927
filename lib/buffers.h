/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Checks on a caller's buffers. */
#ifndef _LIB_BUFFERS_H
#define _LIB_BUFFERS_H

#include <linux/types.h>

static inline bool overlap(const void *a, size_t a_len, const void *b, size_t b_len)
{
	uintptr_t distance = (uintptr_t)b - (uintptr_t)a;

	return (distance < a_len && b_len) || (-distance < b_len && a_len);
}

/* Whether the two overlap other than exactly.  Working in place is allowed. */
static inline bool overlap_partly(const void *in, const void *out, size_t len)
{
	return in != out && overlap(in, len, out, len);
}

#endif /* _LIB_BUFFERS_H */
