/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once
#include <endian.h>
#include <linux/types.h>
#include <string.h>

#define DEFINE_UNALIGNED(order, bits)						\
static inline u##bits get_unaligned_##order##bits(const void *p)		\
{										\
	u##bits v;								\
										\
	memcpy(&v, p, sizeof(v));						\
	return order##bits##toh(v);						\
}										\
static inline void put_unaligned_##order##bits(u##bits v, void *p)		\
{										\
	v = hto##order##bits(v);						\
	memcpy(p, &v, sizeof(v));						\
}

DEFINE_UNALIGNED(le, 32)
DEFINE_UNALIGNED(le, 64)
DEFINE_UNALIGNED(be, 32)
DEFINE_UNALIGNED(be, 64)
