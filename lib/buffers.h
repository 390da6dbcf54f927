/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Checks on a caller's buffers. */
#ifndef _LIB_BUFFERS_H
#define _LIB_BUFFERS_H

#include <linux/compiler.h>
#include <linux/types.h>

static inline bool overlap(const void *a, size_t a_len, const void *b, size_t b_len)
{
	/* The last byte of @b is at or after @a, by less than they would cover side by side. */
	return unlikely((uintptr_t)b + b_len - 1 - (uintptr_t)a < a_len + b_len - 1) &&
	       a_len && b_len;
}

/* Whether the two overlap other than exactly.  Working in place is allowed. */
static inline bool overlap_partly(const void *in, const void *out, size_t len)
{
	return in != out && overlap(in, len, out, len);
}

#endif /* _LIB_BUFFERS_H */
