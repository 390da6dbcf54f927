// SPDX-License-Identifier: GPL-2.0-or-later
/* The multiplication of a machine that has no __int128, out of line. */
#undef __SIZEOF_INT128__
#include <crypto/p127.h>

struct p127 fallback_wide_mul(u64 x, u64 y)
{
	return wide_mul(x, y);
}
